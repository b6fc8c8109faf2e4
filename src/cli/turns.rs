//! The value of `--turn`.

use std::num::NonZeroIsize;

use clap::Args;
use toolfold_core::internal::Scope;

#[derive(Args, Clone, Copy, Default)]
pub struct TurnArgs {
    /// Only this turn, or a range such as 2..4 or 3..; 1 is the first, -1 the last
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = range)]
    pub turn: Option<TurnRange>,
}

/// Both ends belong to it. A negative one counts from the conversation's end.
#[derive(Clone, Copy)]
pub struct TurnRange([isize; 2]);

impl TurnRange {
    pub fn counts_from_end(self) -> bool {
        self.0.iter().any(|end| end.is_negative())
    }

    /// Its part of a conversation of so many turns. A range may begin before the first.
    pub fn scope(self, turns: usize) -> Scope {
        let number =
            |end: isize| usize::try_from(end).unwrap_or((turns + 1).saturating_add_signed(end));
        let [first, last] = self.0.map(number);
        Scope::Turns(first.max(1), last)
    }
}

fn range(text: &str) -> Result<TurnRange, &'static str> {
    let end = |text: &str, open: Option<isize>| match open {
        Some(open) if text.is_empty() => Ok(open),
        _ => text.parse().map(NonZeroIsize::get).map_err(
            |_| "expected a number or a range such as 2..4: 1 is the first turn, -1 the last",
        ),
    };
    let [first, last] = match text.split_once("..") {
        Some((first, last)) => [end(first, Some(1))?, end(last, Some(isize::MAX))?],
        None => [end(text, None)?; 2],
    };
    if first > last && first.signum() == last.signum() {
        return Err("the range ends before it begins");
    }
    Ok(TurnRange([first, last]))
}
