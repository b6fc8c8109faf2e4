//! The one way from bytes into a transcript or a digest.

use std::{io::Read, ops::ControlFlow, path::Path};

use toolfold_agents::internal::{
    Ending, Reader, agents,
    input::{Backing, CHUNK},
};
use toolfold_core::{
    Event, Transcript,
    internal::{Digest, Scope, Surroundings, TitleChoice},
};

use crate::{
    error::{Error, Result, ResultExt},
    threads,
};

/// Takes a conversation's events.
pub trait Sink {
    fn apply(&mut self, event: Event);

    /// Some streams never name their directory. They most likely come from this one.
    fn assume_directory(&mut self, directory: String) {
        self.apply(Event::Directory(directory));
    }

    fn end_input(&mut self) {}
}

impl Sink for Transcript {
    fn apply(&mut self, event: Event) {
        self.apply(event);
    }

    fn end_input(&mut self) {
        self.finish();
    }
}

impl Sink for Digest {
    fn apply(&mut self, event: Event) {
        self.apply(event);
    }

    fn assume_directory(&mut self, directory: String) {
        self.set_surroundings(Surroundings { directory, is_agents_note: agents::is_note });
    }
}

pub struct Feed<S = Transcript> {
    name: String,
    reader: Reader,
    events: Vec<Event>,
    ending: Ending,
    pub title: TitleChoice,
    pub sink: S,
}

impl<S: Sink> Feed<S> {
    /// `name` is for messages. Subagents' logs are looked for beside `path`.
    pub fn new(name: &str, path: Option<&Path>, backing: Backing, mut sink: S) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        sink.assume_directory(here.to_string_lossy().into_owned());
        let mut reader = Reader::new(backing);
        if let Some(path) = path {
            reader = reader.at(path);
        }
        Self {
            name: name.to_owned(),
            reader,
            events: Vec::new(),
            ending: Ending::default(),
            title: TitleChoice::default(),
            sink,
        }
    }

    /// Takes in all of `bytes` and finishes, unless `collect` breaks first. That is called after
    /// each chunk and at the end, so it also gets what was read before an error.
    pub fn read(
        &mut self,
        bytes: impl Read,
        mut collect: impl FnMut(&mut Self) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let read = threads::read_chunks(bytes, CHUNK, |bytes| {
            match self.push(bytes).and_then(|()| collect(self)) {
                Ok(flow) => flow.map_break(Ok),
                Err(error) => ControlFlow::Break(Err(error)),
            }
        });
        if let Ok(Some(early_end)) = read {
            return early_end;
        }
        let finished = self.finish();
        let _ = collect(self)?;
        read.with_context(|| format!("cannot read {}", self.name)).and(finished)
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.reader.push(bytes, &mut self.events);
        self.apply(self.reader.check())
    }

    pub fn finish(&mut self) -> Result<()> {
        let result = self.reader.finish(&mut self.events);
        let result = self.apply(result);
        self.sink.end_input();
        result
    }

    fn apply(&mut self, result: Result<(), toolfold_agents::Error>) -> Result<()> {
        for event in self.events.drain(..) {
            self.ending.follow(&event);
            self.title.follow(&event);
            self.sink.apply(event);
        }
        result.map_err(|error| Error::unreadable(&error, &self.name))
    }

    /// After [`finish`](Self::finish): why the run cannot be said to have ended well.
    pub fn fault(&self) -> Option<&'static str> {
        self.ending.fault(self.reader.marks_ends(), self.reader.was_cut())
    }

    /// After [`finish`](Self::finish): whether the input itself shows that its last turn did not end.
    pub fn is_cut_short(&self) -> bool {
        self.fault().is_some() && (self.reader.marks_ends() || self.reader.was_cut())
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.reader.take_warnings()
    }
}

impl<S: Sink + Clone> Feed<S> {
    /// A copy of the sink, with what the decoder holds back. The feed can go on.
    pub fn as_it_stands(&self) -> S {
        let mut copy = self.sink.clone();
        self.reader.held().into_iter().for_each(|event| copy.apply(event));
        copy
    }
}

impl Feed {
    /// After [`finish`](Self::finish): fails if the conversation has none of these turns.
    pub fn check_turns(&self, scope: Scope) -> Result<()> {
        let turns = self.sink.turns();
        if scope.is_in(turns) { Ok(()) } else { Err(Error::no_such_turn(&self.name, turns)) }
    }
}
