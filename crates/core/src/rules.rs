//! The rules of `docs/rules.md`. They decide what is drawn, and `render` how it looks.

pub(crate) mod budget;
pub(crate) mod cause;
pub(crate) mod fold;
pub(crate) mod outcome;
pub(crate) mod recap;
pub(crate) mod sharing;
pub(crate) mod summary;
