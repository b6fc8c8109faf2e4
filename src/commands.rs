//! One file for each command. It turns the arguments and the settings into a call of a front end.

pub mod chat;
pub mod demo;
pub mod diff;
pub mod export;
pub mod list;
pub mod manual;
pub mod print;
mod reporting;
pub mod resume;
pub mod review;
pub mod search;
pub mod summary;
pub mod view;
pub mod watch;
