//! `print` from a live pipe to a terminal: running calls show under what has settled.

use std::{
    io,
    process::ExitCode,
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, Instant},
};

use toolfold_agents::internal::input::{Backing, CHUNK, read_some};
use toolfold_core::{Event, Transcript};

use crate::{
    error::{Result, ResultExt},
    feed::{Feed, Source},
    look::{Look, Typesetter},
    platform::{self, Signal},
    terminal::{
        self, Guard, Mode,
        inline::{FRAME, Frame, Inline, SPIN},
    },
};

enum Message {
    Read(io::Result<Vec<u8>>),
    Signal(Signal),
}

pub fn run(mut source: Source, width: Option<usize>, look: Look) -> Result<ExitCode> {
    let mut feed =
        Feed::new(&source.name, None, Backing::Memory, Transcript::without_hidden_results());
    let name = source.name.clone();
    let (sender, messages) = mpsc::sync_channel(4);
    let signals = sender.clone();
    platform::on_signals(move |signal| drop(signals.send(Message::Signal(signal))))?;
    std::thread::spawn(move || {
        let mut buffer = vec![0; CHUNK];
        loop {
            let read =
                read_some(&mut source.bytes, &mut buffer).map(|length| buffer[..length].to_vec());
            let is_last = !read.as_ref().is_ok_and(|bytes| !bytes.is_empty());
            if sender.send(Message::Read(read)).is_err() || is_last {
                return;
            }
        }
    });

    let _guard = Guard::enter(Mode::Watching)?;
    let (mut screen, mut typesetter) = (Inline::new(look.clone()), Typesetter::default());
    let (start, mut next_frame, mut is_dirty) = (Instant::now(), Duration::ZERO, false);
    loop {
        let wait = match is_dirty {
            true => next_frame.saturating_sub(start.elapsed()),
            false if feed.transcript.is_running() => SPIN,
            false => Duration::MAX,
        };
        let message = messages.recv_timeout(wait);
        feed.transcript.set_time(start.elapsed());
        let mut end = None;
        match message {
            Ok(Message::Read(Ok(bytes))) if !bytes.is_empty() => {
                end = feed.push(&bytes).err().map(Err)
            }
            Ok(Message::Read(read)) => {
                let read = read.with_context(|| format!("cannot read {name}"));
                end = Some(read.and(feed.finish()).map(|()| ExitCode::SUCCESS));
            }
            Ok(Message::Signal(Signal::Resize)) => screen.invalidate(),
            Ok(Message::Signal(Signal::Suspend)) => {
                screen.clear()?;
                terminal::lend(platform::suspend)?;
            }
            Ok(Message::Signal(signal)) => {
                feed.transcript.apply(Event::Interrupted);
                let _ = feed.finish();
                end = Some(Ok(ExitCode::from(if let Signal::Terminate(code) = signal {
                    code
                } else {
                    130
                })));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => end = Some(Ok(ExitCode::SUCCESS)),
        }

        let (columns, rows) = terminal::size();
        let layout = look.layout.clone().width(width.unwrap_or(columns));
        for block in feed.transcript.take_settled() {
            screen.settle(&typesetter.rows(&layout, &block), width.is_none());
        }
        let warnings = feed.take_warnings();
        if end.is_some() || !warnings.is_empty() {
            screen.clear()?;
            warnings.iter().for_each(|warning| terminal::warn(warning));
        }
        if let Some(end) = end {
            return end;
        }
        is_dirty = start.elapsed() < next_frame && !screen.has_backlog();
        if !is_dirty {
            let rows = typesetter.layout(&layout).live(&feed.transcript, rows - 1);
            screen.draw(Frame { rows, cursor: None })?;
            next_frame = start.elapsed() + FRAME;
        }
    }
}
