//! What a reader can select and open. Opening is inspection of one item, not a mode (R12).

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use crate::{
    Block, Call, Category, Diff, Landmark, Layout, Row, Style,
    inspect::source::{self, SourceDepth},
    model::{
        block::Content,
        call::{CallReply, short_id},
        diff::DiffLines,
        plan::Plan,
    },
    render::{
        self,
        diff::DiffPage,
        markdown, output,
        piece::{Piece, PieceKind, RESULT_INDENT},
        plan,
    },
    text::{escape, terminal},
};

/// A long result is opened as pages of at most this many lines or bytes, each laid out when it is
/// first looked at.
const PAGE_LINES: usize = 200;
const PAGE_BYTES: usize = 32 * 1024;

/// Rows that stand for one thing, such as a summary, a call or a thought. Made by
/// [`Layout::items`].
///
/// ```
/// use toolfold_core::{Call, Layout, Status, Transcript};
///
/// let mut transcript = Transcript::new();
/// let read = Call::new("1").name("ReadFile").target("a.txt").status(Status::Succeeded);
/// transcript.apply(read.output("secret"));
/// transcript.finish();
///
/// let summary = &Layout::new(40).items(&transcript.take_settled()[0])[0];
/// let call = &summary.open()[1];
/// assert_eq!(call.open()[1].rows()[0].text().trim(), "secret");
/// ```
#[derive(Clone, Debug)]
pub struct Item {
    shown: ItemContent,
    /// Narrower than the screen by `indent`.
    layout: Layout,
    indent: usize,
    rows: OnceLock<Vec<Row>>,
}

#[derive(Clone, Debug)]
enum ItemContent {
    PieceKind(PieceKind),
    Block(Content),
    CutPrompt(Content),
    /// The first rows of something that is open.
    Opened(PieceKind),
    /// A page of output, with the style in force at its start, or of arguments, which have none.
    Text(Arc<String>, Range<usize>, Option<Style>),
    Diff(Arc<DiffLines>, String, Range<usize>),
}

impl Layout {
    /// Draws a block as the items that a reader can select and open. Their number and order do not
    /// depend on the width.
    pub fn items(&self, block: &Block) -> Vec<Item> {
        of_block(self, block, 0)
    }
}

fn of_block(layout: &Layout, block: &Block, indent: usize) -> Vec<Item> {
    let level = Level { layout, indent };
    let item = |piece: Piece| match piece.part {
        PieceKind::Block => level.drawn(ItemContent::Block(block.content.clone()), piece.rows),
        PieceKind::CutPrompt => {
            level.drawn(ItemContent::CutPrompt(block.content.clone()), piece.rows)
        }
        part => level.drawn(ItemContent::PieceKind(part), piece.rows),
    };
    render::block::pieces(layout, block).into_iter().map(item).collect()
}

impl Item {
    /// The item's rows, which are laid out on first use.
    pub fn rows(&self) -> &[Row] {
        self.rows.get_or_init(|| {
            let (layout, mut rows) = (&self.layout, Vec::new());
            match &self.shown {
                ItemContent::Text(text, bytes, Some(style)) => {
                    output::page(layout, &text[bytes.clone()], *style, RESULT_INDENT, &mut rows);
                }
                ItemContent::Text(text, bytes, None) => {
                    rows = output::source(layout, &text[bytes.clone()], Style::DIM, RESULT_INDENT);
                }
                ItemContent::Diff(lines, path, range) => {
                    let page = DiffPage { lines, path, range: range.clone() };
                    page.draw(layout, RESULT_INDENT, None, &mut rows);
                }
                ItemContent::PieceKind(_)
                | ItemContent::Block(_)
                | ItemContent::CutPrompt(_)
                | ItemContent::Opened(_) => {}
            }
            indented(rows, self.indent)
        })
    }

    /// Whether there is more behind the item than its rows.
    pub fn can_open(&self) -> bool {
        matches!(
            self.shown,
            ItemContent::PieceKind(
                PieceKind::Thought(_) | PieceKind::Count(_) | PieceKind::Call(_)
            ) | ItemContent::Block(Content::Plan(_))
                | ItemContent::CutPrompt(_)
        )
    }

    /// What to show in the item's place once it is opened: its heading, then the calls of a
    /// summary, the arguments and whole result of a call, the conversation of a subagent or the
    /// text of a thought. A prompt that was cut opens as one whole item. Empty if it cannot be
    /// opened.
    pub fn open(&self) -> Vec<Self> {
        let level = Level { layout: &self.layout, indent: self.indent };
        let same_heading =
            |part: &PieceKind| Self { shown: ItemContent::Opened(part.clone()), ..self.clone() };
        match &self.shown {
            ItemContent::PieceKind(part @ PieceKind::Count(calls)) => {
                let (layout, indent) = level.inner(2);
                let pieces = render::group::singles(&layout, calls, layout.max_rows);
                let inner = Level { layout: &layout, indent };
                let calls = pieces
                    .into_iter()
                    .map(|piece| inner.drawn(ItemContent::PieceKind(piece.part), piece.rows));
                std::iter::once(same_heading(part)).chain(calls).collect()
            }
            ItemContent::PieceKind(part @ PieceKind::Thought(text)) => {
                let title =
                    Row::styled(&format!("{} Thinking", self.layout.glyphs.thought), Style::DIM);
                let dim = |row: &Row| row.restyled(&[], |style, _| style.and(Style::DIM));
                let rows = markdown::rows(&self.layout, text, 2).iter().map(dim).collect();
                let heading =
                    level.drawn(ItemContent::Opened(part.clone()), vec![self.layout.fit(title)]);
                vec![heading, level.drawn(ItemContent::Block(Content::Prose(text.clone())), rows)]
            }
            ItemContent::PieceKind(PieceKind::Call(call)) => level.call(call),
            ItemContent::Block(Content::Plan(steps)) => {
                let heading = level.drawn(
                    ItemContent::Opened(PieceKind::Plain),
                    vec![plan::title(&self.layout, steps)],
                );
                vec![heading, level.checklist(steps)]
            }
            ItemContent::CutPrompt(
                content @ (Content::Prompt(text) | Content::Interjection(text)),
            ) => {
                let whole = render::message::prompt(&self.layout.clone().max_rows(0), text);
                vec![level.drawn(ItemContent::Block(content.clone()), whole.rows)]
            }
            _ => Vec::new(),
        }
    }

    /// Whether the item is such a landmark, or has one folded inside.
    pub fn has(&self, landmark: Landmark) -> bool {
        match &self.shown {
            ItemContent::PieceKind(PieceKind::Call(call)) => landmark.is_in(call),
            ItemContent::Opened(PieceKind::Call(call)) => landmark.is(call),
            ItemContent::PieceKind(PieceKind::Count(calls)) => {
                calls.iter().any(|call| landmark.is_in(call))
            }
            ItemContent::Block(content) | ItemContent::CutPrompt(content) => {
                landmark.is_in_block(content)
            }
            _ => false,
        }
    }

    pub(crate) fn holds_call(&self, id: &str) -> bool {
        let is_it = |call: &Call| short_id(&call.id) == short_id(id);
        match &self.shown {
            ItemContent::PieceKind(PieceKind::Call(call)) => call.any(&is_it),
            ItemContent::Opened(PieceKind::Call(call)) => is_it(call),
            ItemContent::PieceKind(PieceKind::Count(calls)) => calls.iter().any(|call| is_it(call)),
            _ => false,
        }
    }

    /// Whether it is a subagent that made the call with this id.
    #[cfg(feature = "ratatui")]
    pub(crate) fn hides_call(&self, id: &str) -> bool {
        let ItemContent::PieceKind(PieceKind::Call(call)) = &self.shown else { return false };
        short_id(&call.id) != short_id(id) && self.holds_call(id)
    }

    /// All the text that the item shows or would show when opened to any depth, for searching.
    pub fn text(&self) -> String {
        let mut text = String::new();
        match &self.shown {
            ItemContent::PieceKind(PieceKind::Plain) | ItemContent::Opened(_) => {
                self.rows().iter().for_each(|row| source::line(row.text(), &mut text));
            }
            ItemContent::PieceKind(part) => source_of(part, SourceDepth::Everything, &mut text),
            ItemContent::Block(content) | ItemContent::CutPrompt(content) => {
                source::of_content(content, &mut text)
            }
            ItemContent::Text(all, bytes, _) => {
                text = escape::strip(&all[bytes.clone()]).into_owned()
            }
            ItemContent::Diff(lines, _, range) => lines.write_source(range.clone(), &mut text),
        }
        text
    }

    /// The item's own source, without wrapping, gutters or escapes, for copying: a message, a
    /// command with its output, or a diff. Any part of an opened result gives the whole result.
    pub fn source(&self) -> String {
        let mut text = String::new();
        match &self.shown {
            ItemContent::PieceKind(PieceKind::Plain) | ItemContent::Opened(PieceKind::Plain) => {
                return self.text();
            }
            ItemContent::Opened(PieceKind::Call(call)) if call.request.subject.is_some() => {
                text.push_str(call.request.subject.as_deref().unwrap_or_default());
            }
            ItemContent::PieceKind(part) | ItemContent::Opened(part) => {
                source_of(part, SourceDepth::Own, &mut text)
            }
            ItemContent::Block(content) | ItemContent::CutPrompt(content) => {
                source::of_content(content, &mut text)
            }
            ItemContent::Text(all, ..) => source::output(all, &mut text),
            ItemContent::Diff(lines, ..) => lines.write_source(0..lines.lines.len(), &mut text),
        }
        escape::strip(text.trim_end_matches('\n')).into_owned()
    }
}

fn source_of(part: &PieceKind, depth: SourceDepth, out: &mut String) {
    match part {
        PieceKind::Plain | PieceKind::Block | PieceKind::CutPrompt => {}
        PieceKind::Thought(text) => source::line(text, out),
        PieceKind::Call(call) => source::of_call(call, depth, out),
        PieceKind::Count(calls) if depth == SourceDepth::Own => {
            calls
                .iter()
                .flat_map(|call| &call.request.targets)
                .for_each(|target| source::line(target, out));
        }
        PieceKind::Count(calls) => calls.iter().for_each(|call| source::of_call(call, depth, out)),
    }
}

fn indented(rows: Vec<Row>, indent: usize) -> Vec<Row> {
    let shift = |row: Row| {
        let mut shifted = Row::blank(indent);
        shifted.append(&row);
        shifted
    };
    if indent == 0 { rows } else { rows.into_iter().map(shift).collect() }
}

/// Makes the items at one depth of indentation.
struct Level<'a> {
    layout: &'a Layout,
    indent: usize,
}

impl Level<'_> {
    fn lazy(&self, shown: ItemContent) -> Item {
        Item { shown, layout: self.layout.clone(), indent: self.indent, rows: OnceLock::new() }
    }

    fn drawn(&self, shown: ItemContent, rows: Vec<Row>) -> Item {
        Item { rows: indented(rows, self.indent).into(), ..self.lazy(shown) }
    }

    /// The layout and indent of the level below.
    fn inner(&self, by: usize) -> (Layout, usize) {
        let by = self.layout.indent(by).width();
        (self.layout.clone().width(self.layout.width - by), self.indent + by)
    }

    fn checklist(&self, steps: &Plan) -> Item {
        let rows = plan::checklist(self.layout, steps.steps.iter(), RESULT_INDENT);
        let mut text = String::new();
        source::of_content(&Content::Plan(steps.clone()), &mut text);
        self.drawn(ItemContent::Block(Content::Prose(text)), rows)
    }

    fn call(&self, call: &Arc<Call>) -> Vec<Item> {
        let files: Vec<Arc<DiffLines>> = call.outcome.diffs.iter().map(Diff::lines).collect();
        let heading = render::call::whole_heading(self.layout, call, &files);
        let mut items =
            vec![self.drawn(ItemContent::Opened(PieceKind::Call(Arc::clone(call))), heading)];
        if let Some(arguments) = &call.request.arguments {
            self.pages(arguments.load(), None, &mut items);
        }
        if let Some(conversation) = &call.conversation {
            let (layout, indent) = self.inner(RESULT_INDENT);
            items.extend(
                conversation.blocks().iter().flat_map(|block| of_block(&layout, block, indent)),
            );
        }
        if call.kind() == Category::Command {
            self.reply(call, &mut items);
            self.diffs(call, files, &mut items);
        } else {
            self.diffs(call, files, &mut items);
            self.reply(call, &mut items);
        }
        items
    }

    fn diffs(&self, call: &Call, files: Vec<Arc<DiffLines>>, items: &mut Vec<Item>) {
        for (file, lines) in call.outcome.diffs.iter().zip(files) {
            if render::call::names_each_file(call) {
                let rows = render::diff::file_heading(self.layout, file, &lines, 2);
                items.push(self.drawn(ItemContent::PieceKind(PieceKind::Plain), rows));
            }
            let count = lines.lines.len();
            for start in (0..count).step_by(PAGE_LINES) {
                let range = start..count.min(start + PAGE_LINES);
                items.push(self.lazy(ItemContent::Diff(
                    Arc::clone(&lines),
                    file.path.clone(),
                    range,
                )));
            }
        }
    }

    fn reply(&self, call: &Call, items: &mut Vec<Item>) {
        match &call.outcome.reply {
            Some(CallReply::Output(body) | CallReply::More(body)) => {
                self.pages(body.load(), Some(Style::PLAIN), items)
            }
            Some(CallReply::Answer(body)) => {
                let text = body.load();
                let said =
                    call.conversation.as_ref().map(|conversation| conversation.closing_prose());
                if !said.is_some_and(|said| said.split_whitespace().eq(text.split_whitespace())) {
                    let rows = markdown::rows(self.layout, &text, RESULT_INDENT);
                    items.push(
                        self.drawn(ItemContent::Block(Content::Prose(text.to_string())), rows),
                    );
                }
            }
            Some(CallReply::Image(description)) => {
                let note = render::call::image(self.layout, description, RESULT_INDENT);
                items.push(self.drawn(ItemContent::PieceKind(PieceKind::Plain), vec![note]));
            }
            Some(CallReply::Plan(steps)) => items.push(self.checklist(steps)),
            None => {}
        }
    }

    fn pages(&self, text: Arc<String>, mut style: Option<Style>, items: &mut Vec<Item>) {
        let end = text.trim_end().len();
        let mut start = end - output::trimmed(&text).len();
        while start < end {
            let limit = text.floor_char_boundary(end.min(start + PAGE_BYTES));
            let newlines = memchr::memchr_iter(b'\n', &text.as_bytes()[start..limit]);
            let (stop, next) = match newlines.take(PAGE_LINES).enumerate().last() {
                Some((lines, at)) if lines + 1 == PAGE_LINES || limit < end => {
                    (start + at, start + at + 1)
                }
                _ => (limit, limit),
            };
            items.push(self.lazy(ItemContent::Text(Arc::clone(&text), start..stop, style)));
            style = style.map(|style| terminal::style_after(&text[start..stop], style));
            start = next;
        }
    }
}
