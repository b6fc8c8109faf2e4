//! What a turn or a subagent has done: R2 over all its calls, and how many of them went wrong.
//!
//! Unlike a summary row, which stands for calls that went well, a recap has to leave out the files
//! that a call only tried to read or change.

use foldhash::{HashMap, HashSet};

use crate::{
    Call, Category, Status,
    model::{call::Timing, counts::Recap},
    recent::hash,
    rules::summary::{Phrases, Tense},
};

impl Recap {
    /// Such as `Ran 3 commands · 2 failed, 1 stopped`, where `dot` is the `·`.
    pub fn phrase(self, phrases: &Phrases, tense: Tense, dot: &str) -> String {
        self.phrases(phrases, tense).join(&format!(" {dot} "))
    }

    /// The count and the troubles, as far as there are any.
    pub fn phrases(self, phrases: &Phrases, tense: Tense) -> Vec<String> {
        let troubles = [(self.failed, "failed"), (self.stopped, "stopped")];
        let troubles = troubles.into_iter().filter(|part| part.0 > 0).enumerate();
        let troubles = troubles.map(|(at, (count, word))| match (at, count) {
            (0, 1) if self.counts.is_empty() => format!("1 call {word}"),
            (0, _) if self.counts.is_empty() => format!("{count} calls {word}"),
            _ => format!("{count} {word}"),
        });
        let phrases = [self.counts.phrase(phrases, tense), troubles.collect::<Vec<_>>().join(", ")];
        phrases.into_iter().filter(|phrase| !phrase.is_empty()).collect()
    }
}

/// Gathers a [`Recap`] call by call. Calls and targets are known by their hashes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// All but the targets.
    recap: Recap,
    targets: HashMap<u64, CountedTarget>,
    /// The calls that were counted as successes, and then turned out to have failed.
    failed_later: HashSet<u64>,
    has_calls: bool,
}

#[derive(Clone, Copy, Debug)]
struct CountedTarget {
    category: Category,
    /// The call whose success the count depends on, if there is exactly one.
    depends_on: Option<u64>,
}

impl Tally {
    /// Counts a call, but not those that it made. One that is drawn twice, as started and then with
    /// its result, is to be added both times. In the present tense, unfinished files count too.
    pub fn add(&mut self, call: &Call, tense: Tense) {
        let (category, status) = (call.kind(), call.state());
        let is_new = call.context.timing != Timing::Late;
        self.has_calls |= is_new;
        self.recap.failed += usize::from(status == Status::Failed);
        self.recap.stopped += usize::from(status.is_stopped());
        self.add_side_effects(call);

        let is_on_files = category == Category::Read || category.edits();
        let counts = match tense {
            _ if !is_on_files => is_new,
            Tense::Past => status == Status::Succeeded,
            Tense::Present => status == Status::Succeeded || status.is_open(),
        };
        if !counts {
            return;
        }
        let depends_on = is_on_files.then(|| hash((&call.id, call.response)));
        let target = CountedTarget { category, depends_on };
        if category.counts_targets() && !call.request.targets.is_empty() {
            call.request.targets.iter().for_each(|name| self.add_target(name, target));
        } else if is_on_files && !call.outcome.diffs.is_empty() {
            call.outcome.diffs.iter().for_each(|diff| self.add_target(&diff.path, target));
        } else {
            self.recap.counts.add_one(category);
        }
    }

    /// Counts the files that a call changed without being an edit, as a command can.
    pub fn add_side_effects(&mut self, call: &Call) {
        if call.kind().edits() {
            return;
        }
        for diff in &*call.changes() {
            let category = if diff.is_created() { Category::Write } else { Category::Edit };
            self.add_target(&diff.path, CountedTarget { category, depends_on: None });
        }
    }

    /// Takes back the success of a call that was added before.
    pub fn add_late_failure(&mut self, id: &str, response: Option<u64>) {
        self.recap.failed += 1;
        self.failed_later.insert(hash((id, response)));
    }

    /// Adds all that a subagent did.
    pub fn merge(&mut self, other: &Self) {
        self.has_calls |= other.has_calls;
        self.recap.counts.add(other.recap.counts);
        self.recap.failed += other.recap.failed;
        self.recap.stopped += other.recap.stopped;
        for (key, category) in other.counted_targets() {
            self.targets.insert(key, CountedTarget { category, depends_on: None });
        }
    }

    /// `None` if no call was made, even if one of an earlier turn has ended.
    pub fn recap(&self) -> Option<Recap> {
        let mut recap = self.recap;
        self.counted_targets().for_each(|(_, category)| recap.counts.add_one(category));
        let is_empty = recap.counts.is_empty() && recap.failed + recap.stopped == 0;
        (self.has_calls && !is_empty).then_some(recap)
    }

    fn add_target(&mut self, name: &str, target: CountedTarget) {
        let entry = self.targets.entry(hash((target.category, name)));
        entry.and_modify(|known| known.depends_on = None).or_insert(target);
    }

    fn counted_targets(&self) -> impl Iterator<Item = (u64, Category)> {
        let failed = |call| self.failed_later.contains(&call);
        let counted =
            self.targets.iter().filter(move |(_, target)| !target.depends_on.is_some_and(failed));
        counted.map(|(key, target)| (*key, target.category))
    }
}
