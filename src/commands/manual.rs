//! `toolfold man` and `toolfold completions`, both made from the definition of the command line.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::CommandFactory;

use crate::{cli::Cli, error::Result};

pub fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "toolfold", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

pub fn page() -> Result<ExitCode> {
    write_page(&mut io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}

/// One page, with a section for each command.
fn write_page(out: &mut dyn Write) -> io::Result<()> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let page = clap_mangen::Man::new(cli.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_description_section(out)?;
    page.render_options_section(out)?;
    write_examples(&cli, out)?;
    for command in cli.get_subcommands() {
        let (page, mut body) = (clap_mangen::Man::new(command.clone()), Vec::new());
        page.render_synopsis_section(&mut body)?;
        page.render_description_section(&mut body)?;
        page.render_options_section(&mut body)?;
        writeln!(out, ".SH \"TOOLFOLD {}\"", command.get_name().to_uppercase())?;
        for line in String::from_utf8_lossy(&body).lines() {
            writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
        write_examples(command, out)?;
    }
    Ok(())
}

fn write_examples(command: &clap::Command, out: &mut dyn Write) -> io::Result<()> {
    let Some(examples) = command.get_after_help() else { return Ok(()) };
    writeln!(
        out,
        ".PP\n.nf\n{}\n.fi",
        examples.to_string().replace('-', "\\-").replace('\'', "\\(aq")
    )
}

/// What teaches an agent to recall past conversations.
pub fn skill() -> Result<ExitCode> {
    crate::terminal::write(include_str!("../../assets/SKILL.md"))?;
    Ok(ExitCode::SUCCESS)
}
