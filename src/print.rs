//! Draws each block to standard output as soon as it settles, and lets it go.

mod live;

use std::{
    io::{self, IsTerminal},
    ops::ControlFlow,
    process::ExitCode,
};

use toolfold_agents::internal::input::Backing;
use toolfold_core::Transcript;

use crate::{
    error::Result,
    input::{Feed, Source},
    output::look::{self, BlockRenderer, DEFAULT_WIDTH, Look},
    platform,
    terminal::{self, rows::RowWriter},
};

/// The exit status of a run that has not ended well, if that is checked.
const FAULTY: u8 = 3;

/// Whether the exit status says how the run has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EndingCheck {
    Ending,
    Nothing,
}

/// Without a `width`, it is the terminal's or else [`DEFAULT_WIDTH`].
pub fn run(
    source: Source,
    width: Option<usize>,
    look: Look,
    check: EndingCheck,
) -> Result<ExitCode> {
    let is_screen = io::stdout().is_terminal() && !look::is_dumb_terminal();
    if source.is_live && is_screen {
        return live::run(source, width, look, check);
    }
    let own_width = io::stdout().is_terminal().then(|| terminal::size().0);
    let layout = look.layout.clone().width(width.or(own_width).unwrap_or(DEFAULT_WIDTH));
    let terminal_wraps = is_screen && width.is_none();

    let mut renderer = BlockRenderer::default();
    let mut out = RowWriter::new(look.color).terminal_wraps(terminal_wraps);
    let transcript = source.scope.restrict(Transcript::without_hidden_results());
    let mut feed = Feed::new(&source.name, source.path.as_deref(), Backing::Memory, transcript);
    feed.read(source.bytes, |feed| {
        feed.take_warnings().iter().for_each(|warning| terminal::warn(warning));
        for block in feed.sink.take_settled() {
            out.push(&renderer.rows(&layout, &block));
        }
        match out.flush() {
            // A reader that has seen enough must not turn a failure into a success.
            Err(error) if platform::is_closed_pipe(&error) && check == EndingCheck::Ending => {}
            written => written?,
        }
        Ok(ControlFlow::Continue(()))
    })?;
    feed.check_turns(source.scope)?;
    Ok(check.status(feed.fault()))
}

impl EndingCheck {
    fn status(self, fault: Option<&str>) -> ExitCode {
        match (self, fault) {
            (Self::Ending, Some(fault)) => {
                terminal::warn(fault);
                FAULTY.into()
            }
            _ => ExitCode::SUCCESS,
        }
    }
}
