//! What a reader can select and open. Opening is inspection of one item, not a mode (R12).

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use crate::{
    Block, Call, Category, Diff, Landmark, Layout, Row, Style,
    inspect::source::{self, Depth},
    model::{
        block::Content,
        call::{Reply, short_id},
        diff::DiffLines,
        plan::Plan,
    },
    render::{
        self,
        diff::Page,
        markdown, output,
        piece::{Part, Piece, RESULT_INDENT},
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
    shown: Shown,
    /// Narrower than the screen by `indent`.
    layout: Layout,
    indent: usize,
    rows: OnceLock<Vec<Row>>,
}

#[derive(Clone, Debug)]
enum Shown {
    Part(Part),
    Block(Content),
    CutPrompt(Content),
    /// The first rows of something that is open.
    Opened(Part),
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
        Part::Block => level.drawn(Shown::Block(block.content.clone()), piece.rows),
        Part::CutPrompt => level.drawn(Shown::CutPrompt(block.content.clone()), piece.rows),
        part => level.drawn(Shown::Part(part), piece.rows),
    };
    render::block::pieces(layout, block).into_iter().map(item).collect()
}

impl Item {
    /// The item's rows, which are laid out on first use.
    pub fn rows(&self) -> &[Row] {
        self.rows.get_or_init(|| {
            let (layout, mut rows) = (&self.layout, Vec::new());
            match &self.shown {
                Shown::Text(text, bytes, Some(style)) => {
                    output::page(layout, &text[bytes.clone()], *style, RESULT_INDENT, &mut rows);
                }
                Shown::Text(text, bytes, None) => {
                    rows = output::source(layout, &text[bytes.clone()], Style::DIM, RESULT_INDENT);
                }
                Shown::Diff(lines, path, range) => {
                    let page = Page { lines, path, range: range.clone() };
                    page.draw(layout, RESULT_INDENT, None, &mut rows);
                }
                Shown::Part(_) | Shown::Block(_) | Shown::CutPrompt(_) | Shown::Opened(_) => {}
            }
            indented(rows, self.indent)
        })
    }

    /// Whether there is more behind the item than its rows.
    pub fn can_open(&self) -> bool {
        matches!(
            self.shown,
            Shown::Part(Part::Thought(_) | Part::Count(_) | Part::Call(_))
                | Shown::Block(Content::Plan(_))
                | Shown::CutPrompt(_)
        )
    }

    /// What to show in the item's place once it is opened: its heading, then the calls of a
    /// summary, the arguments and whole result of a call, the conversation of a subagent or the
    /// text of a thought. A prompt that was cut opens as one whole item. Empty if it cannot be
    /// opened.
    pub fn open(&self) -> Vec<Self> {
        let level = Level { layout: &self.layout, indent: self.indent };
        let same_heading =
            |part: &Part| Self { shown: Shown::Opened(part.clone()), ..self.clone() };
        match &self.shown {
            Shown::Part(part @ Part::Count(calls)) => {
                let (layout, indent) = level.inner(2);
                let pieces = render::group::singles(&layout, calls, layout.max_rows);
                let inner = Level { layout: &layout, indent };
                let calls = pieces
                    .into_iter()
                    .map(|piece| inner.drawn(Shown::Part(piece.part), piece.rows));
                std::iter::once(same_heading(part)).chain(calls).collect()
            }
            Shown::Part(part @ Part::Thought(text)) => {
                let title =
                    Row::styled(&format!("{} Thinking", self.layout.glyphs.thought), Style::DIM);
                let dim = |row: &Row| row.restyled(&[], |style, _| style.and(Style::DIM));
                let rows = markdown::rows(&self.layout, text, 2).iter().map(dim).collect();
                let heading =
                    level.drawn(Shown::Opened(part.clone()), vec![self.layout.fit(title)]);
                vec![heading, level.drawn(Shown::Block(Content::Prose(text.clone())), rows)]
            }
            Shown::Part(Part::Call(call)) => level.call(call),
            Shown::Block(Content::Plan(steps)) => {
                let heading =
                    level.drawn(Shown::Opened(Part::Plain), vec![plan::title(&self.layout, steps)]);
                vec![heading, level.checklist(steps)]
            }
            Shown::CutPrompt(content @ (Content::Prompt(text) | Content::Interjection(text))) => {
                let whole = render::message::prompt(&self.layout.clone().max_rows(0), text);
                vec![level.drawn(Shown::Block(content.clone()), whole.rows)]
            }
            _ => Vec::new(),
        }
    }

    /// Whether the item is such a landmark, or has one folded inside.
    pub fn has(&self, landmark: Landmark) -> bool {
        match &self.shown {
            Shown::Part(Part::Call(call)) => landmark.is_in(call),
            Shown::Opened(Part::Call(call)) => landmark.is(call),
            Shown::Part(Part::Count(calls)) => calls.iter().any(|call| landmark.is_in(call)),
            Shown::Block(content) | Shown::CutPrompt(content) => landmark.is_in_block(content),
            _ => false,
        }
    }

    pub(crate) fn holds_call(&self, id: &str) -> bool {
        let is_it = |call: &Call| short_id(&call.id) == short_id(id);
        match &self.shown {
            Shown::Part(Part::Call(call)) => call.any(&is_it),
            Shown::Opened(Part::Call(call)) => is_it(call),
            Shown::Part(Part::Count(calls)) => calls.iter().any(|call| is_it(call)),
            _ => false,
        }
    }

    /// All the text that the item shows or would show when opened to any depth, for searching.
    pub fn text(&self) -> String {
        let mut text = String::new();
        match &self.shown {
            Shown::Part(Part::Plain) | Shown::Opened(_) => {
                self.rows().iter().for_each(|row| source::line(row.text(), &mut text));
            }
            Shown::Part(part) => source_of(part, Depth::Everything, &mut text),
            Shown::Block(content) | Shown::CutPrompt(content) => {
                source::of_content(content, &mut text)
            }
            Shown::Text(all, bytes, _) => text = escape::strip(&all[bytes.clone()]).into_owned(),
            Shown::Diff(lines, _, range) => lines.write_source(range.clone(), &mut text),
        }
        text
    }

    /// The item's own source, without wrapping, gutters or escapes, for copying: a message, a
    /// command with its output, or a diff. Any part of an opened result gives the whole result.
    pub fn source(&self) -> String {
        let mut text = String::new();
        match &self.shown {
            Shown::Part(Part::Plain) | Shown::Opened(Part::Plain) => return self.text(),
            Shown::Opened(Part::Call(call)) if call.request.subject.is_some() => {
                text.push_str(call.request.subject.as_deref().unwrap_or_default());
            }
            Shown::Part(part) | Shown::Opened(part) => source_of(part, Depth::Own, &mut text),
            Shown::Block(content) | Shown::CutPrompt(content) => {
                source::of_content(content, &mut text)
            }
            Shown::Text(all, ..) => source::output(all, &mut text),
            Shown::Diff(lines, ..) => lines.write_source(0..lines.lines.len(), &mut text),
        }
        escape::strip(text.trim_end_matches('\n')).into_owned()
    }
}

fn source_of(part: &Part, depth: Depth, out: &mut String) {
    match part {
        Part::Plain | Part::Block | Part::CutPrompt => {}
        Part::Thought(text) => source::line(text, out),
        Part::Call(call) => source::of_call(call, depth, out),
        Part::Count(calls) if depth == Depth::Own => {
            calls
                .iter()
                .flat_map(|call| &call.request.targets)
                .for_each(|target| source::line(target, out));
        }
        Part::Count(calls) => calls.iter().for_each(|call| source::of_call(call, depth, out)),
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
    fn lazy(&self, shown: Shown) -> Item {
        Item { shown, layout: self.layout.clone(), indent: self.indent, rows: OnceLock::new() }
    }

    fn drawn(&self, shown: Shown, rows: Vec<Row>) -> Item {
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
        self.drawn(Shown::Block(Content::Prose(text)), rows)
    }

    fn call(&self, call: &Arc<Call>) -> Vec<Item> {
        let files: Vec<Arc<DiffLines>> = call.outcome.diffs.iter().map(Diff::lines).collect();
        let heading = render::call::whole_heading(self.layout, call, &files);
        let mut items = vec![self.drawn(Shown::Opened(Part::Call(Arc::clone(call))), heading)];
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
                items.push(self.drawn(Shown::Part(Part::Plain), rows));
            }
            let count = lines.lines.len();
            for start in (0..count).step_by(PAGE_LINES) {
                let range = start..count.min(start + PAGE_LINES);
                items.push(self.lazy(Shown::Diff(Arc::clone(&lines), file.path.clone(), range)));
            }
        }
    }

    fn reply(&self, call: &Call, items: &mut Vec<Item>) {
        match &call.outcome.reply {
            Some(Reply::Output(body) | Reply::More(body)) => {
                self.pages(body.load(), Some(Style::PLAIN), items)
            }
            Some(Reply::Answer(body)) => {
                let text = body.load();
                let said =
                    call.conversation.as_ref().map(|conversation| conversation.closing_prose());
                if !said.is_some_and(|said| said.split_whitespace().eq(text.split_whitespace())) {
                    let rows = markdown::rows(self.layout, &text, RESULT_INDENT);
                    items.push(self.drawn(Shown::Block(Content::Prose(text.to_string())), rows));
                }
            }
            Some(Reply::Image(description)) => {
                let note = render::call::image(self.layout, description, RESULT_INDENT);
                items.push(self.drawn(Shown::Part(Part::Plain), vec![note]));
            }
            Some(Reply::Plan(steps)) => items.push(self.checklist(steps)),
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
            items.push(self.lazy(Shown::Text(Arc::clone(&text), start..stop, style)));
            style = style.map(|style| terminal::style_after(&text[start..stop], style));
            start = next;
        }
    }
}
