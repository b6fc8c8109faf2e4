//! Adds up the time, tokens and cost of a turn.

use std::{
    mem,
    time::{Duration, SystemTime},
};

use crate::{Usage, model::usage::Spent};

#[derive(Clone, Debug, Default)]
pub(crate) struct Meter {
    /// The latest time stamp.
    pub now: Option<SystemTime>,
    /// The same in a subagent, whose log may be read long after it was written.
    pub subagent_now: Option<SystemTime>,
    turn: TurnMeter,
    cost: StatedCost,
    /// The turns that have ended since this was last taken.
    pub ended: Spent,
}

#[derive(Clone, Debug, Default)]
struct TurnMeter {
    /// When the first and the last thing happened.
    span: Option<(SystemTime, SystemTime)>,
    stated_duration: Option<Duration>,
    usage: Usage,
    has_cost: bool,
}

#[derive(Clone, Debug, Default)]
struct StatedCost {
    /// The agent's last figure, and the sum of those that it has since started afresh from.
    stated: f64,
    carried: f64,
    /// The total when the turn began.
    before_turn: f64,
    /// Whether no figure covers all of the earlier turns yet.
    has_backlog: bool,
    /// Whether the model has answered since the last figure.
    is_behind: bool,
}

impl Meter {
    /// Something happened in the turn. A time stamp alone may already be that of the next one.
    pub fn touch(&mut self) {
        if let Some(now) = self.now {
            let (first, last) = self.turn.span.unwrap_or((now, now));
            self.turn.span = Some((first, last.max(now)));
        }
    }

    /// The model has answered, which no figure so far has paid for.
    pub fn outdate_cost(&mut self) {
        self.cost.is_behind = true;
    }

    pub fn set_duration(&mut self, duration: Duration) {
        self.turn.stated_duration = Some(duration);
    }

    pub fn add_usage(&mut self, usage: Usage) {
        self.turn.usage.add(usage);
    }

    /// Agents state a cost of zero for a model whose prices they do not know.
    pub fn set_cost(&mut self, total: f64) {
        if total > 0.0 && total.is_finite() {
            if total < self.cost.stated {
                self.cost.carried += self.cost.stated;
            }
            (self.cost.stated, self.cost.is_behind, self.turn.has_cost) = (total, false, true);
        }
    }

    /// The cost of the whole conversation, as far as the agent has stated it.
    pub fn total_cost(&self) -> Option<f64> {
        Some(self.cost.carried + self.cost.stated).filter(|cost| *cost > 0.0 && cost.is_finite())
    }

    /// Whether the model has answered after the agent last stated the cost.
    pub fn is_cost_behind(&self) -> bool {
        self.cost.is_behind
    }

    pub fn end_turn(&mut self) -> Spent {
        let (turn, total) = (mem::take(&mut self.turn), self.total_cost().unwrap_or(0.0));
        let measured = turn.span.and_then(|(first, last)| last.duration_since(first).ok());
        let cost = total - mem::replace(&mut self.cost.before_turn, total);
        let spent = Spent {
            duration: turn.stated_duration.or(measured).filter(|time| !time.is_zero()),
            usage: turn.usage,
            cost: Some(cost).filter(|cost| turn.has_cost && !self.cost.has_backlog && *cost > 0.0),
        };
        self.cost.has_backlog = self.cost.is_behind;
        self.ended.add(spent);
        spent
    }
}
