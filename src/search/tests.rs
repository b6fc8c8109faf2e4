use std::{fs, path::PathBuf, sync::LazyLock};
use toolfold_agents::internal::input::CHUNK;

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::json;

use super::{collector::HitOrder, passage::PassageKind, *};

fn found(bytes: &[u8], text: &str, is_regex: bool) -> (bool, usize) {
    let query = Query::new(&[text], is_regex, &[]).unwrap();
    let selection = Selection { most: 10, order: HitOrder::AsWritten };
    let hits = collect(bytes, Path::new("/nowhere/log"), &query, selection, &|| true).finish("");
    (Scan::new(&query).may_be_in(bytes), hits.map_or(0, |(hits, _)| hits.len()))
}

fn log_with_output(output: &str) -> String {
    let call = json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "make"}});
    let result = json!({"type": "tool_result", "tool_use_id": "1", "content": output});
    [("assistant", call), ("user", result)]
        .map(|(role, part)| {
            let message = json!({"role": role, "content": [part]});
            format!(
                "{}\n",
                json!({"type": role, "sessionId": "s", "uuid": role, "message": message})
            )
        })
        .concat()
}

/// With an escape for all that is not ASCII, and for the letters of `alphabet`.
fn escaped(json: &str, alphabet: &str) -> String {
    let escape = |c: char| match c.is_ascii() && !alphabet.contains(c) {
        true => c.to_string(),
        false => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect(),
    };
    json.chars().map(escape).collect()
}

/// Each saved log among the recordings, with the lines that a search can find in it.
static LOGS: LazyLock<Vec<(Vec<u8>, Vec<String>)>> = LazyLock::new(|| {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recordings")).unwrap();
    let files = folders.flat_map(|folder| fs::read_dir(folder.unwrap().path())).flatten();
    let mut paths: Vec<PathBuf> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.file_name().unwrap().to_str().unwrap().contains(".log"));
    paths.sort();
    let read = |path: &PathBuf| {
        let (bytes, mut lines) = (fs::read(path).unwrap(), Vec::new());
        decode(&*bytes, Path::new("/nowhere/log"), |_, block| {
            passage::walk(block, false, &mut |place, text| {
                // These are in part toolfold's own words, which no log holds.
                if !matches!(
                    place.kind,
                    PassageKind::Notice | PassageKind::Error | PassageKind::Plan
                ) {
                    lines.extend(text.lines().filter(|line| !line.is_empty()).map(str::to_owned));
                }
            });
            true
        });
        (bytes, lines)
    };
    paths.iter().map(read).filter(|(_, lines)| !lines.is_empty()).collect()
});

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_scan_never_misses_what_is_in_a_recording(log: Index, line: Index, start: Index, length in 1..40usize) {
        let (bytes, lines) = log.get(&LOGS);
        let line: Vec<char> = line.get(lines).chars().collect();
        let text: String = line[start.index(line.len())..].iter().take(length).collect();
        let query = Query::new(&[text.to_lowercase()], false, &[]).unwrap();
        prop_assert!(Scan::new(&query).may_be_in(bytes), "{text}");
    }

    #[test]
    fn the_scan_never_misses_what_is_escaped_coloured_or_at_a_chunks_end(
        letters in prop::collection::vec(("[qwQöÖςΣ𐐀名\"\\\\ /<é]", "(\x1b\\[1;31m|\x1b\\[K|\x1b\\(B|_\x08)?"), 1..12),
        alphabet in "[qwQ]{0,2}",
        is_ascii: bool,
        padding in prop_oneof![Just(0), CHUNK + 1500..CHUNK + 2000],
    ) {
        let text: String = letters.iter().map(|(letter, _)| &**letter).collect();
        let output: String = letters.iter().map(|(letter, colour)| format!("{colour}{letter}")).collect();
        let log = log_with_output(&format!("{}\n({output})", ".".repeat(padding)));
        let log = if is_ascii { escaped(&log, &alphabet) } else { log };
        prop_assert_eq!(found(log.as_bytes(), &format!("({})", text.to_lowercase()), false), (true, 1));
    }
}

#[test]
fn the_scan_rules_out_a_log_that_lacks_a_word() {
    let log = log_with_output("\x1b[31mthree\x1b[0m apples");
    assert_eq!(found(log.as_bytes(), "three apples", false), (true, 1));
    assert_eq!(found(log.as_bytes(), "three pears", false), (false, 0));
    assert_eq!(found(log.as_bytes(), r"(two|three)\s+app?les", true), (true, 1));
    assert_eq!(found(log.as_bytes(), r"(two|four)\s+apples", true), (false, 0));
    assert_eq!(found(log.as_bytes(), r"(pears)?\W[a-z]+$", true), (true, 1));
}

#[test]
fn composed_and_decomposed_letters_are_equal() {
    use unicode_normalization::UnicodeNormalization;

    for word in ["résumé", "Ångström", "tiệc", "한글", "がぎ", "йод", "\u{958}ल"] {
        let forms: [String; 3] = [word.to_owned(), word.nfc().collect(), word.nfd().collect()];
        for (written, typed) in forms.iter().flat_map(|a| forms.iter().map(move |b| (a, b))) {
            let log = log_with_output(written);
            assert_eq!(found(log.as_bytes(), typed, false), (true, 1), "{written:?} {typed:?}");
            assert_eq!(found(escaped(&log, "").as_bytes(), typed, false), (true, 1), "{written:?}");
        }
    }
    assert_eq!(found(log_with_output("cafe\u{301}").as_bytes(), "cafe", false).1, 0);
}

#[test]
fn case_counts_only_with_a_capital_and_keys_are_no_hits() {
    let log = log_with_output("Größe ÜBER");
    let hits = |text| found(log.as_bytes(), text, false).1;
    assert_eq!(
        ["größe über", "Größe", "Über", "tool_use_id", "content"].map(hits),
        [1, 1, 0, 0, 0]
    );
}
