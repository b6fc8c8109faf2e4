//! `-h` and `--help`.

use crate::{
    program::{Home, run},
    terminal::Terminal,
};

/// The second column of the rows that list commands.
fn commands(help: &str) -> Vec<&str> {
    let rows = help.lines().skip_while(|row| !row.starts_with("Find"));
    let rows = rows.take_while(|row| !row.starts_with("For flags") && *row != "Arguments:");
    rows.filter_map(|row| row.get(8..)?.split(' ').next()).collect()
}

#[test]
fn the_short_help_fits_one_screen_with_the_next_prompt() {
    let home = Home::new();
    let terminal = Terminal::toolfold(&home, &["-h"]);
    terminal.shows("For flags and examples");
    let help = run(&["-h"], "").stdout;
    assert_eq!(terminal.screen().trim_end(), help.trim_end());
    assert!(help.lines().count() < 24, "{help}");
}

#[test]
fn the_long_help_has_the_same_commands_and_every_flag() {
    let [short, long] = ["-h", "--help"].map(|flag| run(&[flag], "").stdout);
    assert!(commands(&short).contains(&"review"));
    assert_eq!(commands(&long), commands(&short));
    assert_eq!(run(&["help"], "").stdout, long);
    let print = run(&["print", "-h"], "").stdout;
    let flags = print.split_whitespace().filter(|word| word.starts_with("--"));
    for flag in flags.filter(|flag| print.contains(&format!("   {flag} "))).chain(["--version"]) {
        assert!(long.contains(flag), "no {flag} in\n{long}");
    }
}

#[test]
fn no_commands_examples_wrap_at_80_columns() {
    for command in commands(&run(&["-h"], "").stdout) {
        let help = run(&[command, "-h"], "").stdout;
        assert!(help.contains(&format!("Usage: toolfold {command}")), "{help}");
        for row in help.lines().skip_while(|row| !row.starts_with("Example")) {
            assert!(row.len() <= 80, "{command}: {row}");
        }
    }
}
