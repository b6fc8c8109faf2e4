//! The library's tests, through its public API alone.

mod calls;
mod causes;
mod conversation;
mod drawing;
mod growth;
mod inspecting;
mod properties;
mod recap;
mod rules;
