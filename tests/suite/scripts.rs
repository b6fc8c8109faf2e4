//! Holds every form of every agent against the script that its model played.

use crate::{
    homes::saved_log,
    program::{drawing, fixture},
};

/// The calls that do not fold, in order, as their rows begin. `*` stands for any text.
type Calls = &'static [&'static str];

struct Scenario {
    agents: &'static [&'static str],
    name: &'static str,
    calls: Calls,
    /// The first turn's recap, which counts the folded calls too.
    recap: &'static str,
}

const LEDGER: &[&str] = &["claude", "codex"];

const SCENARIOS: [Scenario; 8] = [
    Scenario {
        agents: &["copilot", "gemini", "opencode", "pi", "qwen"],
        name: "fix-bug",
        calls: &[
            "✓ Edit *src/pricing.py  +1 -1",
            "✓ WriteFile *CHANGELOG.md  +3 -0",
            "✓ Shell sh test.sh",
        ],
        recap: "Ran 1 command, searched 2 patterns, read 5 files, listed 1 directory, edited 1 file, wrote 1 file",
    },
    Scenario {
        agents: LEDGER,
        name: "fix-bug",
        calls: &[
            "✓ Edit *src/money.py  +1 -1",
            "✓ WriteFile *CHANGELOG.md  +3 -0",
            "✓ Shell ./test.sh",
        ],
        recap: "Ran 1 command, searched 2 patterns, read 6 files, listed 1 directory, edited 1 file, wrote 1 file",
    },
    Scenario {
        agents: &["gemini", "kilo", "opencode", "qwen"],
        name: "trouble",
        calls: &[
            "✗ ReadFile *src/coupons.py",
            "✗ Shell sh test.sh  exit 1",
            "✗ Edit *src/tax.py",
            "✓ Shell sh scripts/orders.sh",
            "⊘ Shell rm -r docs  rejected",
            "⊘ Shell sh scripts/reindex.sh  cancelled",
        ],
        recap: "Ran 3 commands, read 2 files · 3 failed, 1 stopped",
    },
    Scenario {
        agents: &["copilot", "pi"],
        name: "trouble",
        calls: &[
            "✗ ReadFile *src/coupons.py",
            "✗ Shell sh test.sh  exit 1",
            "✗ Edit *src/tax.py",
            "✓ Shell sh scripts/orders.sh",
            "✗ Shell sh -c *'  exit 3",
            "⊘ Shell rm -r docs  rejected",
            "⊘ Shell sh scripts/reindex.sh  cancelled",
        ],
        recap: "Ran 4 commands, read 2 files · 4 failed, 1 stopped",
    },
    Scenario {
        agents: LEDGER,
        name: "trouble",
        calls: &[
            "✗ *src/missing.py",
            "✗ Shell ./test.sh  exit 1",
            "✗ Edit src/money.py",
            "✓ Shell ./scripts/dump.sh",
            "⊘ Shell rm README.md  rejected",
            "⊘ Shell ./scripts/soak.sh  cancelled",
        ],
        recap: "Ran 3 commands, read 2 files · 3 failed, 1 stopped",
    },
    Scenario {
        agents: &["cline"],
        name: "trouble",
        calls: &[
            "✗ ReadFile *src/coupons.py",
            "✓ Edit *src/tax.py  +1 -1",
            "✗ Edit *src/tax.py",
            "✓ WriteFile *CHANGES.md  +3 -0",
            "✗ WriteFile *CHANGES.md",
            "✓ Edit *CHANGES.md  +1 -0",
            "✓ Shell echo asking",
            "✗ Shell sh -c *'  exit 3",
            "✓ Shell seq",
            "✓ Agent Find out",
            "⊘ Shell rm -r docs  rejected",
            "⊘ Shell sh scripts/reindex.sh  cancelled",
        ],
        recap: "Ran 5 commands, searched 1 pattern, read 5 files, edited 3 files, wrote 1 file, ran 1 agent · 5 failed, 1 stopped",
    },
    Scenario {
        agents: &["grok"],
        name: "trouble",
        calls: &[
            "✓ Plan  0 of 2 done",
            "✗ ReadFile *src/coupons.py",
            "✓ Edit *src/tax.py  +1 -1",
            "✗ Edit *src/tax.py",
            "✓ WriteFile *CHANGES.md  +3 -0",
            "✗ Shell sh -c *'  exit 3",
            "✓ Shell seq",
            "✓ Agent Check the labels",
            "⊘ Shell rm -r docs  rejected",
            "✓ Plan  1 of 2 done",
            "⊘ Shell echo indexing; sleep 60  cancelled",
        ],
        recap: "Ran 4 commands, searched 1 pattern, read 5 files, listed 1 directory, edited 2 files, wrote 1 file, ran 1 agent · 4 failed, 1 stopped",
    },
    Scenario {
        agents: &["kimi"],
        name: "trouble",
        calls: &[
            "✓ Todo  0 of 2 done",
            "✗ ReadFile *src/coupons.py",
            "✓ Edit *src/tax.py  +1 -1",
            "✗ Edit *src/tax.py",
            "✓ WriteFile *CHANGES.md  +3 -0",
            "✓ Edit CHANGES.md  +1 -0",
            "✗ Shell sh -c *'  exit 3",
            "✓ Shell seq",
            "✓ Agent Check the labels",
            "⊘ Shell rm -r docs  rejected",
            "✓ Todo  1 of 2 done",
            "⊘ Shell sh scripts/reindex.sh  cancelled",
        ],
        recap: "Ran 4 commands, searched 2 patterns, read 5 files, edited 3 files, wrote 1 file, ran 1 agent, used 2 tools · 4 failed, 1 stopped",
    },
];

/// What a form does not carry, as `docs/agents.md` lists it: the form, a part of what the script
/// did, and what can be drawn instead. An empty row is left out.
const LACKS: &[(&str, &[(&str, &str)])] = &[
    (
        "cline/trouble.acp",
        &[
            ONE_BATCH[0],
            ONE_BATCH[1],
            (
                "Agent Find out",
                "Agent Find out\n✓ Edit docs/pricing.md\n✗ Shell sh test.sh  exit 1",
            ),
            ("5 commands", "4 commands"),
            ("read 5", "read 4"),
        ],
    ),
    (
        "cline/trouble.acp-load",
        &[
            ONE_BATCH[0],
            ONE_BATCH[1],
            ("5 commands", "3 commands"),
            ("read 5 files, edited 3", "read 2 files, edited 2"),
            ("5 failed", "4 failed"),
        ],
    ),
    ("cline/trouble.stream", &[NEVER_ASKS, NONE_STOPPED, NEVER_ENDED]),
    (
        "codex/fix-bug.acp-v2",
        &[(
            "2 patterns, read 6 files, listed 1 directory",
            "1 pattern, read 6 files, listed 2 directories",
        )],
    ),
    ("codex/fix-bug.stream", &[("  +1 -1", ""), ("  +3 -0", "")]),
    ("codex/trouble.acp", &[("✗ Edit src/money.py", ""), ("3 failed", "2 failed")]),
    (
        "codex/trouble.stream",
        &[("✗ Edit src/money.py", ""), ("3 failed", "2 failed"), ("cancelled", "unfinished")],
    ),
    ("copilot/trouble.acp-load", &[NEVER_ENDED]),
    ("gemini/trouble.acp", &[("sh test.sh  exit 1", "sh test.sh  failure in its output")]),
    (
        "gemini/trouble.acp-load",
        &[
            ("✗ ReadFile *src/coupons.py", "✗ ReadFile"),
            ("✗ Shell sh test.sh  exit 1", "✓ Shell"),
            (" *src/tax.py", ""),
            (" sh scripts/orders.sh", ""),
            (" rm -r docs  rejected", "  unfinished"),
            (" sh scripts/reindex.sh", ""),
            ("3 failed", "2 failed"),
        ],
    ),
    ("gemini/trouble.log-headless", &[NEVER_ENDED]),
    (
        "gemini/trouble.stream",
        &[("sh test.sh  exit 1", "sh test.sh  failure in its output"), SECOND_PROMPT],
    ),
    // The rejection ends the turn, so the list is updated in the last one.
    (
        "grok/trouble.acp",
        &[("✓ Plan  1 of 2 done", ""), ("60  cancelled", "60  cancelled\n✓ Plan  1 of 2 done")],
    ),
    ("grok/trouble.stream", &[SUBAGENT_UNMARKED, NEVER_ENDED]),
    // A signal ends the run before it has written its call.
    (
        "grok/trouble.stream-messages",
        &[SUBAGENT_UNMARKED, ("⊘ Shell echo indexing; sleep 60  cancelled", "")],
    ),
    (
        "kilo/trouble.stream",
        &[SECOND_PROMPT, ("rejected", "rejected\n✗ run ended with an auto-rejected")],
    ),
    ("kimi/trouble.acp", &[SUBAGENT_UNSEEN[0], SUBAGENT_UNSEEN[1]]),
    (
        "kimi/trouble.acp-load",
        &[SUBAGENT_UNSEEN[0], SUBAGENT_UNSEEN[1], ("4 commands", "3 commands")],
    ),
    (
        "kimi/trouble.stream",
        &[
            SUBAGENT_UNSEEN[0],
            SUBAGENT_UNSEEN[1],
            ("4 commands", "3 commands"),
            NEVER_ASKS,
            NONE_STOPPED,
        ],
    ),
    ("opencode/trouble.stream", &[SECOND_PROMPT]),
    ("pi/trouble.acp", &[NEVER_ASKS, NONE_STOPPED]),
    (
        "pi/trouble.acp-load",
        &[
            ("⊘ Shell rm -r docs  rejected", "✓ Shell"),
            NONE_STOPPED,
            (" *src/coupons.py", ""),
            (" sh test.sh", ""),
            (" *src/tax.py", ""),
            (" sh scripts/orders.sh", ""),
            (" sh -c *'", ""),
            (" sh scripts/reindex.sh", ""),
        ],
    ),
    ("pi/trouble.log", &[NEVER_ASKS, NONE_STOPPED, NEVER_ENDED]),
    ("pi/trouble.log-acp", &[NEVER_ASKS, NONE_STOPPED]),
    ("pi/trouble.stream", &[NEVER_ASKS, NONE_STOPPED, NEVER_ENDED]),
    ("qwen/trouble.acp", &[(" *src/tax.py", "")]),
    ("qwen/trouble.stream", &[SECOND_PROMPT]),
];

/// These streams end after the first prompt.
const SECOND_PROMPT: (&str, &str) = ("⊘ Shell sh scripts/reindex.sh  cancelled", "");

/// Two commands are one call.
const ONE_BATCH: [(&str, &str); 2] =
    [("✓ Shell echo asking", "✗ Shell echo asking"), ("✗ Shell sh -c *'  exit 3", "")];
const SUBAGENT_UNMARKED: (&str, &str) =
    ("the labels", "the labels\n✓ Edit *docs/pricing.md\n✗ Shell sh test.sh  exit 1");
const SUBAGENT_UNSEEN: [(&str, &str); 2] =
    [("read 5 files, edited 3", "read 3 files, edited 2"), ("4 failed", "3 failed")];

const NEVER_ENDED: (&str, &str) = ("cancelled", "unfinished");
/// pi has no approvals, so the command runs.
const NEVER_ASKS: (&str, &str) = ("⊘ Shell rm -r docs  rejected", "✓ Shell rm -r docs");
const NONE_STOPPED: (&str, &str) = (", 1 stopped", "");

fn fits(row: &str, pattern: &str) -> bool {
    let (start, rest) = pattern.split_once('*').unwrap_or((pattern, ""));
    row.strip_prefix(start).is_some_and(|row| row.contains(rest))
}

/// A summary, a gathering call in a group that a failure has expanded, or a late result.
fn is_beside_the_point(row: &str) -> bool {
    let gathers = ["✓ Read", "✓ Searched", "✓ Shell cat ", "✓ Shell sed ", "✓ Shell nl "];
    gathers.iter().any(|start| row.starts_with(start)) || row.ends_with("continued from above")
}

fn has_the_calls_categories_and_statuses_of_its_script(path: &str) {
    let (agent, name) = path.split_once('/').unwrap();
    let is_played =
        |scenario: &&Scenario| scenario.agents.contains(&agent) && name.starts_with(scenario.name);
    let scenario = SCENARIOS.iter().find(is_played).unwrap();
    let lacks = LACKS.iter().find(|entry| entry.0 == path.rsplit_once('.').unwrap().0);
    let lacks = lacks.map_or(&[][..], |entry| entry.1);
    let possible = |text: &str| {
        lacks.iter().fold(text.to_owned(), |text, (lost, left)| text.replace(lost, left))
    };
    let expected = possible(&scenario.calls.join("\n"));
    let expected: Vec<&str> = expected.lines().filter(|call| !call.is_empty()).collect();

    let is_in_home = name.ends_with(".home");
    let drawn = if is_in_home { drawing(&saved_log(scenario.name, agent)) } else { drawing(path) };
    let rows: Vec<&str> = drawn
        .lines()
        .filter(|row| row.starts_with(['✓', '✗', '⊘']) && !is_beside_the_point(row))
        .collect();
    let agrees = rows.len() == expected.len()
        && rows.iter().zip(&expected).all(|(row, call)| fits(row, call));
    assert!(agrees, "{path}: {rows:#?} should be {expected:#?}");
    let recap = drawn.lines().skip_while(|row| !row.starts_with("Ran "));
    let recap: Vec<&str> = recap.take_while(|row| !row.is_empty()).collect();
    assert_eq!(without_time_and_usage(&recap.join(" ")), possible(scenario.recap), "{path}");
    assert!(
        !drawn.contains("def total") && !drawn.contains("import "),
        "{path} shows what was read"
    );
    let is_bookkeeping = |row: &&str| row.starts_with("> <") || row.starts_with("> [");
    assert_eq!(drawn.lines().find(is_bookkeeping), None, "{path}");
}

macro_rules! forms {
    ($($test:ident: $path:literal,)*) => {
        const FORMS: &[&str] = &[$($path),*];
        $(#[test]
        fn $test() {
            has_the_calls_categories_and_statuses_of_its_script($path);
        })*
    };
}

forms! {
    claude_fix_bug_shell_stream: "claude/fix-bug-shell.stream.jsonl",
    claude_fix_bug_acp_v2: "claude/fix-bug.acp-v2.jsonl",
    claude_fix_bug_log: "claude/fix-bug.log.jsonl",
    claude_fix_bug_stream_partial: "claude/fix-bug.stream-partial.jsonl",
    claude_trouble_acp_load: "claude/trouble.acp-load.jsonl",
    claude_trouble_acp_terminal: "claude/trouble.acp-terminal.jsonl",
    claude_trouble_acp_v2: "claude/trouble.acp-v2.jsonl",
    claude_trouble_acp: "claude/trouble.acp.jsonl",
    claude_trouble_log: "claude/trouble.log.jsonl",
    claude_trouble_stream: "claude/trouble.stream.jsonl",
    cline_trouble_acp_load: "cline/trouble.acp-load.jsonl",
    cline_trouble_acp: "cline/trouble.acp.jsonl",
    cline_trouble_log: "cline/trouble.log.home",
    cline_trouble_stream: "cline/trouble.stream.jsonl",
    codex_fix_bug_acp_v2: "codex/fix-bug.acp-v2.jsonl",
    codex_fix_bug_log: "codex/fix-bug.log.jsonl",
    codex_fix_bug_stream: "codex/fix-bug.stream.jsonl",
    codex_trouble_direct_log: "codex/trouble-direct.log.jsonl",
    codex_trouble_acp: "codex/trouble.acp.jsonl",
    codex_trouble_log_headless: "codex/trouble.log-headless.jsonl",
    codex_trouble_stream: "codex/trouble.stream.jsonl",
    copilot_fix_bug_acp: "copilot/fix-bug.acp.jsonl",
    copilot_fix_bug_log: "copilot/fix-bug.log.jsonl",
    copilot_fix_bug_stream: "copilot/fix-bug.stream.jsonl",
    copilot_trouble_acp_load: "copilot/trouble.acp-load.jsonl",
    copilot_trouble_acp: "copilot/trouble.acp.jsonl",
    copilot_trouble_log_acp: "copilot/trouble.log-acp.jsonl",
    copilot_trouble_log: "copilot/trouble.log.jsonl",
    copilot_trouble_stream: "copilot/trouble.stream.jsonl",
    gemini_fix_bug_acp: "gemini/fix-bug.acp.jsonl",
    gemini_fix_bug_log: "gemini/fix-bug.log.jsonl",
    gemini_fix_bug_stream: "gemini/fix-bug.stream.jsonl",
    gemini_trouble_acp_load: "gemini/trouble.acp-load.jsonl",
    gemini_trouble_acp: "gemini/trouble.acp.jsonl",
    gemini_trouble_log_headless: "gemini/trouble.log-headless.jsonl",
    gemini_trouble_stream: "gemini/trouble.stream.jsonl",
    grok_trouble_acp: "grok/trouble.acp.jsonl",
    grok_trouble_log: "grok/trouble.log.home",
    grok_trouble_stream: "grok/trouble.stream.jsonl",
    grok_trouble_stream_messages: "grok/trouble.stream-messages.jsonl",
    kilo_trouble_acp_load: "kilo/trouble.acp-load.jsonl",
    kilo_trouble_acp: "kilo/trouble.acp.jsonl",
    kilo_trouble_log: "kilo/trouble.log.json",
    kilo_trouble_stream: "kilo/trouble.stream.jsonl",
    kimi_trouble_acp_load: "kimi/trouble.acp-load.jsonl",
    kimi_trouble_acp: "kimi/trouble.acp.jsonl",
    kimi_trouble_log: "kimi/trouble.log.home",
    kimi_trouble_stream: "kimi/trouble.stream.jsonl",
    opencode_fix_bug_acp: "opencode/fix-bug.acp.jsonl",
    opencode_fix_bug_log: "opencode/fix-bug.log.json",
    opencode_fix_bug_stream: "opencode/fix-bug.stream.jsonl",
    opencode_trouble_acp: "opencode/trouble.acp.jsonl",
    opencode_trouble_log: "opencode/trouble.log.json",
    opencode_trouble_stream: "opencode/trouble.stream.jsonl",
    pi_fix_bug_acp: "pi/fix-bug.acp.jsonl",
    pi_fix_bug_log: "pi/fix-bug.log.jsonl",
    pi_fix_bug_stream: "pi/fix-bug.stream.jsonl",
    pi_trouble_acp_load: "pi/trouble.acp-load.jsonl",
    pi_trouble_acp: "pi/trouble.acp.jsonl",
    pi_trouble_log_acp: "pi/trouble.log-acp.jsonl",
    pi_trouble_log: "pi/trouble.log.jsonl",
    pi_trouble_stream: "pi/trouble.stream.jsonl",
    qwen_fix_bug_acp: "qwen/fix-bug.acp.jsonl",
    qwen_fix_bug_log: "qwen/fix-bug.log.jsonl",
    qwen_fix_bug_stream_partial: "qwen/fix-bug.stream-partial.jsonl",
    qwen_trouble_acp_load: "qwen/trouble.acp-load.jsonl",
    qwen_trouble_acp: "qwen/trouble.acp.jsonl",
    qwen_trouble_log: "qwen/trouble.log.jsonl",
    qwen_trouble_stream: "qwen/trouble.stream.jsonl",
}

#[test]
fn each_recording_of_a_script_has_its_test() {
    for scenario in &SCENARIOS {
        for agent in scenario.agents {
            for file in std::fs::read_dir(fixture("recordings").join(agent)).unwrap() {
                let name = file.unwrap().file_name().into_string().unwrap();
                if name.starts_with(scenario.name) && !name.contains("script") {
                    assert!(FORMS.contains(&&*format!("{agent}/{name}")), "{agent}/{name}");
                }
            }
        }
    }
}

/// Each recording is a run of its own, and not every form tells what that took.
fn without_time_and_usage(recap: &str) -> String {
    let is_count =
        |part: &&str| ["Ran ", "failed", "stopped"].iter().any(|word| part.contains(word));
    recap.split(" · ").filter(is_count).collect::<Vec<_>>().join(" · ")
}
