//! The library's tests, through its public API alone.

mod calls;
mod causes;
mod conclusions;
mod conversation;
mod digest;
mod drawing;
mod growth;
mod inspecting;
mod net_change;
mod properties;
mod recap;
mod rules;
mod theme;
mod tracing;
mod verdicts;
#[cfg(feature = "ratatui")]
mod widget;
