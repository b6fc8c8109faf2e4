//! Partial messages send every block twice: as deltas, and then whole. The deltas are drawn as
//! they come, and the whole block adds only what they lacked.

use std::collections::VecDeque;

use toolfold_core::Event;

use crate::{
    decode::context::Context,
    json::{Json, Object, wire},
};

/// Blocks whose whole form never came are forgotten beyond this.
const MOST_AWAITED: usize = 16;

wire! {
    struct StreamEvent {
        #[serde(rename = "type")]
        kind: Json<'a>,
        content_block: Object<PartialEvent<'a>>,
        delta: Object<PartialEvent<'a>>,
    }

    struct PartialEvent {
        #[serde(rename = "type")]
        kind: Json<'a>,
        text: Json<'a>,
        thinking: Json<'a>,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PartialKind {
    Text,
    Thought,
}

impl PartialKind {
    fn chunk(self, text: String) -> Event {
        match self {
            Self::Text => Event::Text(text),
            Self::Thought => Event::Thought(text),
        }
    }

    fn end(self) -> Event {
        match self {
            Self::Text => Event::EndOfText,
            Self::Thought => Event::Thought("\n\n".to_owned()),
        }
    }
}

#[derive(Default)]
pub(super) struct Partial {
    /// What has been drawn of each block whose whole form is still to come.
    awaited: VecDeque<(PartialKind, String)>,
    /// Whether the last of them is still taking deltas. It is not if its start was missed.
    is_open: bool,
}

impl Partial {
    pub fn event(&mut self, event: Json, cx: &mut Context) {
        let event: StreamEvent = event.parse();
        match &*event.kind.text() {
            "content_block_start" => {
                if std::mem::take(&mut self.is_open)
                    && let Some((kind, _)) = self.awaited.back()
                {
                    cx.emit(kind.end());
                }
                let kind = match &*event.content_block.kind.text() {
                    "text" => PartialKind::Text,
                    "thinking" => PartialKind::Thought,
                    _ => return,
                };
                if self.awaited.len() >= MOST_AWAITED {
                    self.awaited.pop_front();
                }
                self.awaited.push_back((kind, String::new()));
                self.is_open = true;
            }
            "content_block_delta" if self.is_open => {
                if let (Some((kind, drawn)), Some(text)) =
                    (self.awaited.back_mut(), event.delta.text.or(event.delta.thinking).string())
                {
                    drawn.push_str(&text);
                    cx.emit(kind.chunk(text.into_owned()));
                }
            }
            _ => {}
        }
    }

    /// Returns whether the block has been drawn from its deltas.
    pub fn completes_text(&mut self, whole: &str, path: &[String], cx: &mut Context) -> bool {
        path.is_empty() && self.completes(PartialKind::Text, whole, cx)
    }

    pub fn completes_thought(&mut self, whole: &str, path: &[String], cx: &mut Context) -> bool {
        path.is_empty() && self.completes(PartialKind::Thought, whole, cx)
    }

    fn completes(&mut self, kind: PartialKind, whole: &str, cx: &mut Context) -> bool {
        let whole = whole.trim_start();
        let is_it = |(other, drawn): &(PartialKind, String)| {
            *other == kind && !drawn.is_empty() && whole.starts_with(drawn.trim())
        };
        let Some(at) = self.awaited.iter().position(is_it) else { return false };
        let Some((_, drawn)) = self.awaited.drain(..=at).next_back() else { return false };
        let rest = whole.strip_prefix(drawn.trim_start()).unwrap_or_default();
        if !rest.is_empty() {
            cx.emit(kind.chunk(rest.to_owned()));
        }
        if self.awaited.is_empty() {
            self.is_open = false;
            cx.emit(kind.end());
        }
        true
    }
}
