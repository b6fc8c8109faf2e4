//! Turns the streams and saved logs of coding agents into the events of `toolfold-core`.

mod agent;
mod agents;
mod decode;
mod error;
mod input;
mod saved;

pub use crate::error::Error;

/// What the `toolfold` program needs besides. Any of it may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::{
        agent::{Agent, Profile},
        decode::{Reader, acp, attachments, json, repairing, shell},
    };

    pub mod agents {
        pub use crate::agents::{ALL, named, titles};
    }

    pub mod input {
        pub use crate::input::*;
    }

    pub mod saved {
        pub use crate::saved::{Saved, find};
    }
}
