//! A conversation in a form that can be passed on.
//!
//! Markdown and HTML only spell out the core's outline, which has applied the rules and the mask.
//! Each format has one place where foreign text becomes its own.

pub mod briefing;
pub mod destination;
mod html;
mod json;
mod markdown;
mod mask;
mod prose;
#[cfg(test)]
mod tests;

use std::{
    io::{self, Write},
    path::Path,
};

use clap::ValueEnum;
use toolfold_core::internal::{
    Digest, Report, Scope,
    export::{Node, NumberedBlock, Outliner},
};

pub use self::{markdown::brief, mask::Masker};

/// The cells by which long lines are counted against a result's share of rows.
const WIDTH: usize = 100;
/// Text is written once there is this much of it.
const BATCH: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ExportFormat {
    #[default]
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "htm")]
    Html,
    #[value(alias = "jsonl", alias = "ndjson")]
    Json,
}

impl ExportFormat {
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::from_str(path.extension()?.to_str()?, true).ok()
    }

    /// A digest that keeps what this format needs.
    pub fn digest(self, scope: Scope) -> Digest {
        let digest = Digest::new(scope).keeping_blocks();
        if self == Self::Html { digest.keeping_edits() } else { digest }
    }
}

/// Masks this user's home directory, and that in which the conversation took place.
pub fn masker(report: &Report) -> Masker {
    let own = std::env::home_dir().unwrap_or_default();
    Masker::new(&own.to_string_lossy(), &report.directory)
}

/// The report must be that of the format's [digest](ExportFormat::digest).
pub fn write(
    format: ExportFormat,
    report: &Report,
    masker: &mut Masker,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        ExportFormat::Markdown => markdown::write(report, masker, out),
        ExportFormat::Html => html::write(report, masker, out),
        ExportFormat::Json => json::write(report, masker, out),
    }?;
    out.flush()
}

fn summary_with_title(report: &Report, outliner: &mut Outliner) -> Vec<Node> {
    let mut summary = outliner.summary(report);
    if !matches!(summary.first(), Some(Node::Title(_))) {
        summary.insert(0, Node::Title("Conversation".to_owned()));
    }
    summary
}

/// The blocks of each turn, with its heading. What follows the last turn has no number.
fn turns(report: &Report) -> impl Iterator<Item = (String, &[NumberedBlock])> {
    report.blocks.chunk_by(|a, b| a.block.turn() == b.block.turn()).map(|blocks| {
        match blocks[0].block.turn() {
            turn if turn > report.turns.max(1) => ("After the last turn".to_owned(), blocks),
            turn => (format!("Turn {turn}"), blocks),
        }
    })
}

/// Writes `text` and empties it, if it is long enough to be worth a system call.
fn pass_on(text: &mut String, out: &mut dyn Write) -> io::Result<()> {
    if text.len() >= BATCH {
        out.write_all(text.as_bytes())?;
        text.clear();
    }
    Ok(())
}
