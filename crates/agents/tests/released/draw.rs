//! Draws any agent's log: `cargo run -p toolfold-agents --example draw -- LOG`.

use toolfold_agents::Parser;
use toolfold_core::{Layout, Transcript};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let log = std::fs::read(std::env::args_os().nth(1).ok_or("name a log")?)?;

    let (mut parser, mut transcript) = (Parser::new(), Transcript::new());
    for event in parser.push(&log).into_iter().chain(parser.finish()?) {
        transcript.apply(event);
    }
    transcript.finish();

    let layout = Layout::new(100);
    for row in transcript.take_settled().iter().flat_map(|block| layout.block(block)) {
        println!("{row}");
    }
    for warning in parser.take_warnings() {
        eprintln!("{warning}");
    }
    Ok(())
}
