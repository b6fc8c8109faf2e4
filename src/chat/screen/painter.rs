//! What every part of the live area is drawn from. Each part adds its methods in a file of its own.

use toolfold_core::Layout;

use crate::{chat::state::Chat, output::look::Look};

pub struct Painter<'a> {
    pub chat: &'a Chat,
    pub look: &'a Look,
    /// It is for `width`.
    pub layout: &'a Layout,
    pub width: usize,
}
