//! Any text is masked without a panic, keeps its lines, and hides no token that is put into it.

#![no_main]

/// The program is no library, so the one module is built here.
#[path = "../../../src/export"]
mod export {
    #[allow(dead_code)]
    pub mod mask;
}

use export::mask::Masker;
use toolfold_core::internal::export::Mask;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let secret = "Zq7".repeat(12);
    let text = format!("{before} ghp_{secret} {after}");
    let mut masker = Masker::new("/root", &before[..before.floor_char_boundary(20)]);

    let (found, mut at) = (masker.find(&text), 0);
    for (bytes, _) in &found {
        assert!(at <= bytes.start && !bytes.is_empty() && !text[bytes.clone()].contains('\n'));
        at = bytes.end;
    }
    let token = before.len() + 1..text.len() - after.len() - 1;
    assert!(found.iter().any(|(bytes, _)| bytes.start <= token.start && token.end <= bytes.end));
    assert_eq!(masker.apply(&text).matches('\n').count(), text.matches('\n').count());
});
