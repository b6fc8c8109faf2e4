//! Code that was written against the release at commit da615ac, and has to compile for good: its
//! examples, and a use of every item. Never edit it to make it compile.

#![allow(warnings, clippy::all)]

mod draw;
mod pager;
mod signatures;
