//! For streams that send a response in pieces, and then again whole.

use toolfold_core::Event;

use super::context::Context;
use crate::json::Json;

/// What has been drawn of one response.
#[derive(Default)]
pub struct Streamed {
    text: String,
    thought: String,
}

impl Streamed {
    pub fn text(&mut self, piece: Json, cx: &mut Context) {
        self.text += &piece.text();
        cx.emit(Event::Text(piece.text().into_owned()));
    }

    pub fn thought(&mut self, piece: Json, cx: &mut Context) {
        self.thought += &piece.text();
        cx.emit(Event::Thought(piece.text().into_owned()));
    }

    /// Ends the next block of prose, with whatever the pieces have left out.
    pub fn whole_text(&mut self, whole: Json, cx: &mut Context) {
        let whole = whole.text();
        match rest(&mut self.text, &whole) {
            Some(rest) => cx.emit(Event::Text(rest.to_owned())),
            None => cx.events.extend([Event::EndOfText, Event::Text(whole.into_owned())]),
        }
        cx.emit(Event::EndOfText);
    }

    pub fn whole_thought(&mut self, whole: &str, cx: &mut Context) {
        cx.think(&[], rest(&mut self.thought, whole).unwrap_or(whole));
    }
}

/// Takes `whole` off the front of `drawn`, and returns what is missing there. `None` if the two
/// disagree, as when the input began in the middle of the response.
fn rest<'a>(drawn: &mut String, whole: &'a str) -> Option<&'a str> {
    if drawn.starts_with(whole) {
        drawn.drain(..whole.len());
        return Some("");
    }
    whole.strip_prefix(&*std::mem::take(drawn))
}
