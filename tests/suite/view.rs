//! `toolfold view` in a terminal. Its keys are tested without one, in `src/view/pager/tests.rs`.

use std::{fs, io::Write};

use crate::{
    program::{BINARY, Home, claude_text, recording},
    terminal::{Terminal, eventually},
};

#[test]
fn it_opens_at_the_top_finds_what_a_read_returned_and_copies_it() {
    let home = Home::new();
    let mut terminal = Terminal::toolfold(&home, &["view", &recording("qwen/fix-bug.log.jsonl")]);
    terminal.shows("> The discount in the cart is wrong");
    assert!(!terminal.screen().contains("VAT_PERCENT"));
    terminal.press("/VAT_PERCENT\r");
    terminal.shows("VAT_PERCENT = 19");
    terminal.press("y");
    assert!(eventually(|| terminal.emulator().raw.contains("\x1b]52;c;")));
    terminal.press("q");
    assert_eq!(terminal.exit_code(), 0);
    terminal.is_restored();
}

#[test]
fn it_takes_keys_from_the_terminal_while_it_reads_a_pipe() {
    let script = format!("cat {} | {BINARY} view -", recording("opencode/trouble.log.json"));
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &["sh", "-c", &script]);
    terminal.shows("> Check the shop");
    terminal.press("G");
    terminal.shows("> Never mind");
}

#[test]
fn a_resize_rewraps_and_keeps_the_place() {
    let (home, paragraph) =
        (Home::new(), |number| claude_text(&format!("Paragraph {number}: {}", "word ".repeat(30))));
    home.write("log.jsonl", (0..100).map(paragraph).collect::<String>());
    let mut terminal = Terminal::toolfold(&home, &["view", "log.jsonl"]);
    terminal.shows("Paragraph 0:");
    terminal.press("/Paragraph 50\r");
    terminal.shows("▌ Paragraph 50:");
    terminal.resize(40, 20);
    terminal.shows("▌ Paragraph 50: word word word word word\n▏ word");
}

#[test]
fn following_copes_with_half_a_line_and_with_a_file_that_is_truncated_or_replaced() {
    let home = Home::new();
    let path = home.write(
        "log.jsonl",
        (0..100).map(|number| claude_text(&format!("Old {number}."))).collect::<String>(),
    );
    let terminal = Terminal::toolfold(&home, &["view", "--follow", "log.jsonl"]);
    terminal.shows("Old 99.");

    let (mut file, line) =
        (fs::File::options().append(true).open(&path).unwrap(), claude_text("Grown."));
    write!(file, "{}{}", claude_text("Whole."), &line[..30]).unwrap();
    terminal.shows("Whole.");
    write!(file, "{}", &line[30..]).unwrap();
    terminal.shows("Grown.");
    assert!(!terminal.screen().contains("warning"));

    fs::write(&path, claude_text("Truncated.")).unwrap();
    terminal.shows("Truncated.");
    fs::rename(home.write("new.jsonl", claude_text("Replaced.")), &path).unwrap();
    terminal.shows("Replaced.");
    terminal.stops_showing("Truncated.");
}

#[test]
fn piped_utf_16_has_its_summary_and_its_net_change() {
    let log =
        format!("\u{feff}{}", fs::read_to_string(recording("claude/fix-bug.log.jsonl")).unwrap());
    let home = Home::new();
    home.write("log", log.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let mut terminal = Terminal::start(&home, &["sh", "-c", &format!("cat log | {BINARY} view -")]);
    terminal.shows("> The total is one cent short");
    terminal.press("G");
    terminal.shows("end · ? help");
    terminal.press("s");
    terminal.shows("2 files changed");
    terminal.shows("src/money.py  +1 -1");
    terminal.press("c");
    terminal.shows("src/money.py  +1 -1 ─");
    terminal.shows("+     return round(");
}
