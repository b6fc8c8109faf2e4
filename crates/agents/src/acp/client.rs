//! What a live client must know of an agent, beyond what it takes to draw its work.

pub trait ClientNotes: Sync {}

/// For an agent that needs nothing beyond the protocol.
pub struct NoNotes;

impl ClientNotes for NoNotes {}
