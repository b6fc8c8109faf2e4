//! Any text is drawn: as a command, as its output, as a diff and as Markdown.

#![no_main]

use toolfold_core::{Call, Diff, Event, Status};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (old, new) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let call = |name: &str| Call::new(name).name(name).status(Status::Succeeded);
    let edit = call("Edit").diff(Diff::between(new, old, new)).diff(Diff::patch("a", &*text));
    let shell = call("Shell").subject(old).output(&*text);
    let events = [shell.into(), edit.into(), Event::Text(old.into()), Event::Text(new.into())];
    toolfold_fuzz::draw(events, 20 + bytes.len() % 9);
});
