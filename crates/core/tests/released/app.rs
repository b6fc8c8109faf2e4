//! A ratatui app that is fed events: `cargo run -p toolfold-core --features ratatui --example app`.
//! Any key ends it.

use std::time::{Duration, Instant};

use ratatui::crossterm::event;
use toolfold_core::{Call, Conversation, Diff, Event, Status};

fn main() -> std::io::Result<()> {
    let diff = Diff::between("tax.py", "RATE = 0.20\n", "RATE = 0.19\n");
    let mut events = vec![
        Event::Prompt("The tax is wrong. Fix it.".into()),
        Call::new("1").name("ReadFile").target("tax.py").status(Status::Running).into(),
        Call::new("1").status(Status::Succeeded).output("RATE = 0.20").into(),
        Event::Text("The rate should be **19%**.".into()),
        Call::new("2").name("Edit").diff(diff).status(Status::Succeeded).into(),
        Call::new("3").name("Shell").subject("sh test.sh").status(Status::Running).into(),
        Call::new("3").status(Status::Succeeded).output("3 passed").into(),
        Event::EndOfTurn,
    ]
    .into_iter();

    let (mut conversation, start) = (Conversation::new(), Instant::now());
    ratatui::run(|terminal| {
        while !(event::poll(Duration::from_millis(400))? && event::read()?.is_key_press()) {
            conversation.set_time(start.elapsed());
            events.next().into_iter().for_each(|event| conversation.apply(event));
            terminal.draw(|frame| frame.render_widget(&conversation, frame.area()))?;
        }
        Ok(())
    })
}
