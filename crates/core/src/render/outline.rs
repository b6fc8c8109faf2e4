//! A conversation as a tree without a width, for formats that do their own wrapping.
//!
//! It follows the same rules as the rows. Since it is made to be passed on, it holds nothing that
//! was only read, and each text goes through a [`Mask`] before anything is cut from it.

mod call;
mod files;
mod listing;
mod reads;
mod summary;

use std::slice;

pub use self::call::{call_ids, masked_diffs};
pub use self::files::FileOutline;
pub use self::listing::{Listing, ListingLine, Stretch};
use super::{block, markdown, message, piece, plan, syntax::Highlighter};
use crate::{
    Block, Layout, Row, Status, Style, Transcript,
    digest::{numbered::NumberedBlock, report::Report},
    model::block::Content,
    text::{
        escape,
        mask::{self, Mask},
    },
};

/// A width at which nothing wraps or is cut.
const ENDLESS: usize = 1 << 28;

/// A longer prompt is mostly something pasted, and is cut to its ends.
const PROMPT_ROWS: usize = 40;

/// A part of an outline. No text in it holds a control character, but for line breaks and tabs.
#[derive(Debug)]
pub enum Node {
    /// A message of the user.
    Prompt(Listing),
    /// Markdown, as the agent wrote it.
    Prose(String),
    /// A count of folded calls, a thought, a label or a notice.
    Remark(Vec<Row>),
    /// The count that ends a turn.
    Recap(Vec<Row>),
    /// A failure outside any call.
    Error(Vec<Row>),
    /// A call on its own, and what it did.
    Call(Heading, Vec<Node>),
    /// A command or task that is too long for its heading.
    Script(Listing),
    /// Output or a diff.
    Listing(Listing),
    /// The steps of a plan.
    Checklist(Vec<Row>),
    /// What a drawing has no room for, and the words that stand for it.
    More(String, Vec<Node>),
    /// The title of a summary.
    Title(String),
    /// A heading in a summary, and its entries.
    Section(Heading, Vec<Node>),
    /// One of those entries, and perhaps a row under it.
    Entry(Heading, Option<Row>),
    /// The file of the diff that follows.
    File(Heading),
}

/// The row that names a call, a file or a section.
#[derive(Debug, Default)]
pub struct Heading {
    /// The sign, and the tool's name.
    pub lead: Row,
    /// A command, path or task, on one line.
    pub subject: String,
    /// How it ended, and the like.
    pub notes: Vec<Row>,
    /// For a call, where it is. In a summary or a list of failures, where it leads.
    pub anchor: Option<Anchor>,
}

impl Heading {
    /// The notes on one row.
    pub fn joined_notes(&self) -> Row {
        super::marker::joined(&self.notes)
    }
}

/// What a link can lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// The block with this index.
    Block(usize),
    /// The same, and the number of a call among those of the block that have a heading.
    Call(usize, usize),
    /// The net change of the file with this index in the report.
    File(usize),
}

/// Makes the [`Node`]s of blocks and reports.
pub struct Outliner<'a> {
    /// Its width only says how many rows a long line counts as.
    layout: Layout,
    endless: Layout,
    mask: &'a mut dyn Mask,
    /// How many more lines may get syntax colours.
    syntax_lines: usize,
    /// How many more edits may be drawn again under their files.
    repeated_edits: usize,
    /// The index of the block at hand, and its calls so far.
    block: usize,
    calls: usize,
}

impl<'a> Outliner<'a> {
    /// Results are cut as `layout` would cut them.
    pub fn new(layout: Layout, mask: &'a mut dyn Mask) -> Self {
        let endless = layout.clone().width(ENDLESS).max_rows(0);
        Self {
            layout,
            endless,
            mask,
            syntax_lines: 0,
            repeated_edits: files::MOST_REPEATED_EDITS,
            block: 0,
            calls: 0,
        }
    }

    /// Lets about so many of the next lines of code have syntax colours.
    pub fn allow_syntax(&mut self, lines: usize) {
        self.syntax_lines = lines;
    }

    /// The nodes of a block of the conversation.
    pub fn block(&mut self, kept: &NumberedBlock) -> Vec<Node> {
        (self.block, self.calls) = (kept.index, 0);
        self.nodes(&kept.block)
    }

    /// The beginning of a prompt, on one line.
    pub fn prompt_line(&mut self, block: &Block) -> Option<String> {
        let Content::Prompt(text) = &block.content else { return None };
        Some(self.one_line(text))
    }

    /// The report's first prompt, of which about so many rows are in view.
    pub fn first_prompt(&mut self, report: &Report, rows: usize) -> Option<Listing> {
        let prompts = report.blocks.iter().filter_map(|kept| match &kept.block.content {
            Content::Prompt(text) => Some((kept.block.turn(), text)),
            _ => None,
        });
        // A turn can begin with prompts that the agent did not take up, such as `/clear`.
        let (first_turn, _) = prompts.clone().next()?;
        let (_, text) = prompts.take_while(|(turn, _)| *turn == first_turn).last()?;
        let mut listing = self.verbatim(text);
        listing.keep_start(&self.layout, rows);
        Some(listing)
    }

    /// A heading for each failure in a block, which leads to it.
    pub fn failures(&mut self, kept: &NumberedBlock) -> Vec<Heading> {
        if let Content::Error(text) | Content::NonFatalError(text) = &kept.block.content {
            let lead = super::heading::start(&self.layout, Status::Failed, "Error");
            let (subject, anchor) = (self.one_line(text), Some(Anchor::Block(kept.index)));
            return vec![Heading { lead, subject, anchor, notes: Vec::new() }];
        }
        let calls = call::with_headings(&kept.block).into_iter().enumerate();
        let heading = |(at, call)| {
            let Heading { lead, subject, notes, .. } = self.heading(call, Vec::new());
            let anchor = Some(Anchor::Call(kept.index, at));
            Heading { lead, subject: self.one_line(&subject), notes, anchor }
        };
        calls.filter(|(_, call)| call.state() == Status::Failed).map(heading).collect()
    }

    /// The lines of a code block from a [`Node::Prose`].
    pub fn code(&mut self, language: &str, code: &str) -> Vec<Row> {
        let layout = self.layout_for_code(code.lines().count());
        let mut highlighter = Highlighter::for_language(&layout, language);
        code.lines().map(|line| highlighter.line(&escape::spell_out(line), Style::PLAIN)).collect()
    }

    fn nodes(&mut self, block: &Block) -> Vec<Node> {
        let rows = |outliner: &mut Self| {
            let block = Block { gap: false, ..block.clone() };
            let mut rows = piece::rows(block::pieces(&outliner.endless, &block));
            mask::rows(outliner.mask, &mut rows);
            rows
        };
        match &block.content {
            Content::Group(calls) => self.group(calls),
            Content::Prompt(text) | Content::Interjection(text) => {
                let mut listing = self.verbatim(text);
                listing.fit(&self.layout, PROMPT_ROWS);
                vec![Node::Prompt(listing)]
            }
            Content::Prose(text) => vec![self.prose(text)],
            Content::Thought(text) => vec![self.thought(text)],
            Content::Plan(steps) => {
                let heading = Heading { lead: plan::title(&self.endless, steps), ..<_>::default() };
                vec![Node::Call(heading, vec![self.checklist(steps)])]
            }
            Content::Error(_) | Content::NonFatalError(_) => vec![Node::Error(rows(self))],
            Content::Recap(..) => vec![Node::Recap(rows(self))],
            Content::Label(..) | Content::Notice(_) | Content::Summary(_) => {
                vec![Node::Remark(rows(self))]
            }
        }
    }

    fn prose(&mut self, text: &str) -> Node {
        let text = escape::strip(text);
        if text.lines().any(markdown::may_nest_too_deeply) {
            return Node::Listing(self.verbatim(&text));
        }
        Node::Prose(self.mask.apply(&text).into_owned())
    }

    /// The first paragraphs of a message that fill `lines`, and the rest of it.
    fn split_prose(&mut self, text: &str, lines: usize) -> (Node, String) {
        let text = match self.prose(text) {
            Node::Prose(text) => text,
            other => return (other, String::new()),
        };
        let (mut paragraphs, mut first, mut rest) =
            (Transcript::new(), String::new(), String::new());
        paragraphs.apply(crate::Event::Text(text));
        paragraphs.finish();
        for paragraph in paragraphs.take_settled() {
            let is_full = first.lines().count() >= lines;
            if is_full { &mut rest } else { &mut first }.push_str(&paragraph.text());
        }
        (Node::Prose(first), rest)
    }

    /// Only its one row. The rest of a thought often quotes what was read.
    fn thought(&mut self, text: &str) -> Node {
        let text = self.mask.apply(&escape::strip(text)).into_owned();
        Node::Remark(message::thought(&self.layout, text).rows)
    }

    fn checklist(&mut self, steps: &crate::model::plan::Plan) -> Node {
        let mut rows = plan::checklist(&self.endless, steps.changed_steps(), 0);
        mask::rows(self.mask, &mut rows);
        Node::Checklist(rows)
    }

    fn verbatim(&mut self, text: &str) -> Listing {
        let text = escape::strip(text);
        let text = self.mask.apply(text.trim_matches('\n').trim_end());
        let row = |line| Row::styled(&escape::spell_out(line), Style::PLAIN);
        Listing::of_rows(text.lines().map(row).collect())
    }

    fn one_line(&mut self, text: &str) -> String {
        let text = escape::strip(text);
        let text = self.mask.apply(&text);
        let words: Vec<&str> = text.split_whitespace().take(self.layout.width).collect();
        self.layout.fit(Row::styled(&words.join(" "), Style::PLAIN)).text().to_owned()
    }

    /// A row that is no part of a node.
    pub fn masked(&mut self, mut row: Row) -> Row {
        mask::rows(self.mask, slice::from_mut(&mut row));
        row
    }

    fn layout_for_code(&mut self, lines: usize) -> Layout {
        let has_syntax = self.syntax_lines > 0;
        self.syntax_lines = self.syntax_lines.saturating_sub(lines);
        self.endless.clone().syntax(has_syntax)
    }
}
