//! Draws what a digest has found. `sections` words the summary once, for screens and outlines alike.

mod changes;
mod conclusions;
mod gist;
pub(crate) mod origins;
pub(crate) mod page;
mod patch;
pub(super) mod rows;
mod screen;
pub(crate) mod sections;
mod sheet;
mod turns;

use crate::{
    Block,
    digest::report::Link,
    model::{
        block::Content,
        summary::{SummaryItem, SummaryLine},
    },
};

/// A piece of a drawn report.
#[derive(Clone, Debug)]
pub struct ReportPart {
    /// What is drawn.
    pub block: Block,
    /// Where it leads.
    pub target: Option<LinkTarget>,
}

/// Where a part of a report leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkTarget {
    /// To the file with this index in the report.
    File(usize),
    /// Into the conversation.
    Conversation(Link),
}

impl ReportPart {
    fn new(item: SummaryItem, target: Option<LinkTarget>) -> Self {
        Self { block: Block::alone(Content::Summary(Box::new(item)), false), target }
    }

    fn line(line: SummaryLine, target: Option<LinkTarget>) -> Self {
        Self::new(SummaryItem::Line(line), target)
    }
}
