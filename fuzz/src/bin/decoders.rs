//! Any bytes are decoded and drawn.

#![no_main]

use toolfold_agents::internal::{Reader, input::Backing};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut reader, mut events) = (Reader::new(Backing::Memory), Vec::new());
    reader.push(bytes, &mut events);
    let _ = reader.finish(&mut events);
    toolfold_fuzz::draw(events, 40);
});
