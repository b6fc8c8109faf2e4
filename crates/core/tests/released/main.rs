//! Code that was written against release 0.1.0, and has to compile for good: its examples, its
//! tests, and a use of every item. Never edit it to make it compile.
//!
//! `.ci/run` checks it and does not run it, since the exact drawing is no part of the API.

#![allow(warnings)]

mod app;
mod calls;
mod conversation;
mod drawing;
mod group;
mod properties;
mod rules;
mod signatures;
