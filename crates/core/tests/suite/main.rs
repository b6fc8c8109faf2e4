//! The library's tests, through its public API alone.

mod calls;
mod conversation;
mod drawing;
mod properties;
mod rules;
