//! The top-level help, which lists the commands in groups. clap itself knows only one list.

use clap::Command;

/// Each command's description is its doc comment in `cli.rs`.
const GROUPS: [(&str, &[&str]); 4] = [
    ("Find", &["watch", "list", "search"]),
    ("Read", &["print", "view", "summary", "diff", "review", "export"]),
    ("Work", &["chat", "resume"]),
    ("Set up", &["demo", "skill", "completions", "man"]),
];

/// For `-h`: it fits a screen of 80 columns and 24 rows, with the next prompt.
pub fn short(program: Command) -> Command {
    let (usage, commands) = (program.get_styles().get_usage(), commands(&program));
    let template = format!(
        "{{about}}\n\
         {usage}Usage:{usage:#} toolfold [COMMAND | FILE]   With neither, pick a saved conversation\n\
         {commands}\n\
         For flags and examples, see `toolfold --help` and `toolfold COMMAND -h`."
    );
    program.help_template(template)
}

/// For `--help`.
pub fn long(program: Command) -> Command {
    let (header, commands) = (program.get_styles().get_header(), commands(&program));
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{commands}\n\
         {header}Arguments:{header:#}\n{{positionals}}\n\n\
         {header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    program.help_template(template)
}

/// A row for each command, and an empty one before each group.
fn commands(program: &Command) -> String {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut rows = String::new();
    for (group, names) in GROUPS {
        rows.push('\n');
        for (index, name) in names.iter().enumerate() {
            let group = if index == 0 { group } else { "" };
            let gap = " ".repeat(8 - group.len());
            let about = program.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            rows +=
                &format!("{header}{group}{header:#}{gap}{literal}{name:<13}{literal:#}{about}\n");
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_is_in_exactly_one_group() {
        let program = Cli::command();
        let mut defined: Vec<&str> = program.get_subcommands().map(Command::get_name).collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        defined.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, defined);
    }
}
