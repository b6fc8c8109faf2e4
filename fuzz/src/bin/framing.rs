//! How the input is cut into chunks never changes the records.

#![no_main]

use toolfold_agents::internal::input::{Frame, Framer};

fn records<'a>(chunks: impl Iterator<Item = &'a [u8]>) -> Vec<(u64, String)> {
    let (mut framer, mut records) = (Framer::default(), Vec::new());
    let mut take = |frame: Frame| {
        if let Frame::Record(record) = frame {
            records.push((record.line, record.text.to_owned()));
        }
    };
    chunks.for_each(|chunk| framer.push(chunk, &mut take));
    framer.finish(&mut take);
    records
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert_eq!(records(bytes.chunks(1 + bytes.len() % 7)), records([bytes].into_iter()));
});
