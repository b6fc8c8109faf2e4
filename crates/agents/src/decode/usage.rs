//! Times, tokens and names, in the ways that several agents have of giving them.

use std::time::{Duration, SystemTime};

use toolfold_core::{Event, Usage};

use crate::json::Json;

pub fn time(stamp: Json) -> Option<Event> {
    moment(stamp).map(Event::Time)
}

/// From an ISO 8601 text, or from milliseconds since 1970.
pub fn moment(stamp: Json) -> Option<SystemTime> {
    match stamp.string() {
        Some(text) => SystemTime::UNIX_EPOCH
            .checked_add(text.parse::<jiff::Timestamp>().ok()?.as_duration().try_into().ok()?),
        None => SystemTime::UNIX_EPOCH.checked_add(milliseconds(stamp)?),
    }
}

pub fn milliseconds(count: Json) -> Option<Duration> {
    Duration::try_from_secs_f64(count.raw().parse::<f64>().ok()? / 1e3).ok()
}

pub fn dollars(amount: Json) -> Option<f64> {
    amount.raw().parse().ok()
}

/// The sum of those that are counts.
pub fn sum<'a>(counts: impl IntoIterator<Item = Json<'a>>) -> u64 {
    let counts = counts.into_iter().filter_map(|count| u64::try_from(count.int()?).ok());
    counts.fold(0, u64::saturating_add)
}

/// Where reasoning may or may not be part of the output, the total tells.
pub fn of_total(input: Json, output: Json, total: Json) -> Usage {
    let input = sum([input]);
    Usage::new(input, sum([output]).max(sum([total]).saturating_sub(input)))
}

pub fn add(a: Usage, b: Usage) -> Usage {
    Usage::new(a.input().saturating_add(b.input()), a.output().saturating_add(b.output()))
}

/// `None` for no tokens at all.
pub fn event(usage: Usage) -> Option<Event> {
    (usage != Usage::default()).then_some(Event::Usage(usage))
}

/// A count that the agent gives again and again as it grows.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunningTotal(Option<Usage>);

impl RunningTotal {
    /// What has been added since the last time. `None` if the count begins here, or begins again.
    pub fn step(&mut self, total: Usage) -> Option<Usage> {
        if total == Usage::default() {
            return Some(total);
        }
        let last = self.0.replace(total)?;
        let input = total.input().checked_sub(last.input())?;
        Some(Usage::new(input, total.output().checked_sub(last.output())?))
    }
}

/// A name that stands in every record, and is worth an event only when it changes.
#[derive(Clone, Debug, Default)]
pub struct Latest(String);

impl Latest {
    pub fn change(&mut self, name: Json) -> Option<String> {
        let name = name.string().filter(|name| *name != self.0)?;
        self.0 = name.into_owned();
        Some(self.0.clone())
    }
}
