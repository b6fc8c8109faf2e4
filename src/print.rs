//! Draws each block to standard output as soon as it settles, and lets it go.

mod live;

use std::{
    io::{self, IsTerminal},
    ops::ControlFlow,
    process::ExitCode,
};

use toolfold_agents::internal::input::{Backing, CHUNK};
use toolfold_core::{Block, Transcript};

use crate::{
    error::{Result, ResultExt},
    feed::{Feed, Source},
    look::{self, BlockRenderer, DEFAULT_WIDTH, Look},
    terminal::{self, rows::RowWriter},
    threads,
};

/// The exit status of a run that has not ended well, if that is checked.
const FAULTY: u8 = 3;

/// Whether the exit status says how the run has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Ending,
    Nothing,
}

/// Without a `width`, it is the terminal's or else [`DEFAULT_WIDTH`].
pub fn run(source: Source, width: Option<usize>, look: Look, check: Check) -> Result<ExitCode> {
    let is_screen = io::stdout().is_terminal() && !look::is_dumb_terminal();
    if source.is_live && is_screen {
        return live::run(source, width, look, check);
    }
    let own_width = io::stdout().is_terminal().then(|| terminal::size().0);
    let layout = look.layout.clone().width(width.or(own_width).unwrap_or(DEFAULT_WIDTH));
    let terminal_wraps = is_screen && width.is_none();

    let mut renderer = BlockRenderer::default();
    let mut out = RowWriter::new(look.color).terminal_wraps(terminal_wraps);
    let fault = decode(source, |blocks| {
        for block in blocks {
            out.push(&renderer.rows(&layout, &block));
        }
        match out.flush() {
            // A reader that has seen enough must not turn a failure into a success.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && check == Check::Ending => {
                Ok(())
            }
            written => Ok(written?),
        }
    })?;
    Ok(check.status(fault))
}

impl Check {
    fn status(self, fault: Option<&str>) -> ExitCode {
        match fault.filter(|_| self == Self::Ending) {
            Some(fault) => {
                terminal::warn(fault);
                FAULTY.into()
            }
            None => ExitCode::SUCCESS,
        }
    }
}

/// Passes on the blocks that each read settles. Returns the run's fault.
fn decode(
    source: Source,
    mut draw: impl FnMut(Vec<Block>) -> Result<()>,
) -> Result<Option<&'static str>> {
    let mut feed = Feed::new(
        &source.name,
        source.path.as_deref(),
        Backing::Memory,
        Transcript::without_hidden_results(),
    );
    let mut pass_on = |feed: &mut Feed| {
        feed.take_warnings().iter().for_each(|warning| terminal::warn(warning));
        let blocks = feed.transcript.take_settled();
        if blocks.is_empty() { Ok(()) } else { draw(blocks) }
    };
    let read = threads::read_chunks(source.bytes, CHUNK, |bytes| {
        let pushed = feed.push(bytes);
        pass_on(&mut feed).and(pushed).err().map_or(ControlFlow::Continue(()), ControlFlow::Break)
    });
    if let Ok(Some(error)) = read {
        return Err(error);
    }
    // What was read before an error is still drawn.
    let finished = feed.finish();
    pass_on(&mut feed)?;
    read.with_context(|| format!("cannot read {}", source.name)).and(finished)?;
    Ok(feed.fault())
}
