//! `toolfold print`: draws each block as soon as it settles, and lets it go.

mod live;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
    sync::mpsc,
};

use toolfold_agents::internal::input::{Backing, CHUNK, read_some};
use toolfold_core::{Block, Transcript};

use crate::{
    cli,
    error::{Result, ResultExt},
    feed::{Feed, Source},
    look::{self, DEFAULT_WIDTH, Look, Typesetter},
    settings::Settings,
    terminal,
};

pub fn run(arguments: &cli::Print) -> Result<ExitCode> {
    let look = Look::new(&arguments.drawing, &Settings::load()?);
    draw(Source::open(arguments.file.as_deref())?, arguments.width, look)
}

pub fn draw(source: Source, width: Option<usize>, look: Look) -> Result<ExitCode> {
    let is_screen = io::stdout().is_terminal() && !look::is_dumb_terminal();
    if source.is_live && is_screen {
        return live::run(source, width, look);
    }
    let own_width = io::stdout().is_terminal().then(|| terminal::size().0);
    let layout = look.layout.clone().width(width.or(own_width).unwrap_or(DEFAULT_WIDTH));
    let terminal_wraps = is_screen && width.is_none();

    // Decoding and drawing take about as long as each other, so each gets a thread.
    let (sender, batches) = mpsc::sync_channel(8);
    let decoder = std::thread::spawn(move || decode(source, |blocks| sender.send(blocks).is_ok()));
    let (mut typesetter, mut out) = (Typesetter::default(), String::new());
    for blocks in batches {
        for row in blocks.iter().flat_map(|block| typesetter.rows(&layout, block)) {
            look.write(&row, &mut out);
            if !(row.runs_on() && terminal_wraps) {
                out.push('\n');
            }
        }
        terminal::write(&out)?;
        out.clear();
    }
    decoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    Ok(ExitCode::SUCCESS)
}

/// Passes on the blocks that each read settles, until `send` says that no one listens.
fn decode(mut source: Source, send: impl Fn(Vec<Block>) -> bool) -> Result<()> {
    let mut feed = Feed::new(
        &source.name,
        source.path.as_deref(),
        Backing::Memory,
        Transcript::without_hidden_results(),
    );
    let mut buffer = vec![0; CHUNK];
    loop {
        let read = read_some(&mut source.bytes, &mut buffer)
            .with_context(|| format!("cannot read {}", source.name));
        let is_last = !matches!(read, Ok(1..));
        let result = match read {
            Ok(length @ 1..) => feed.push(&buffer[..length]),
            // What was read before an error is still drawn.
            other => other.and(feed.finish()),
        };
        feed.take_warnings().iter().for_each(|warning| terminal::warn(warning));
        let blocks = feed.transcript.take_settled();
        if !(blocks.is_empty() || send(blocks)) || is_last || result.is_err() {
            return result;
        }
    }
}
