//! A log's blocks, each with its place in the conversation.

use std::{io::Read, ops::ControlFlow, path::Path, time::SystemTime};

use toolfold_agents::internal::input::Backing;
use toolfold_core::{Block, BlockKind, Event, Transcript};

use crate::input::{Feed, Sink};

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockPlace {
    /// Among the conversation's blocks.
    pub index: usize,
    pub turn: Option<usize>,
    pub time: Option<SystemTime>,
}

/// Gives `visit` each block for as long as it returns true. Of a damaged log, it gives what can be
/// read.
pub fn decode(bytes: impl Read, path: &Path, mut visit: impl FnMut(BlockPlace, &Block) -> bool) {
    let _ = Feed::new("", Some(path), Backing::Memory, Placer::default()).read(bytes, |feed| {
        let goes_on = feed.sink.settled.drain(..).all(|(place, block)| visit(place, &block));
        Ok(if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    });
}

#[derive(Default)]
struct Placer {
    transcript: Transcript,
    settled: Vec<(BlockPlace, Block)>,
    count: usize,
    now: Option<SystemTime>,
    /// When the agent last said or did something. That may settle only with the next prompt.
    last_work: Option<SystemTime>,
}

impl Placer {
    fn take_settled(&mut self) {
        for block in self.transcript.take_settled() {
            let is_work = matches!(block.kind(), BlockKind::Prose | BlockKind::Thought);
            let time = if is_work || block.group().is_some() { self.last_work } else { self.now };
            let place = BlockPlace { index: self.count, turn: Some(block.turn()), time };
            self.settled.push((place, block));
            self.count += 1;
        }
    }
}

impl Sink for Placer {
    fn apply(&mut self, event: Event) {
        match event {
            Event::Time(time) => self.now = Some(time),
            Event::Text(_) | Event::Thought(_) | Event::Call(_) => self.last_work = self.now,
            _ => {}
        }
        self.transcript.apply(event);
        self.take_settled();
    }

    fn end_input(&mut self) {
        self.transcript.finish();
        self.take_settled();
    }
}
