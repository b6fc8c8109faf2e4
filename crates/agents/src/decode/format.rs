//! A kind of stream or log: how it is recognised, and what decodes it.

use toolfold_core::Event;

use super::context::Context;
use crate::json::Members;

pub struct Format {
    /// For a message that says what was detected.
    pub name: &'static str,
    /// How far one record speaks for this format. Any record should do, since the first lines of
    /// an input may be missing.
    pub recognise: fn(&Members) -> Evidence,
    pub decoder: fn() -> Box<dyn Decoder>,
}

/// The numbers are the weights that detection adds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    None = 0,
    /// The record has the right shape, which others may have too.
    Possible = 2,
    /// It also has a detail that is typical of the format.
    Likely = 3,
    /// It opens the format, or names it.
    Certain = 8,
    /// It does so although it is also a record of the format from which this one derives.
    Overriding = 10,
}

impl Evidence {
    /// This much evidence if `holds`, and none otherwise.
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::None }
    }
}

pub trait Decoder: Send {
    /// Fails only if the record is not JSON, and then before it has done anything.
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()>;

    /// The events that are held back because a later record could change them.
    fn held(&self) -> Vec<Event> {
        Vec::new()
    }

    /// Whether the input is sure to say when its present turn has ended. Many logs just stop.
    fn marks_ends(&self) -> bool {
        false
    }

    fn finish(&mut self, cx: &mut Context) {
        cx.events.extend(self.held());
    }
}
