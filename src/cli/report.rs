//! The arguments of `summary`, `diff` and `export`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::{
    TurnArgs,
    drawing::{Drawing, When, width},
};
use crate::export::ExportFormat;

#[derive(Args)]
pub struct SummaryArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print a row for each turn and subagent instead; with --json, add the field by_turn
    #[arg(long)]
    pub turns: bool,
    /// Rows that the summary may take, 0 for no limit [default: one screen, or 40 if redirected]
    #[arg(long, value_name = "N")]
    pub max_rows: Option<usize>,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct DiffArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Only count each file's added and removed lines
    #[arg(long)]
    pub stat: bool,
    /// Only this file or folder, as the patch names it; can be repeated
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub path: Vec<String>,
    /// Print a long diff instead of opening it in the viewer
    #[arg(long)]
    pub no_pager: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct ReviewArgs {
    /// A conversation's file or id, or - for standard input [default: this directory's latest]
    #[arg(value_name = "CONVERSATION", value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// The revision to compare the working tree with [default: where the conversation began]
    #[arg(long, value_name = "REV")]
    pub against: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print a row for each file instead of opening the viewer, as when redirected
    #[arg(long, conflicts_with = "json")]
    pub stat: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// What to write [default: by the output's extension, or else markdown]
    #[arg(long, ignore_case = true)]
    pub format: Option<ExportFormat>,
    /// Only the summary, the prompts and the last answer, as Markdown that fits a pull request
    #[arg(long)]
    pub brief: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,
    /// Do not mask secrets and home directories
    #[arg(long)]
    pub no_redact: bool,
}

#[derive(Args)]
pub struct InputArgs {
    /// A conversation's file or id, or - for standard input [default: this directory's latest]
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub turns: TurnArgs,
}

#[derive(Args)]
pub struct OutputArgs {
    /// Columns to draw in [default: the terminal's, or else 100]
    #[arg(long, value_name = "N", value_parser = width)]
    pub width: Option<usize>,
    /// When to use colours; auto honours NO_COLOR and FORCE_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: When,
    /// Draw signs and lines in ASCII
    #[arg(long)]
    pub ascii: bool,
}

impl OutputArgs {
    pub fn drawing(&self) -> Drawing {
        Drawing { color: self.color, ascii: self.ascii, max_rows: None }
    }
}
