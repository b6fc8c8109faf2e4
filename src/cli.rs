//! The one definition of the command line, for parsing, help, completions and the manual page.

mod chat;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

pub use self::chat::Chat;
use crate::examples;

/// One quiet, fast terminal view for every coding agent.
///
/// Reads, searches and listings fold into one line. Edits, commands, subagents and failures always
/// show, with their results. With a FILE or a pipe, toolfold prints it. Alone in a terminal, it lets
/// you pick a saved conversation.
#[derive(Parser)]
#[command(name = "toolfold", version, args_conflicts_with_subcommands = true, after_help = examples::program(), max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub print: Print,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw an agent's stream or a saved conversation to standard output
    #[command(after_help = examples::print())]
    Print(Print),
    /// Work with any agent that speaks the Agent Client Protocol
    #[command(after_help = examples::chat())]
    Chat(Chat),
    /// Page through a conversation, and open what is folded
    #[command(after_help = examples::view())]
    View {
        /// The conversation, or - for standard input; without one, pick from those saved
        #[arg(value_hint = ValueHint::FilePath)]
        file: Option<PathBuf>,
        /// Start at the end, and keep up as the file grows
        #[arg(short, long)]
        follow: bool,
        #[command(flatten)]
        drawing: Drawing,
    },
    /// List the conversations that agents have saved for this directory, newest first
    List {
        /// List those of every directory
        #[arg(short, long)]
        all: bool,
    },
    /// Play a built-in recording of a real agent
    Demo {
        /// Columns to draw in [default: the terminal's, or else 100]
        #[arg(long, value_name = "N", value_parser = width)]
        width: Option<usize>,
        #[command(flatten)]
        drawing: Drawing,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

#[derive(Args)]
pub struct Print {
    /// The stream or log, or - for standard input; its format is detected
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// Columns to draw in [default: the terminal's, or else 100]
    #[arg(long, value_name = "N", value_parser = width)]
    pub width: Option<usize>,
    #[command(flatten)]
    pub drawing: Drawing,
}

#[derive(Args, Clone, Default)]
pub struct Drawing {
    /// When to use colours; auto honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: When,
    /// Rows that a finished group of calls may take, 0 for no limit [default: 100]
    #[arg(long, value_name = "N")]
    pub max_rows: Option<usize>,
    /// Draw signs and rules in ASCII
    #[arg(long)]
    pub ascii: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum When {
    #[default]
    Auto,
    Always,
    Never,
}

fn width(text: &str) -> Result<usize, String> {
    let width = text.parse().ok().filter(|width| (20..=10_000).contains(width));
    width.ok_or_else(|| "expected a number of columns from 20 to 10000".to_owned())
}
