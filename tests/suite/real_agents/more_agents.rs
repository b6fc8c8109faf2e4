//! Cline, Grok Build, Kilo and Kimi Code, each through one short conversation.

use std::fs;

use serde_json::{Value, json};

use super::{IDLE, Run, calling, has_run_a_while};
use crate::program::{Home, finish, fixture};

const TAX: &str = "/home/dev/shop/src/tax.py";
const RAISED: &str = "-VAT_PERCENT = 19\n+VAT_PERCENT = 20\n";

fn threads(agent: &str) -> [(&'static str, Value); 4] {
    let (old, new) = ("VAT_PERCENT = 19", "VAT_PERCENT = 20");
    let [(read, file), (edit, change)] = match agent {
        "cline" => [
            ("read_files", json!({"files": [{"path": TAX}]})),
            ("editor", json!({"path": TAX, "old_text": old, "new_text": new})),
        ],
        "grok" => [
            ("read_file", json!({"target_file": TAX})),
            ("search_replace", json!({"file_path": TAX, "old_string": old, "new_string": new})),
        ],
        "kilo" => [
            ("read", json!({"filePath": TAX})),
            ("edit", json!({"filePath": TAX, "oldString": old, "newString": new})),
        ],
        _ => [
            ("Read", json!({"path": TAX})),
            ("Edit", json!({"path": TAX, "old_string": old, "new_string": new})),
        ],
    };
    let running = |id, command: &str| match agent {
        "cline" => calling(id, "run_commands", json!({"commands": [command]})),
        "grok" => calling(
            id,
            "run_terminal_command",
            json!({"command": command, "description": "Run it"}),
        ),
        "kilo" => calling(id, "bash", json!({"command": command, "description": "Run it"})),
        _ => calling(id, "Bash", json!({"command": command})),
    };
    [
        (
            "Raise the tax",
            json!([calling("1", read, file), calling("2", edit, change), {"text": "Raised."}]),
        ),
        ("Remove the readme", json!([running("3", "rm -f README.md"), {"text": "Went on."}])),
        ("Rebuild the index", json!([running("4", "sh scripts/reindex.sh"), {"text": "Rebuilt."}])),
        ("Say hello", json!([{"text": "Hello there."}])),
    ]
}

/// Runs a shell script in the rig, with what an earlier run has left there.
fn output_in_rig(home: &Home, agent: &str, script: &str) -> String {
    let mut rig = home.command(fixture("rig/with-agent").to_str().unwrap());
    rig.env("AGENTS_DIR", std::env::var("AGENTS_DIR").unwrap_or_default());
    rig.env("RUN_DIR", home.path()).arg(agent).arg(home.path().join("script.json"));
    let output = finish(rig.args(["sh", "-ec", &format!("PATH=/home:$PATH; {script}")]), b"");
    assert_eq!(output.code, 0, "{script}\n{}{}", output.stdout, output.stderr);
    output.stdout
}

pub fn works_with(agent: &str, headless: &str) {
    let (home, threads) = (Home::new(), threads(agent));
    let mut run = Run::scripted(&home, agent, &threads, &[]);
    run.turn(0, |screen| screen.contains("Raised.") && screen.contains(IDLE));
    run.turn(1, |screen| screen.contains("  rejected") && screen.contains(IDLE));
    run.turn(2, has_run_a_while);
    run.terminal.press("\x1b");
    run.terminal.shows(IDLE);
    run.turn(3, |screen| screen.contains("Hello there.") && screen.contains(IDLE));
    let drawn = ["✓ Edit src/tax.py  +1 -1", "⊘ Shell rm -f README.md  rejected", "Hello there."];
    run.quit_having_drawn(&[&drawn[..], &["3 + VAT_PERCENT = 20", ".sh  cancelled"]].concat());
    assert!(home.path().join("dev/shop/README.md").exists());

    let run = Run::scripted(&home, agent, &threads, &["--continue"]);
    run.terminal.shows("Hello there.");
    run.quit_having_drawn(&drawn);

    for (command, wanted) in [
        ("list --json", r#""state":"done""#),
        ("search Raised", "Raised."),
        ("summary", "src/tax.py  +1 -1"),
        ("diff", RAISED),
        ("review", "1 hunk from turn 1"),
    ] {
        let output = output_in_rig(&home, agent, &format!("toolfold {command}"));
        assert!(output.contains(wanted), "{command}\n{output}");
    }

    let piped = format!(
        "git checkout -q .; {headless} 'Raise the tax' </dev/null | toolfold print --check"
    );
    let drawn = output_in_rig(&home, agent, &piped);
    assert!(drawn.contains("✓ Edit src/tax.py  +1 -1") && drawn.contains("Raised."), "{drawn}");
    let tax = fs::read_to_string(home.path().join("dev/shop/src/tax.py")).unwrap();
    assert!(tax.contains("VAT_PERCENT = 20"));
}
