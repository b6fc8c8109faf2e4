//! Edits that may have happened, and that the log does not hold.

use foldhash::HashMap;

use crate::{
    Call, Category, Status,
    digest::report::{Link, Unseen, UnseenKind},
    model::call::{SubagentWork, Timing},
};

#[derive(Clone, Debug, Default)]
pub(super) struct Gaps {
    skipped_records: usize,
    /// Edits whose result or whose file is not in the log, by the id of their call.
    open_edits: HashMap<String, Link>,
    /// Subagents whose work is not in the log, or not yet, by the id of their call.
    subagents: HashMap<String, AbsentWork>,
}

#[derive(Clone, Debug)]
struct AbsentWork {
    link: Link,
    /// How many edits are missing, if the parent's log tells.
    edits: Option<usize>,
    /// Their added and removed lines, likewise.
    lines: Option<[usize; 2]>,
}

impl Gaps {
    pub fn skip_record(&mut self) {
        self.skipped_records += 1;
    }

    pub fn add(&mut self, call: &Call, block: usize) {
        let link = || Link { block, call: call.id.clone() };
        if call.kind().edits() {
            let is_open = match call.state() {
                Status::Succeeded => call.changes().is_empty(),
                status => matches!(status, Status::Unfinished | Status::Unknown),
            };
            if is_open {
                self.open_edits.insert(call.id.clone(), link());
            } else if call.context.timing == Timing::Late {
                self.open_edits.remove(&call.id);
            }
        } else if call.kind() == Category::Agent {
            self.add_subagent(call, link());
        }
    }

    /// One in the background has two blocks, and its work comes with the second.
    fn add_subagent(&mut self, call: &Call, link: Link) {
        // Other calls of this category only wait for a subagent, or talk to it.
        let starts = matches!(call.request.name.as_deref(), Some("Agent" | "Workflow"))
            && call.context.timing != Timing::Late;
        let uncounted = |link| Some(AbsentWork { link, edits: None, lines: None });
        let absent = match call.file.subagent_work {
            _ if call.state() == Status::Rejected => None,
            Some(SubagentWork::ShownEarlier | SubagentWork::OnlyReads) => None,
            Some(SubagentWork::Counted { edits, lines }) => {
                let shown = edit_calls(call);
                let lines = (shown == 0).then_some(lines);
                (edits > shown).then(|| AbsentWork { link, edits: Some(edits - shown), lines })
            }
            Some(SubagentWork::PartlyShown) => uncounted(link),
            None if call.conversation.is_some() => None,
            None if starts => uncounted(link),
            None => return,
        };
        match absent {
            Some(absent) => drop(self.subagents.insert(call.id.clone(), absent)),
            None => drop(self.subagents.remove(&call.id)),
        }
    }

    /// At most one phrase for each sort of gap.
    pub fn finish(self) -> Vec<Unseen> {
        let (counted, uncounted): (Vec<_>, Vec<_>) =
            self.subagents.values().partition(|work| work.edits.is_some());
        let subagents = |absent: &[&AbsentWork], deed: &str| {
            let link = first(absent.iter().map(|work| &work.link))?;
            let who = several(absent.len(), "A subagent", "subagents");
            let text = format!("{who} {deed} that this log lacks");
            Some(Unseen { kind: UnseenKind::Subagent, text, link: Some(link) })
        };
        let skipped = |text, link| Unseen { kind: UnseenKind::Skipped, text, link };
        // A skipped record explains an edit without its other half.
        let records = if self.skipped_records > 0 {
            let what = several(self.skipped_records, "A record was", "records were");
            Some(skipped(format!("{what} skipped or damaged, and may have held edits"), None))
        } else {
            first(self.open_edits.values()).map(|link| {
                let what = several(self.open_edits.len(), "an edit", "edits");
                skipped(format!("The log does not say what came of {what}"), Some(link))
            })
        };
        let made = subagents(&counted, &format!("made {}", total(&counted)));
        [made, subagents(&uncounted, "may have made edits"), records]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// The edits that a subagent tried, at any depth.
fn edit_calls(call: &Call) -> usize {
    call.children().map(|child| usize::from(child.kind().edits()) + edit_calls(child)).sum()
}

/// Such as `9 edits (+400 -30)`.
fn total(absent: &[&AbsentWork]) -> String {
    let edits = absent.iter().filter_map(|work| work.edits).fold(0, usize::saturating_add);
    let edits = several(edits, "1 edit", "edits");
    let lines = absent.iter().try_fold([0usize; 2], |[added, removed], work| {
        work.lines.map(|lines| [added.saturating_add(lines[0]), removed.saturating_add(lines[1])])
    });
    match lines {
        None | Some([0, 0]) => edits,
        Some([added, removed]) => format!("{edits} (+{added} -{removed})"),
    }
}

fn first<'a>(links: impl Iterator<Item = &'a Link>) -> Option<Link> {
    links.min_by_key(|link| (link.block, &link.call)).cloned()
}

fn several(count: usize, one: &str, many: &str) -> String {
    if count == 1 { one.to_owned() } else { format!("{count} {many}") }
}
