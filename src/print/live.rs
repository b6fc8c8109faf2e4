//! `print` from a live pipe to a terminal: running calls show under what has settled.

use std::{
    process::ExitCode,
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, Instant},
};

use toolfold_agents::internal::input::Backing;
use toolfold_core::{Event, Transcript};

use super::EndingCheck;
use crate::{
    error::{Result, ResultExt},
    input::{Feed, Source},
    output::look::{BlockRenderer, Look},
    platform::{self, Signal},
    terminal::{
        self, Guard, Mode,
        inline::{FRAME, Inline, LiveArea, SPIN},
    },
    threads::{self, Chunk},
};

enum Wakeup {
    Input(Chunk),
    Signal(Signal),
}

pub fn run(
    source: Source,
    width: Option<usize>,
    look: Look,
    check: EndingCheck,
) -> Result<ExitCode> {
    let transcript = source.scope.restrict(Transcript::without_hidden_results());
    let mut feed = Feed::new(&source.name, None, Backing::Memory, transcript);
    let name = source.name;
    let (sender, messages) = mpsc::sync_channel(4);
    let signals = sender.clone();
    platform::on_signals(move |signal| drop(signals.send(Wakeup::Signal(signal))))?;
    threads::spawn_chunk_reader(source.bytes, sender, Wakeup::Input);

    let _guard = Guard::enter(Mode::Watching)?;
    let (mut screen, mut renderer) =
        (Inline::new(look.color, width.is_none()), BlockRenderer::default());
    let (start, mut next_frame, mut is_dirty) = (Instant::now(), Duration::ZERO, false);
    loop {
        let wait = if is_dirty {
            next_frame.saturating_sub(start.elapsed())
        } else if feed.sink.is_running() {
            SPIN
        } else {
            Duration::MAX
        };
        let message = messages.recv_timeout(wait);
        feed.sink.set_time(start.elapsed());
        let (mut end, mut fault) = (None, None);
        match message {
            Ok(Wakeup::Input(Chunk::Bytes(bytes))) => end = feed.push(&bytes).err().map(Err),
            Ok(Wakeup::Input(Chunk::End(read))) => {
                let read = read.with_context(|| format!("cannot read {name}"));
                end = Some(
                    read.and(feed.finish())
                        .and(feed.check_turns(source.scope))
                        .map(|()| ExitCode::SUCCESS),
                );
                fault = feed.fault();
            }
            Ok(Wakeup::Signal(Signal::Resize)) => screen.invalidate(),
            Ok(Wakeup::Signal(Signal::Suspend)) => {
                screen.clear()?;
                terminal::lend(platform::suspend)?;
            }
            Ok(Wakeup::Signal(signal)) => {
                feed.sink.apply(Event::Interrupted);
                let _ = feed.finish();
                let code =
                    if let Signal::Terminate(code) = signal { code } else { platform::INTERRUPTED };
                end = Some(Ok(code.into()));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => end = Some(Ok(ExitCode::SUCCESS)),
        }

        let (columns, rows) = terminal::size();
        let layout = look.layout.clone().width(width.unwrap_or(columns));
        for block in feed.sink.take_settled() {
            screen.settle(&renderer.rows(&layout, &block));
        }
        let warnings = feed.take_warnings();
        if end.is_some() || !warnings.is_empty() {
            screen.clear()?;
            warnings.iter().for_each(|warning| terminal::warn(warning));
        }
        if let Some(end) = end {
            return end.map(|code| if fault.is_some() { check.status(fault) } else { code });
        }
        is_dirty = start.elapsed() < next_frame && !screen.has_backlog();
        if !is_dirty {
            let rows = renderer.layout(&layout).live(&feed.sink, rows - 1);
            screen.draw(LiveArea { rows, cursor: None })?;
            next_frame = start.elapsed() + FRAME;
        }
    }
}
