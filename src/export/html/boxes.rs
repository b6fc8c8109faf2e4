//! A box for each file and each turn. It collapses, and its header stays in view.
//!
//! The id is that of a box's contents, since a browser then opens the box for a link to it.

use std::io::{self, Write};

use maud::{Markup, html};
use toolfold_core::{
    BlockKind,
    internal::{
        ChangeKind, Report,
        export::{Anchor, FileOutline, Node},
    },
};

use super::{contents::TurnEntry, nodes::HtmlPage, styled::Styled};
use crate::export::pass_on;

/// A longer file is closed at first, and so are all after so many lines.
const MOST_OPEN_LINES_OF_FILE: usize = 300;
const MOST_OPEN_LINES: usize = 1000;
/// The turns of a longer conversation are closed at first.
const MOST_OPEN_BLOCKS: usize = 60;

impl HtmlPage<'_> {
    pub fn files(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        let files: Vec<_> = report.net_files().collect();
        let ids: Vec<_> = files.iter().map(|(at, _)| self.ids.get(Anchor::File(*at))).collect();
        let mut room = MOST_OPEN_LINES;
        for (position, (at, file)) in files.into_iter().enumerate() {
            let FileOutline { heading, nodes, last_edit } = self.outliner.file(report, at);
            let lines = nodes.iter().map(|node| match node {
                Node::Listing(listing) => listing.lines().len(),
                _ => 1,
            });
            let lines: usize = lines.sum();
            let is_open =
                file.kind != ChangeKind::Deleted && lines <= room.min(MOST_OPEN_LINES_OF_FILE);
            room -= if is_open { lines } else { 0 };
            let (folder, name) =
                heading.subject.split_at(heading.subject.rfind('/').map_or(0, |slash| slash + 1));
            let title = html! {
                h3 { span.d { (folder) } (name) }
                " "
                span.notes { (Styled::new(&heading.joined_notes())) }
            };
            self.open_box("file", is_open, title, &ids, position);
            if let Some(anchor) = last_edit {
                let id = self.ids.get(anchor);
                self.add(html! { p.back { a href={ "#" (id) } { "The last edit of " (name) } } });
            }
            self.nodes(&nodes);
            self.text += "</div></details>\n";
            pass_on(&mut self.text, out)?;
        }
        Ok(())
    }

    pub fn turns(&mut self, turns: &[TurnEntry], out: &mut dyn Write) -> io::Result<()> {
        let ids: Vec<_> = turns.iter().map(|turn| turn.id.clone()).collect();
        let is_open = turns.iter().map(|turn| turn.blocks.len()).sum::<usize>() <= MOST_OPEN_BLOCKS;
        for (position, turn) in turns.iter().enumerate() {
            let recap = turn.blocks.iter().rfind(|kept| kept.block.kind() == BlockKind::Recap);
            let recap = recap.map(|kept| self.outliner.block(kept)).unwrap_or_default();
            let title = html! {
                h3 { (turn.title) }
                @if let Some(prompt) = &turn.prompt { " " span.asked { (prompt) } }
                @if let [Node::Recap(rows)] = &recap[..] {
                    " "
                    span.notes { @for row in rows { (Styled::new(row)) " " } }
                }
            };
            self.open_box("turn", is_open, title, &ids, position);
            for kept in turn.blocks {
                let nodes = self.outliner.block(kept);
                self.part(kept.index, &nodes);
                pass_on(&mut self.text, out)?;
            }
            self.text += "</div></details>\n";
        }
        Ok(())
    }

    /// Begins the box at `position` among those with `ids`. The style sheet draws its links' signs.
    fn open_box(
        &mut self,
        kind: &str,
        is_open: bool,
        title: Markup,
        ids: &[String],
        position: usize,
    ) {
        let links = [
            ("previous", "Previous", position.checked_sub(1)),
            ("next", "Next", Some(position + 1)),
            ("here", "Link to this", Some(position)),
        ];
        self.text.extend(["<details class=\"", kind, if is_open { "\" open>" } else { "\">" }]);
        self.add(html! {
            summary {
                div.title { (title) }
                @for (class, words, to) in links {
                    @match to.and_then(|to| ids.get(to)) {
                        Some(id) => a class={ "step " (class) } href={ "#" (id) } title={ (words) " " (kind) } {},
                        None => span.step {},
                    }
                }
            }
        });
        self.text.extend(["<div id=\"", &ids[position], "\">"]);
    }
}
