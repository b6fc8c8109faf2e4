//! A diff as a page to review, with a block for each line. It is Git's diff or the net change.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use super::{
    LinkTarget, ReportPart,
    origins::DiffBase,
    sections::{heading, plural},
};
use crate::{
    Block, Layout, Role, Row, Style,
    digest::{
        report::{Link, Report},
        trail::TracedFile,
    },
    model::{
        diff::{LineCounts, Sign},
        sheet::{SheetItem, SheetLine},
        summary::{SummaryItem, SummaryLine},
    },
    render::diff,
    text::escape,
};

/// Unchanged lines around a hunk, and how many more open at each end of a gap.
const CONTEXT: usize = 3;
const OPENED_AT_ONCE: usize = 10;
/// Files begin closed if they have more changed lines than this, or once those before them have.
const MOST_FILE_LINES: usize = 3000;
const MOST_PAGE_LINES: usize = 50_000;

/// What a block of the page stands for. Files and lines go by their indices.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Spot {
    /// A row of the header or the footer, and where it leads.
    Margin(Option<Link>),
    /// A file in the list of all.
    Listed(usize),
    Heading(usize),
    /// The words over a hunk that begins at this line.
    Origin {
        file: usize,
        line: usize,
    },
    Line {
        file: usize,
        line: usize,
    },
    /// Unchanged lines that are not shown.
    Hidden {
        file: usize,
        lines: Range<usize>,
    },
    /// The note with this index.
    Note {
        file: usize,
        line: usize,
        note: usize,
    },
}

impl Spot {
    /// The file that it is in, or that it lists.
    pub fn file(&self) -> Option<usize> {
        if let Self::Listed(file) = self { Some(*file) } else { Some(self.place()?.0) }
    }

    /// The file that it is in, and the line that it is at.
    pub fn place(&self) -> Option<(usize, Option<usize>)> {
        match *self {
            Self::Margin(_) | Self::Listed(_) => None,
            Self::Heading(file) => Some((file, None)),
            Self::Origin { file, line }
            | Self::Line { file, line }
            | Self::Note { file, line, .. } => Some((file, Some(line))),
            Self::Hidden { file, ref lines } => Some((file, Some(lines.start))),
        }
    }
}

/// How much of a file is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileState {
    /// Its hunks.
    Open,
    /// Its heading.
    Closed,
    /// Its heading, with a tick.
    Seen,
}

/// A reader's words under a line, or under a file's heading.
pub struct PageNote {
    /// The file's index.
    pub file: usize,
    /// The line's.
    pub line: Option<usize>,
    /// The words.
    pub text: String,
}

/// A traced diff, and what the reader has opened of it.
pub struct ChangePage {
    /// Where the diff is from.
    pub base: DiffBase,
    /// Its files.
    pub files: Vec<TracedFile>,
    /// One for each file.
    pub states: Vec<FileState>,
    /// The unchanged lines that were opened, by their file and index.
    opened: BTreeSet<(usize, usize)>,
    header: Vec<ReportPart>,
    footer: Vec<String>,
}

impl ChangePage {
    /// The files are those of `report`, or were traced by it.
    pub fn new(report: &Report, files: Vec<TracedFile>, base: DiffBase, layout: &Layout) -> Self {
        let mut lines = 0;
        let state = |file: &TracedFile| {
            let own = file.counts.added + file.counts.removed;
            let is_open = own <= MOST_FILE_LINES && lines + own <= MOST_PAGE_LINES;
            lines += if is_open { own } else { 0 };
            if is_open { FileState::Open } else { FileState::Closed }
        };
        let states = files.iter().map(state).collect();
        let (header, footer) = match &base {
            DiffBase::Log => (Vec::new(), report.caveats()),
            DiffBase::Git(against) => (report.review_header(layout, &files, against), Vec::new()),
        };
        Self { base, files, states, opened: BTreeSet::new(), header, footer }
    }

    /// Shows more of these hidden lines, at each end that borders on shown ones. Returns the rest.
    pub fn open(&mut self, file: usize, lines: Range<usize>) -> Range<usize> {
        let all = &self.files[file].sheet.lines;
        let borders = |at: Option<usize>| {
            at.and_then(|at| all.get(at)).is_some_and(|line| line.sign != Sign::Gap)
        };
        let ends = [borders(lines.start.checked_sub(1)), borders(Some(lines.end))];
        let count = if ends == [true; 2] { OPENED_AT_ONCE } else { 2 * OPENED_AT_ONCE };
        let [first, last] = ends.map(|borders| if borders { count } else { 0 });
        let start = lines.end.min(lines.start + first);
        let rest = start..start.max(lines.end.saturating_sub(last));
        self.opened.extend(lines.filter(|line| !rest.contains(line)).map(|line| (file, line)));
        rest
    }

    /// Whether the file's hunks are shown.
    pub fn is_open(&self, file: usize) -> bool {
        self.states[file] == FileState::Open
    }

    /// The file's hunks with as much context as is open, and a gap between each two.
    pub fn shown(&self, file: usize) -> Vec<SheetLine> {
        let mut lines: Vec<SheetLine> = Vec::new();
        for (line, is_shown) in self.files[file].sheet.lines.iter().zip(self.shown_lines(file)) {
            if is_shown {
                lines.push(line.clone());
            } else if lines.last().is_some_and(|last| last.sign != Sign::Gap) {
                lines.push(SheetLine::GAP);
            }
        }
        lines.pop_if(|last| last.sign == Sign::Gap);
        lines
    }

    /// The header, and each file with its counts by origin.
    pub fn overview(&self, layout: &Layout) -> Vec<(Block, Spot)> {
        let mut blocks = self.header_blocks();
        for (at, file) in self.files.iter().enumerate() {
            let mut add = |lead, text| {
                blocks.push((block(SheetItem::Words { lead, text }), Spot::Listed(at)));
            };
            let (mark, mut title) = (self.mark(layout, at), file.title(layout, Style::PLAIN));
            let (indent, origins) = (mark.width() + 2, self.base.file_origins(layout, file));
            if indent + title.width() + origins.width() <= layout.width {
                title.pad(2);
                title.append(&origins);
                add(mark, title);
            } else {
                add(mark, title);
                add(Row::blank(indent), origins);
            }
        }
        blocks
    }

    fn header_blocks(&self) -> Vec<(Block, Spot)> {
        let spot = |part: &ReportPart| match &part.target {
            Some(LinkTarget::Conversation(link)) => Spot::Margin(Some(link.clone())),
            _ => Spot::Margin(None),
        };
        self.header.iter().map(|part| (part.block.clone(), spot(part))).collect()
    }

    /// The whole page. A review lists its files first, unless a sidebar does.
    pub fn blocks(
        &self,
        layout: &Layout,
        notes: &[PageNote],
        has_sidebar: bool,
    ) -> Vec<(Block, Spot)> {
        let lists_files = self.base != DiffBase::Log && !has_sidebar && self.files.len() > 1;
        let mut blocks = if lists_files { self.overview(layout) } else { self.header_blocks() };
        for at in 0..self.files.len() {
            self.add_file(layout, at, notes, &mut blocks);
        }
        for (at, caveat) in self.footer.iter().enumerate() {
            let lead = Row::styled(&format!("{} ", layout.glyphs.dot), Style::DIM);
            let mut block = block(SheetItem::Words { lead, text: Row::styled(caveat, Style::DIM) });
            block.gap = at == 0 && !blocks.is_empty();
            blocks.push((block, Spot::Margin(None)));
        }
        blocks
    }

    fn add_file(
        &self,
        layout: &Layout,
        file: usize,
        notes: &[PageNote],
        out: &mut Vec<(Block, Spot)>,
    ) {
        let traced = &self.files[file];
        let (sheet, state) = (&traced.sheet, self.states[file]);
        let mut title = if state == FileState::Seen { self.mark(layout, file) } else { Row::new() };
        title.append(&traced.title(layout, Style::BOLD));
        if state == FileState::Closed {
            title.push("  closed", Style::DIM);
        }
        out.push((
            Block { gap: !out.is_empty(), ..block(SheetItem::Heading(title)) },
            Spot::Heading(file),
        ));
        let remark = |sign: &str, style, text| {
            let lead = Row::styled(&format!("{sign} "), style);
            block(SheetItem::Remark { digits: sheet.digits, lead, text })
        };
        let notes: Vec<_> =
            notes.iter().enumerate().filter(|(_, note)| note.file == file).collect();
        let add_notes = |line: Option<usize>, out: &mut Vec<(Block, Spot)>| {
            for (note, PageNote { text, .. }) in notes.iter().filter(|(_, note)| note.line == line)
            {
                let style = layout.style(Role::Prompt).and(Style::BOLD);
                let spot = Spot::Note { file, line: line.unwrap_or(0), note: *note };
                out.push((remark(">", style, Row::styled(text, style)), spot));
            }
        };
        add_notes(None, out);
        if state != FileState::Open {
            return;
        }
        if let Some(origin) = &traced.whole {
            let words = self.base.origin(layout, origin);
            out.push((
                remark(layout.glyphs.bullet, Style::DIM, words),
                Spot::Origin { file, line: 0 },
            ));
        }
        let is_shown = self.shown_lines(file);
        let (mut hunks, mut hunk, mut last_origin) = (traced.hunks.iter().peekable(), None, None);
        let mut line = 0;
        while line < sheet.lines.len() {
            let hidden = is_shown[line..].iter().take_while(|is_shown| !**is_shown).count();
            if hidden > 0 {
                let words = Row::styled(&plural(hidden, "unchanged line"), Style::DIM);
                let spot = Spot::Hidden { file, lines: line..line + hidden };
                out.push((remark(layout.glyphs.gap, Style::DIM, words), spot));
                (line, last_origin) = (line + hidden, None);
                continue;
            }
            if sheet.lines[line].sign == Sign::Gap {
                last_origin = None;
            }
            // Hunks that stand together and have one origin say it once.
            if let Some(next) = hunks.next_if(|hunk| hunk.lines.start == line) {
                let words = self.base.hunk_origin(layout, next);
                if last_origin.as_ref() != Some(&words) || !next.untraced.is_empty() {
                    let block = remark(layout.glyphs.bullet, Style::DIM, words.clone());
                    out.push((block, Spot::Origin { file, line }));
                }
                (hunk, last_origin) = (Some(next), Some(words));
            }
            let is_flagged = hunk.is_some_and(|hunk| hunk.untraced.binary_search(&line).is_ok());
            let code = SheetItem::Code { sheet: Arc::clone(sheet), line, is_flagged };
            out.push((block(code), Spot::Line { file, line }));
            add_notes(Some(line), out);
            line += 1;
        }
    }

    fn shown_lines(&self, file: usize) -> Vec<bool> {
        let TracedFile { sheet, hunks, .. } = &self.files[file];
        let mut is_shown: Vec<bool> =
            sheet.lines.iter().map(|line| line.sign == Sign::Gap).collect();
        for hunk in hunks {
            let end = sheet.lines.len().min(hunk.lines.end + CONTEXT);
            is_shown[hunk.lines.start.saturating_sub(CONTEXT)..end].fill(true);
        }
        self.opened.range((file, 0)..(file + 1, 0)).for_each(|(_, line)| is_shown[*line] = true);
        // A gap of one line would take the same room as the line.
        for run in is_shown.chunk_by_mut(|a, b| a == b).filter(|run| run.len() == 1) {
            run.fill(true);
        }
        is_shown
    }

    /// Two cells that say whether a file was seen, or else has a change of unknown origin.
    fn mark(&self, layout: &Layout, file: usize) -> Row {
        if self.states[file] == FileState::Seen {
            Row::styled(&format!("{} ", layout.glyphs.succeeded), layout.style(Role::Success))
        } else if self.files[file].has_unknown_change() {
            Row::styled("? ", layout.style(Role::Attention))
        } else {
            Row::blank(2)
        }
    }

    /// A file's row in a sidebar of the layout's width.
    pub fn sidebar_row(&self, layout: &Layout, file: usize) -> Row {
        let subject = Row::styled(&escape::spell_out(&self.files[file].path), Style::PLAIN);
        let lead = self.mark(layout, file);
        let line = SummaryLine { lead, subject, keeps_end: true, ..SummaryLine::default() };
        line.rows(layout).into_iter().next().unwrap_or_default()
    }
}

fn block(item: SheetItem) -> Block {
    ReportPart::new(SummaryItem::Sheet(item), None).block
}

impl Report {
    /// The title, what needs attention, the checks, and what the files are compared with.
    fn review_header(
        &self,
        layout: &Layout,
        files: &[TracedFile],
        against: &str,
    ) -> Vec<ReportPart> {
        let mut parts = self.title_parts(layout);
        let mut set_off = |mut more: Vec<ReportPart>| {
            more.iter_mut().take(1).for_each(|first| first.block.gap = !parts.is_empty());
            parts.extend(more);
        };
        for section in [self.attention_section(layout), self.checks_section(layout)] {
            if section.entries.len() + section.footers.len() > 0 {
                let lines = [(section.heading, None)]
                    .into_iter()
                    .chain(section.entries)
                    .chain(section.footers);
                set_off(lines.map(|(line, target)| ReportPart::line(line, target)).collect());
            }
        }
        let mut total = match files.len() {
            0 => heading("No file differs"),
            count => heading(&format!("{} changed", plural(count, "file"))),
        };
        let sum = files.iter().map(|file| file.counts).reduce(LineCounts::plus);
        total.notes.extend(sum.map(|sum| diff::counts(layout, sum)));
        let remarks = [against].into_iter().chain(self.gaps().map(|gap| &*gap.text)).map(|words| {
            let item = SheetItem::Words { lead: Row::new(), text: Row::styled(words, Style::DIM) };
            ReportPart::new(SummaryItem::Sheet(item), None)
        });
        set_off([ReportPart::line(total, None)].into_iter().chain(remarks).collect());
        parts
    }
}
