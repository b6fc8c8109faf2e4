//! The nodes of a group and of its calls.

use std::{mem, slice, sync::Arc};

use super::{Anchor, Heading, Listing, Node, Outliner, listing, reads};
use crate::{
    Block, Call, CallView, Category, Diff, Row, Style,
    model::{
        block::Content,
        call::CallReply,
        diff::{DiffLines, LineCounts},
    },
    render::{self, diff, group, heading, marker, piece::PieceKind},
    rules::{budget, cause::Certainty, fold},
    text::{escape, mask::Mask},
};

/// How many of a subagent's latest actions are in view, and how many lines of a long answer.
const LATEST_ACTIONS: usize = 8;
const ANSWER_LINES: usize = 12;
/// A longer command gets a listing of its own, of which so many rows are in view.
const MOST_SUBJECT_BYTES: usize = 400;
const SCRIPT_ROWS: usize = 16;
/// The cells for the count of folded calls and their targets, beyond those of the longest target.
const COUNT_WIDTH: usize = 160;

/// The calls of a block that get a heading, in the order of those.
pub(super) fn with_headings(block: &Block) -> Vec<&Call> {
    fn add<'a>(call: &'a Call, calls: &mut Vec<&'a Call>) {
        calls.push(call);
        fold::actions(call).for_each(|action| add(action, calls));
    }
    let (Content::Group(all), mut calls) = (&block.content, Vec::new()) else { return Vec::new() };
    let mut single = fold::arrange(all).single.into_iter().peekable();
    let is_single = |call: &&Arc<Call>| single.next_if(|next| Arc::ptr_eq(next, call)).is_some();
    all.iter().filter(is_single).for_each(|call| add(call, &mut calls));
    calls
}

/// The agent's ids of those calls.
pub fn call_ids(block: &Block) -> impl Iterator<Item = &str> {
    with_headings(block).into_iter().map(|call| call.id.as_str())
}

/// The diffs that a call is drawn with. Each has its counts and its masked hunks, if it has lines.
pub fn masked_diffs<'a>(
    CallView(call): CallView<'a>,
    mask: &mut dyn Mask,
) -> Vec<(&'a Diff, Option<(LineCounts, String)>)> {
    let mut hunks = |lines: &DiffLines| {
        (lines.counts(), lines.masked(mask).hunks().map(|hunk| format!("{hunk:#}")).collect())
    };
    let with_hunks = |diff: &'a Diff| {
        let lines = diff.lines();
        (diff, (!lines.lines.is_empty()).then(|| hunks(&lines)))
    };
    fold::shown_diffs(call).iter().map(with_hunks).collect()
}

impl Outliner<'_> {
    pub(super) fn group(&mut self, calls: &[Arc<Call>]) -> Vec<Node> {
        let fold::Arrangement { folded, badge, single } = fold::arrange(calls);
        // No target is cut short, which could leave half of a secret.
        let longest = folded.iter().flat_map(|call| &call.request.targets).map(String::len).max();
        let layout = self.endless.clone().width(COUNT_WIDTH + longest.unwrap_or(0));
        let mut nodes = Vec::new();
        for mut piece in group::top(&layout, calls, folded, badge) {
            if let PieceKind::Thought(text) = &piece.part {
                nodes.push(self.thought(text));
            } else {
                crate::text::mask::rows(self.mask, &mut piece.rows);
                nodes.push(Node::Remark(piece.rows));
            }
        }
        nodes.extend(single.iter().map(|call| self.call(call)));
        self.share_rows(&mut nodes);
        nodes
    }

    /// R10, for the results that are in view.
    fn share_rows(&self, nodes: &mut [Node]) {
        fn gather<'a>(nodes: &'a mut [Node], results: &mut Vec<&'a mut Listing>) -> usize {
            let rows = nodes.iter_mut().map(|node| match node {
                Node::Call(_, inner) => 1 + gather(inner, results),
                Node::Listing(listing) => {
                    results.push(listing);
                    0
                }
                _ => 1,
            });
            rows.sum()
        }
        let mut results = Vec::new();
        let rows = self.layout.max_rows.saturating_sub(gather(nodes, &mut results));
        let needs: Vec<_> = results.iter().map(|result| result.need(&self.layout)).collect();
        for (result, share) in results.into_iter().zip(budget::serve(&needs, rows)) {
            result.fit(&self.layout, share);
        }
    }

    fn call(&mut self, call: &Call) -> Node {
        let anchor = Some(Anchor::Call(self.block, self.calls));
        self.calls += 1;
        let diffs = fold::shown_diffs(call);
        let files: Vec<_> = diffs.iter().map(|diff| self.diff_lines(call, diff)).collect();
        let mut notes = render::call::result_notes(&self.layout, call, &files);
        let shows_reply = !fold::hides_result(call) && !fold::diffs_replace_result(call);
        let mut output = Vec::new();
        if let (true, Some(body)) = (shows_reply, call.output_body()) {
            let (rows, note) =
                reads::shared_rows(&self.layout, call, listing::output_rows(&body.text()));
            output = rows;
            notes.extend(note);
        }
        let mut heading = Heading { anchor, ..self.heading(call, notes) };

        let mut inner = Vec::new();
        if heading.subject.contains('\n') || heading.subject.len() > MOST_SUBJECT_BYTES {
            let subject = mem::take(&mut heading.subject);
            let rows = subject.lines().map(|line| Row::styled(line, Style::PLAIN));
            let mut script = Listing::of_rows(rows.collect());
            script.fit(&self.layout, SCRIPT_ROWS);
            inner.push(Node::Script(script));
        }
        inner.extend(self.actions(call));
        if shows_reply {
            inner.extend(self.reply(call, output));
        }
        for (file, lines) in diffs.iter().zip(files) {
            if render::call::names_each_file(call) {
                let subject = self.spelled_out(&diff::title(&self.layout, file));
                let notes =
                    diff::notes(&self.layout, slice::from_ref(file), slice::from_ref(&lines));
                inner.push(Node::File(Heading { subject, notes, ..Heading::default() }));
            }
            if !lines.lines.is_empty() {
                let layout = self.layout_for_code(lines.lines.len());
                inner.push(Node::Listing(Listing::of_diff(&layout, &lines, &file.path)));
            }
        }
        Node::Call(heading, inner)
    }

    pub(super) fn heading(&mut self, call: &Call, result_notes: Vec<Row>) -> Heading {
        // The notes cut a long reason.
        let mask = |reason: &String| self.mask.apply(&escape::strip(reason)).into_owned();
        let reason = call
            .outcome
            .reason
            .as_ref()
            .map(mask)
            .filter(|text| call.outcome.reason.as_ref() != Some(text));
        let masked = reason.map(|reason| call.clone().reason(reason));
        let call = masked.as_ref().unwrap_or(call);
        Heading {
            lead: self.masked(heading::lead(&self.layout, call)),
            subject: self.spelled_out(&heading::subject(&self.layout, call)),
            notes: heading::notes(&self.layout, call, result_notes)
                .into_iter()
                .map(|note| self.masked(note))
                .collect(),
            anchor: None,
        }
    }

    fn spelled_out(&mut self, text: &str) -> String {
        self.mask.apply(text).lines().map(escape::spell_out).collect::<Vec<_>>().join("\n")
    }

    fn diff_lines(&mut self, call: &Call, diff: &Diff) -> Arc<DiffLines> {
        let all = diff.lines();
        let near = all.near_changes();
        // A write whose old text is not known has all of its lines as unchanged ones.
        let is_all_written = near.lines.is_empty() && call.kind() == Category::Write;
        Arc::new(if is_all_written { all.masked(self.mask) } else { near.masked(self.mask) })
    }

    /// Failures are always in view, and of the other actions the latest.
    fn actions(&mut self, call: &Call) -> Vec<Node> {
        let all: Vec<&Call> = fold::actions(call).collect();
        let earlier = if all.len() > LATEST_ACTIONS + 1 { all.len() - LATEST_ACTIONS } else { 0 };
        let mut nodes = Vec::new();
        for run in all[..earlier].chunk_by(|a, b| !fold::is_urgent(a) && !fold::is_urgent(b)) {
            let mut inner: Vec<Node> = run.iter().map(|action| self.call(action)).collect();
            if run.len() == 1 {
                nodes.append(&mut inner);
            } else {
                inner.chunks_mut(1).for_each(|action| self.share_rows(action));
                let words = render::call::left_out_calls(&self.endless, run, 0);
                let words = words.first().map(Row::text).unwrap_or_default();
                nodes.push(Node::More(self.mask.apply(words).into_owned(), inner));
            }
        }
        nodes.extend(all[earlier..].iter().map(|action| self.call(action)));
        nodes
    }

    /// `output` is what may be shared of a plain result.
    fn reply(&mut self, call: &Call, mut output: Vec<Row>) -> Vec<Node> {
        match &call.outcome.reply {
            Some(CallReply::Output(_) | CallReply::More(_)) => {
                crate::text::mask::rows(self.mask, &mut output);
                let mut listing = Listing::of_rows(output);
                listing.failure = Certainty::of(call);
                Vec::from_iter((!listing.lines().is_empty()).then_some(Node::Listing(listing)))
            }
            Some(CallReply::Answer(body)) => self.answer(&body.text()),
            Some(CallReply::Image(description)) => {
                let row = render::call::image(&self.endless, description, 0);
                vec![Node::Remark(vec![self.masked(row)])]
            }
            Some(CallReply::Plan(steps)) if fold::shows_changes(call) => {
                vec![self.checklist(steps)]
            }
            Some(CallReply::Plan(_)) => Vec::new(),
            None => match &call.conversation {
                Some(subagent) => self.answer(&subagent.closing_prose()),
                None => Vec::new(),
            },
        }
    }

    fn answer(&mut self, text: &str) -> Vec<Node> {
        if text.trim().is_empty() {
            return Vec::new();
        }
        let is_long = text.lines().count() > self.layout.max_rows.min(3 * ANSWER_LINES);
        let (first, rest) = self.split_prose(text, if is_long { ANSWER_LINES } else { usize::MAX });
        let words = marker::hidden(&self.layout, 0, rest.lines().count(), 0).text().to_owned();
        let more = (!rest.is_empty()).then(|| Node::More(words, vec![Node::Prose(rest)]));
        [first].into_iter().chain(more).collect()
    }
}
