//! Tokens, time and cost, as the agent counts them.

use std::time::Duration;

use crate::text::elapsed;

/// Tokens that a model took in and gave out.
///
/// ```
/// use toolfold_core::{Call, Event, Layout, Status, Transcript, Usage};
///
/// let mut transcript = Transcript::new();
/// transcript.apply(Call::new("1").name("Shell").status(Status::Succeeded));
/// transcript.apply(Event::Usage(Usage::new(12_300, 450)));
/// transcript.finish();
///
/// let recap = Layout::new(80).block(&transcript.take_settled()[1]);
/// assert_eq!(recap[1].text(), "Ran 1 command · 12k tokens in, 450 out");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Usage {
    input: u64,
    output: u64,
    /// For how many responses the output is counted only in part.
    provisional: i32,
}

/// `usage`, which adds this many responses whose output is counted only in part. A negative number
/// completes earlier ones.
pub fn provisional(usage: Usage, responses: i32) -> Usage {
    Usage { provisional: responses, ..usage }
}

impl Usage {
    /// The input includes what came from a cache, and the output includes reasoning. Zero stands
    /// for a count that is not known.
    pub fn new(input: u64, output: u64) -> Self {
        Self { input, output, provisional: 0 }
    }

    /// The tokens taken in.
    pub fn input(self) -> u64 {
        self.input
    }

    /// The tokens given out.
    pub fn output(self) -> u64 {
        self.output
    }

    pub(crate) fn add(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.provisional = self.provisional.saturating_add(more.provisional);
    }

    /// Such as `12k in, 450+ out`, for a column.
    pub(crate) fn short_phrase(self) -> String {
        let bound = if self.provisional > 0 { "+" } else { "" };
        let parts = [(self.input, " in".to_owned()), (self.output, format!("{bound} out"))];
        let known = parts.into_iter().filter(|(count, _)| *count > 0);
        known.map(|(count, words)| rounded(count) + &words).collect::<Vec<_>>().join(", ")
    }

    /// Such as `12k tokens in, 450 out`.
    pub(crate) fn phrase(self) -> Option<String> {
        match (self.input, self.output) {
            (0, 0) => None,
            (input, 0) => Some(format!("{} tokens in", rounded(input))),
            (0, output) => Some(format!("{} tokens out", rounded(output))),
            (input, output) => {
                let bound = if self.provisional > 0 { "at least " } else { "" };
                Some(format!("{} tokens in, {bound}{} out", rounded(input), rounded(output)))
            }
        }
    }
}

/// What one or more turns took. What the input does not tell is `None`, or zero tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    /// The time that the turns took, without the pauses between them.
    pub duration: Option<Duration>,
    /// The tokens, with those of subagents.
    pub usage: Usage,
    /// In US dollars.
    pub cost: Option<f64>,
}

impl Spent {
    pub(crate) fn add(&mut self, more: Self) {
        fn sum<T: Copy>(a: Option<T>, b: Option<T>, add: fn(T, T) -> T) -> Option<T> {
            a.zip(b).map(|(a, b)| add(a, b)).or(a).or(b)
        }
        self.duration = sum(self.duration, more.duration, Duration::saturating_add);
        self.cost = sum(self.cost, more.cost, |a, b| a + b);
        self.usage.add(more.usage);
    }

    /// Such as `1m 05s`, `12k tokens in, 450 out` and `$0.12`.
    pub(crate) fn phrases(self) -> impl Iterator<Item = String> {
        self.parts().into_iter().flatten()
    }

    /// The same, each in its place.
    pub(crate) fn parts(self) -> [Option<String>; 3] {
        let duration = self.duration.filter(|time| time.as_secs() > 0).map(elapsed);
        let dollars = |cost| if cost < 0.005 { "<$0.01".into() } else { format!("${cost:.2}") };
        [duration, self.usage.phrase(), self.cost.map(dollars)]
    }
}

/// At most three digits: `999`, `1.2k`, `12k`, `3.4M`.
fn rounded(count: u64) -> String {
    let (size, unit) = match count {
        ..1000 => return count.to_string(),
        1000..999_500 => (1e3, "k"),
        999_500..999_500_000 => (1e6, "M"),
        _ => (1e9, "B"),
    };
    let count = count as f64 / size;
    format!("{count:.*}{unit}", usize::from(count < 9.95))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_rounded_to_three_digits_at_most() {
        let counts = [999, 1000, 9949, 9951, 999_499, 999_500, 41_200_000];
        assert_eq!(counts.map(rounded), ["999", "1.0k", "9.9k", "10k", "999k", "1.0M", "41M"]);
    }
}
