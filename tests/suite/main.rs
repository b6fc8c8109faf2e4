//! Tests of the real binary, each with a throwaway HOME.

#![cfg(unix)]

mod agent;
mod awkward;
mod chat;
mod chat_files;
mod churn;
mod ci;
mod debug;
mod detection;
mod diff;
mod drawings;
mod endings;
mod export;
mod finding;
mod formats;
mod handover;
mod help;
mod homes;
mod keyboard;
mod limits;
mod links;
mod list;
mod manual;
mod messages;
mod print;
mod program;
mod real_agents;
mod released;
mod reports;
mod review;
mod scripts;
mod search;
mod spending;
mod terminal;
mod unrecorded;
mod view;
mod watch;
