//! The picked entry of a list, for menus and completions.

use std::ops::Range;

/// The next place in a list that wraps around, or `None` if the list is empty.
pub fn step(from: Option<usize>, down: bool, length: usize) -> Option<usize> {
    let to = if down {
        from.map_or(0, |at| at + 1)
    } else {
        (from.unwrap_or(0) + length).saturating_sub(1)
    };
    to.checked_rem(length)
}

/// The part of a list that shows in `height` rows, with the picked entry in it.
pub fn visible(length: usize, picked: usize, height: usize) -> Range<usize> {
    let first = picked.saturating_sub(height / 2).min(length.saturating_sub(height));
    first..(first + height).min(length)
}
