//! `toolfold print`: draws each block as soon as it settles, and lets it go.

pub mod live;
mod source;

use std::{
    io::{self, IsTerminal, Read},
    process::ExitCode,
    sync::mpsc,
};

use anyhow::{Context, Result};
use toolfold_core::{Block, Layout, Row, Transcript};

pub use self::source::{Feed, Source};
use crate::{
    cli,
    input::{Backing, CHUNK},
    look::{self, DEFAULT_WIDTH, Look},
    settings::Settings,
    terminal,
};

/// Syntax colours cost fifty times what the rest of a row does, so bulk output has them only for
/// its first rows. A count, unlike a time limit, gives the same output on every machine.
const ROWS_WITH_SYNTAX: usize = 5000;

/// Lays settled blocks out, and applies the limit on syntax colours.
#[derive(Default)]
pub struct Typesetter {
    rows: usize,
}

impl Typesetter {
    pub fn layout(&self, layout: &Layout) -> Layout {
        if self.rows < ROWS_WITH_SYNTAX { layout.clone() } else { layout.clone().syntax(false) }
    }

    pub fn rows(&mut self, layout: &Layout, block: &Block) -> Vec<Row> {
        let rows = self.layout(layout).block(block);
        self.rows += rows.len();
        rows
    }
}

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

pub fn read_some(from: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match from.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            other => return other,
        }
    }
}
