//! Pages through any agent's log: `cargo run -p toolfold-agents --example pager -- LOG`.

use ratatui::crossterm::event::{self, KeyCode};
use toolfold_agents::Parser;
use toolfold_core::{Action, Conversation, Landmark};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let log = std::fs::read(std::env::args_os().nth(1).ok_or("name a log")?)?;
    let (mut parser, mut conversation) = (Parser::new(), Conversation::new().selectable(true));
    for event in parser.push(&log).into_iter().chain(parser.finish()?) {
        conversation.apply(event);
    }
    conversation.finish();
    conversation.act(Action::Start);

    ratatui::run(|terminal| {
        loop {
            terminal.draw(|frame| frame.render_widget(&conversation, frame.area()))?;
            let Some(key) = event::read()?.as_key_press_event() else { continue };
            conversation.act(match key.code {
                KeyCode::Up => Action::Up,
                KeyCode::Down => Action::Down,
                KeyCode::Char(' ') => Action::PageDown,
                KeyCode::Enter => Action::Toggle,
                KeyCode::Char('f') => Action::Next(Landmark::Failure),
                KeyCode::Char('q') => return Ok(()),
                _ => continue,
            });
        }
    })
}
