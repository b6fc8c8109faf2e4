//! Whole drawings of real recordings, each read against its script.

use crate::program::{drawing, recording, run};

#[test]
fn whole_conversations() {
    let names = [
        "claude/background.log.jsonl",
        "claude/extras.log.jsonl",
        "claude/extras.stream.jsonl",
        "claude/trouble.acp-terminal.jsonl",
        "codex/extras.log.jsonl",
        "gemini/subagent-failed.log-headless.jsonl",
        "opencode/fix-bug.log.json",
        "qwen/background.acp-load.jsonl",
        "qwen/extras.acp.jsonl",
    ];
    for name in names {
        insta::assert_snapshot!(name.replace(['/', '.'], "-"), drawing(name));
    }
}

#[test]
fn narrow_and_in_ascii() {
    let output = run(&["--width", "30", "--ascii", &recording("claude/fix-bug.log.jsonl")], "");
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn partial_messages_draw_nothing_twice() {
    let after_prompt = |name| drawing(name).split_once("\n\n").unwrap().1.to_owned();
    assert_eq!(
        drawing("claude/fix-bug.stream-partial.jsonl").matches("Rounding fixes it.").count(),
        1
    );
    assert!(
        after_prompt("qwen/fix-bug.log.jsonl").ends_with(
            drawing("qwen/fix-bug.stream-partial.jsonl").split_once("✓ Shell").unwrap().1
        )
    );
}

#[test]
fn qwens_memory_and_subagent_come_through_in_every_form() {
    for name in ["qwen/extras.stream.jsonl", "qwen/extras.log.jsonl"] {
        let drawn = drawing(name);
        let expected = [
            "✓ Wrote 2 memories",
            "✓ Recalled 1 memory",
            "Ran 1 command, searched 1 pattern, read 1 file",
            "✗ warehouse.stock_level",
        ];
        expected
            .iter()
            .for_each(|text| assert!(drawn.contains(text), "{name}: no {text} in\n{drawn}"));
    }
}
