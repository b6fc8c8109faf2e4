//! The one boundary for foreign text.
//!
//! Everything that reaches a terminal is a [`Row`], and a row has no way to take in a control
//! character. Widths are measured here and nowhere else.

mod elapsed;
pub(crate) mod escape;
pub(crate) mod lines;
pub(crate) mod mask;
mod row;
mod style;
pub(crate) mod terminal;
pub(crate) mod wrap;

pub use self::elapsed::elapsed;
pub use row::Row;
pub use style::{Color, Style};
