//! What must hold for any drawing.

use toolfold_core::{Event, Layout, Transcript};

pub fn draw(events: impl IntoIterator<Item = Event>, width: usize) {
    let (mut transcript, layout) = (Transcript::new(), Layout::new(width).max_rows(width));
    events.into_iter().for_each(|event| transcript.apply(event));
    let mut rows = layout.live(&transcript, 10);
    assert!(rows.len() <= 10);
    transcript.finish();
    for item in transcript.take_settled().iter().flat_map(|block| layout.items(block)) {
        rows.extend(item.open().iter().chain([&item]).flat_map(|item| item.rows().to_vec()));
        assert!(!item.source().contains('\x1b'));
    }
    for row in rows {
        assert!(row.width() <= width && !row.text().contains(char::is_control), "{:?}", row.text());
    }
}
