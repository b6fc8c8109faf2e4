//! Where the work and the quota went: what each turn and each subagent took.

use foldhash::HashMap;

use super::report::{Link, Report, Stint};
use crate::{Call, Category, Usage, model::usage::Spent};

#[derive(Clone, Debug, Default)]
pub(super) struct TurnLedger {
    turns: Vec<Stint>,
    /// The edits that there had been when the last turn began.
    edits_before_turn: usize,
    /// The tokens of each of the main agent's subagents that has not ended, by its call's id.
    subagent_usage: HashMap<String, Usage>,
    /// Which subagent made each call that failed: the index of its turn, and its own there.
    makers: HashMap<(usize, String), (usize, usize)>,
}

impl TurnLedger {
    /// The row of this turn, which is the last or a new one. `edits` counts the edits so far.
    pub fn turn(&mut self, number: usize, block: usize, edits: usize) -> &mut Stint {
        if self.turns.last().is_none_or(|last| last.turn != number) {
            self.edits_before_turn = edits;
            let link = Link { block, call: String::new() };
            self.turns.push(Stint { turn: number, link, ..Stint::default() });
        }
        let last = self.turns.len() - 1;
        &mut self.turns[last]
    }

    /// `count` gives the number of files that changed since there had been so many edits.
    pub fn count_files(&mut self, count: impl Fn(usize) -> usize) {
        if let Some(last) = self.turns.last_mut() {
            last.files_changed = count(self.edits_before_turn);
        }
    }

    pub fn add_usage(&mut self, subagent: &str, usage: Usage) {
        self.subagent_usage.entry(subagent.to_owned()).or_default().add(usage);
    }

    /// Takes in a call of the main agent, with the number of files that it and its calls changed.
    pub fn add_call(&mut self, call: &Call, block: usize, files_changed: usize) {
        let (Some(turn), Category::Agent) = (self.turns.len().checked_sub(1), call.kind()) else {
            return;
        };
        // One that ends in the background keeps the row that it got when it began.
        let is_its = |row: &Stint| row.link.call == call.id && call.view().is_continuation();
        let earlier = (0..=turn)
            .rev()
            .find_map(|turn| Some((turn, self.turns[turn].subagents.iter().rposition(is_its)?)));
        let (turn, at) = earlier.unwrap_or_else(|| {
            let Stint { turn: number, subagents, .. } = &mut self.turns[turn];
            let prompt = call.request.subject.clone().or(call.request.name.clone());
            subagents.push(Stint {
                turn: *number,
                prompt,
                link: Link { block, call: call.id.clone() },
                ..Stint::default()
            });
            (turn, subagents.len() - 1)
        });
        let row = &mut self.turns[turn].subagents[at];
        let usage = self.subagent_usage.remove(&call.id).unwrap_or_default();
        row.spent.add(Spent { usage, ..Spent::default() });
        row.spent.duration = call.view().duration().or(row.spent.duration);
        row.files_changed += files_changed;
        self.note_maker(call, block, (turn, at));
    }

    fn note_maker(&mut self, call: &Call, block: usize, maker: (usize, usize)) {
        if call.state() != crate::Status::Succeeded {
            self.makers.insert((block, call.id.clone()), maker);
        }
        call.children().for_each(|child| self.note_maker(child, block, maker));
    }

    /// Gives each row what still needs attention at the end of the report.
    pub fn finish(mut self, report: &Report) -> Vec<Stint> {
        self.turns.retain(|row| row.turn <= report.turns.max(1));
        for (index, attention) in report.attention.iter().enumerate() {
            let block = attention.link.as_ref().map_or(usize::MAX, |link| link.block);
            let maker = attention
                .link
                .as_ref()
                .and_then(|link| self.makers.get(&(block, link.call.clone())));
            let turn = maker
                .map(|(turn, _)| *turn)
                .or(self.turns.iter().rposition(|row| row.link.block <= block));
            let Some(row) = turn.and_then(|turn| self.turns.get_mut(turn)) else { continue };
            row.attention.push(index);
            maker.into_iter().for_each(|(_, at)| row.subagents[*at].attention.push(index));
        }
        self.turns
    }
}
