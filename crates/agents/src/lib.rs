//! Turns the streams and saved logs of coding agents, and recorded ACP, into the events of
//! `toolfold-core`: bytes in, events and warnings out.
//!
//! ```
//! use toolfold_agents::Parser;
//! use toolfold_core::{Layout, Transcript};
//!
//! let recording = br#"{"method": "session/update", "params": {"update": {"sessionUpdate": "tool_call",
//!     "toolCallId": "1", "kind": "read", "status": "completed", "locations": [{"path": "a.rs"}]}}}"#;
//!
//! let (mut parser, mut transcript) = (Parser::new(), Transcript::new());
//! for event in [parser.push(recording), parser.finish()?].concat() {
//!     transcript.apply(event);
//! }
//! transcript.finish();
//!
//! let rows = Layout::new(80).block(&transcript.take_settled()[0]);
//! assert_eq!(rows[0].text(), "✓ Read 1 file  a.rs");
//! # Ok::<(), toolfold_agents::Error>(())
//! ```
//!
//! Vendors' formats drift, so which events an input gives is not part of the API.

mod acp;
mod agent;
mod agents;
mod decode;
mod detect;
mod ending;
#[warn(missing_docs)]
mod error;
mod input;
mod json;
#[warn(missing_docs)]
mod parser;
mod reader;
#[cfg_attr(not(feature = "discovery"), allow(dead_code))]
mod saved;
mod shell;

pub use crate::{
    error::{Error, ErrorKind},
    parser::Parser,
};

/// What the `toolfold` program needs besides. Any of it may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::{
        agent::{Agent, Profile},
        ending::Ending,
        input::repairing,
        reader::Reader,
    };

    pub mod acp {
        pub mod client {
            pub use crate::acp::client::*;
        }

        pub use crate::acp::decoder::{AUTH_REQUIRED, Acp, ENDED, USER_SHELL};

        pub mod wire {
            pub use crate::acp::wire::*;
        }
    }

    pub use crate::error::explain;

    pub mod agents {
        pub use crate::agents::{ALL, is_note, named, titles};
    }

    pub mod attachments {
        pub use crate::decode::attachments::{ShellReport, briefing};
    }

    pub mod input {
        pub use crate::input::*;
    }

    pub mod json {
        pub use crate::json::*;
    }

    #[cfg(feature = "discovery")]
    pub mod saved {
        pub use crate::saved::{
            area::{Area, comparable, work_tree_top},
            catalog::{Catalog, TouchedLog},
            find::{
                SHORTEST_ID, Saved, assemble, at, find, has_any, id_of, latest, title_apart,
                with_id,
            },
            locate::{Filter, Located, RECENT_BYTES, in_parallel, locate},
            logs::{Pace, unpacked},
            presence::Machine,
            state::Standing,
            unread::Unread,
        };
    }

    pub mod shell {
        pub use crate::shell::*;
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
