//! Input as people really save it, for every format.

use std::fs;

use serde_json::Value;

use crate::program::{Output, fixture, recording, run};

const FORMATS: [&str; 11] = [
    "claude/trouble.acp.jsonl",
    "claude/trouble.log.jsonl",
    "claude/trouble.stream.jsonl",
    "codex/trouble.log-headless.jsonl",
    "codex/trouble.stream.jsonl",
    "gemini/trouble.log-headless.jsonl",
    "gemini/trouble.stream.jsonl",
    "opencode/trouble.stream.jsonl",
    "qwen/trouble.acp.jsonl",
    "qwen/trouble.log.jsonl",
    "qwen/trouble.stream.jsonl",
];

/// Calls `check` with each format's text and its drawing.
fn for_each_format(check: impl Fn(&str, &str, &str)) {
    for name in FORMATS {
        let text = fs::read_to_string(recording(name)).unwrap();
        check(name, &text, &run(&[], &text).stdout);
    }
}

fn records(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn reversed(value: Value) -> Value {
    match value {
        Value::Object(map) => {
            map.into_iter().rev().map(|(key, value)| (key, reversed(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(reversed).collect(),
        other => other,
    }
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_way_of_saving_draws_the_same() {
    for_each_format(|name, text, clean| {
        let each = |change: &dyn Fn(Value) -> String| {
            records(text).into_iter().map(|record| change(record) + "\n").collect::<String>()
        };
        let kinds: [(&str, Vec<u8>); 9] = [
            ("bom-crlf", format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
            ("utf-16le", utf16(text, u16::to_le_bytes)),
            ("utf-16be", utf16(text, u16::to_be_bytes)),
            ("indented", each(&|record| format!("{record:#}")).into()),
            ("array", format!("{:#}", Value::Array(records(text))).into()),
            ("compact array", Value::Array(records(text)).to_string().into()),
            (
                "time stamps",
                each(&|record| format!("2026-01-02T03:04:05.0000000Z {record}")).into(),
            ),
            ("key order", each(&|record| reversed(record).to_string()).into()),
            ("no last newline", text.trim_end().into()),
        ];
        for (kind, bytes) in kinds {
            assert_eq!(
                run(&[], bytes),
                Output { code: 0, stdout: clean.to_owned(), stderr: String::new() },
                "{name}, {kind}"
            );
        }
    });
}

#[test]
fn a_single_document_can_be_saved_in_those_ways_too() {
    let text = fs::read_to_string(recording("opencode/trouble.log.json")).unwrap();
    let compact = reversed(serde_json::from_str(&text).unwrap()).to_string();
    for bytes in [
        utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        compact.into(),
        format!("Exporting session\n{text}").into(),
    ] {
        assert_eq!(run(&[], bytes).stdout, run(&[], &text).stdout);
    }
}

/// An export with `more` further turns, each of which says its number.
fn long_export(more: usize, padding: usize) -> Value {
    let text = fs::read_to_string(recording("opencode/trouble.log.json")).unwrap();
    let mut export: Value = serde_json::from_str(&text).unwrap();
    export["messages"].as_array_mut().unwrap().extend((0..more).map(|number| {
        let parts = serde_json::json!([{"type": "text", "text": format!("Turn {number}")}]);
        serde_json::json!({"info": {"role": "user", "pad": "x".repeat(padding)}, "parts": parts})
    }));
    export["after"] = serde_json::json!({"the": ["messages]"]});
    export
}

#[test]
fn a_large_document_is_read_message_by_message_and_draws_as_a_small_one() {
    let small = run(&[], long_export(20, 0).to_string());
    assert!(small.stdout.ends_with("> Turn 19\n"), "{small:?}");
    let large = long_export(20, 50_000);
    assert_eq!(run(&[], large.to_string()), small);
    assert_eq!(run(&[], format!("{large:#}\n")), small);
}

#[test]
fn a_document_that_is_cut_short_is_drawn_as_far_as_it_goes() {
    for export in [long_export(3, 0), long_export(3, 200_000)] {
        for text in [export.to_string(), format!("{export:#}")] {
            let output = run(&[], &text[..text.find("Turn 2").unwrap()]);
            assert!(output.code == 0 && output.stdout.ends_with("> Turn 1\n"), "{output:?}");
            assert!(output.stderr.contains("ends in the middle"), "{output:?}");
        }
    }
}

#[test]
fn text_that_is_not_valid_gets_the_replacement_character_and_one_warning() {
    for_each_format(|name, text, _| {
        let parts: Vec<&[u8]> = text.split("FAIL").map(str::as_bytes).collect();
        let output = run(&[], parts.join(&b"gr\xf6\xdfe FAIL"[..]));
        assert!(output.stdout.contains("gr\u{fffd}\u{fffd}e FAIL"), "{name}: {output:?}");
        let warnings: Vec<&str> = output.stderr.lines().collect();
        assert!(
            matches!(warnings[..], [one] if one.contains("not valid UTF-8")),
            "{name}: {output:?}"
        );
    });
}

#[test]
fn utf16_without_its_mark_is_named_as_the_cause() {
    let text = fs::read_to_string(recording(FORMATS[0])).unwrap();
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let output = run(&[], &utf16(&text, bytes)[2..]);
        assert!(
            output.code == 1 && output.stderr.contains("UTF-16 without a byte order mark"),
            "{output:?}"
        );
    }
}

#[test]
fn a_stray_record_of_another_format_does_not_fix_the_format() {
    let strays = [r#"{"type":"turn.started"}"#, r#"{"type":"thread.started","thread_id":"t"}"#];
    for_each_format(|name, text, clean| {
        for stray in strays {
            assert_eq!(run(&[], format!("{stray}\n{text}")).stdout, clean, "{name}");
        }
    });
}

#[test]
fn any_format_can_follow_any_other_in_one_input() {
    let texts = FORMATS.map(|name| fs::read_to_string(recording(name)).unwrap());
    let rows = |text: &str| {
        let drawn = run(&[], text).stdout;
        drawn
            .lines()
            .filter(|row| row.starts_with(['✗', '⊘']))
            .map(|row| row.chars().take(7).collect())
            .collect::<Vec<String>>()
    };
    let alone = texts.each_ref().map(|text| rows(text));
    for (a, b) in (0..FORMATS.len()).flat_map(|a| (0..FORMATS.len()).map(move |b| (a, b))) {
        // Within one format it would be the same conversation again.
        let kind = |at: usize| if FORMATS[at].contains("acp") { "acp" } else { &FORMATS[at][..4] };
        if kind(a) != kind(b) {
            let both = rows(&format!(
                "{}{}",
                texts[a],
                texts[b].replace("call_tr", "call_2").replace("toolu_", "toolu_2")
            ));
            assert_eq!(
                both,
                [&*alone[a], &*alone[b]].concat(),
                "{} then {}",
                FORMATS[a],
                FORMATS[b]
            );
        }
    }
}

#[test]
fn a_banner_is_named_and_a_future_record_is_counted() {
    for_each_format(|name, text, clean| {
        let future = r#"{"type":"something_new","method":"session/update","params":{"update":{"sessionUpdate":"something_new"}}}"#;
        let output = run(&[], format!("Welcome!\n{text}{future}\n{future}\n"));
        assert_eq!((output.code, &*output.stdout), (0, clean), "{name}");
        assert!(
            output.stderr.contains("line 1 skipped: not JSON: Welcome!")
                && output.stderr.contains("something_new (2)"),
            "{name}: {}",
            output.stderr
        );
    });
}

#[test]
fn a_crash_in_the_middle_of_a_record_costs_only_that_record() {
    for_each_format(|name, text, _| {
        let cut = text.find("FAIL").unwrap();
        let output = run(&[], [&text.as_bytes()[..cut], &"ö".as_bytes()[..1]].concat());
        assert!(output.code == 0 && output.stdout.contains('✗'), "{name}: {output:?}");
        assert!(
            output.stderr.contains(&format!("line {} ", text[..cut].lines().count())),
            "{name}: {output:?}"
        );
        // opencode writes a call only when it has ended.
        assert_eq!(
            output.stdout.contains("test.sh  unfinished"),
            !name.starts_with("opencode"),
            "{name}: {output:?}"
        );
    });
}

#[test]
fn half_a_surrogate_pair_and_escapes_in_output_stay_text() {
    for_each_format(|name, text, _| {
        let output = run(
            &["--color", "always"],
            text.replace("FAIL", r"\u001b[2J\u001b]0;TITLE\u0007cut\ud83dFAIL"),
        );
        assert!(
            output.stdout.contains("cut\u{fffd}FAIL")
                && !output.stdout.contains("TITLE")
                && !output.stdout.contains("[2J"),
            "{name}: {output:?}"
        );
    });
}

#[test]
fn a_stream_without_its_first_lines_still_draws() {
    for_each_format(|name, text, _| {
        let output = run(&[], &text[text[..text.find("FAIL").unwrap()].rfind('\n').unwrap()..]);
        assert!(
            output.code == 0
                && output.stdout.contains("FAIL")
                && output.stdout.contains("⊘ Shell rm"),
            "{name}: {output:?}"
        );
    });
}

#[test]
fn the_sample_files_give_their_stated_results() {
    let draw = |name: &str| run(&[fixture("awkward").join(name).to_str().unwrap()], "").stdout;
    let clean = "✓ Read 1 file  größe.py\n✗ Shell make test  exit 1\n    FAIL test_größe: 3 != 4\n\n\
                 One test fails: 日本語.\n\nRan 1 command, read 1 file · 1 failed\n";
    for name in [
        "clean.jsonl",
        "bom-crlf.jsonl",
        "utf-16.jsonl",
        "indented.json",
        "array.json",
        "time-stamps.log",
        "banner.jsonl",
        "future-record.jsonl",
    ] {
        assert_eq!(draw(name), clean, "{name}");
    }
    assert!(draw("cut-short.jsonl").contains("⊘ Shell make test  unfinished"));
    assert!(draw("lone-surrogate.jsonl").contains("FAIL cut \u{fffd} here"));
    assert!(draw("escapes.jsonl").contains("    100%\n    FAIL one test\n"));
}
