//! The one definition of the command line, for parsing, help, completions and the manual page.

mod chat;
mod drawing;
pub mod examples;
pub mod find;
mod overview;
pub mod report;
mod turns;

use std::path::{Path, PathBuf};

use clap::{
    Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint,
    error::{ContextKind, ContextValue},
};

use self::drawing::width;
pub use self::{
    chat::ChatArgs,
    drawing::{Drawing, When},
    turns::{TurnArgs, TurnRange},
};

/// One quiet, fast terminal view for every coding agent.
///
/// Reads, searches and listings fold into one line. Edits, commands, subagents and failures always
/// show, with their results. With a FILE or a pipe, toolfold prints it. Alone in a terminal, it lets
/// you pick a saved conversation.
#[derive(Parser)]
#[command(name = "toolfold", version, args_conflicts_with_subcommands = true, after_help = examples::program(), max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub print: PrintArgs,
    /// Say on standard error which format was detected, where toolfold looked for logs, and why it skipped any
    #[arg(long, global = true, display_order = 900)]
    pub debug: bool,
}

impl Cli {
    /// Parses the program's arguments.
    pub fn read() -> Self {
        let mut words: Vec<_> = std::env::args_os().collect();
        // After any flag, clap takes a command's name for that of a file to print.
        if let [_, flag, name, ..] = &mut words[..]
            && flag == "--debug"
            && name.to_str().is_some_and(Command::has_subcommand)
        {
            std::mem::swap(flag, name);
        }
        let wants_short_help = words.iter().any(|word| word == "-h");
        let with_help = if wants_short_help { overview::short } else { overview::long };
        let matches = with_help(Self::command()).try_get_matches_from(&words);
        matches.and_then(|matches| Self::from_arg_matches(&matches)).unwrap_or_else(|error| {
            let word = words.get(1).and_then(|word| word.to_str());
            word.and_then(misspelt_command).unwrap_or(error).exit()
        })
    }
}

/// The error for a word that is no file, and nearly a command.
fn misspelt_command(word: &str) -> Option<clap::Error> {
    let commands = Command::augment_subcommands(clap::Command::new("toolfold"));
    let error = commands.try_get_matches_from(["toolfold", word]).err()?;
    let is_near = error.get(ContextKind::SuggestedSubcommand).is_some();
    (is_near && !Path::new(word).exists()).then_some(error)
}

/// The command that `word` is nearly.
pub fn nearest_command(word: &str) -> Option<String> {
    match misspelt_command(word)?.get(ContextKind::SuggestedSubcommand)? {
        ContextValue::Strings(names) => names.last().cloned(),
        _ => None,
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a saved conversation, or a running agent's output
    #[command(after_help = examples::print())]
    Print(PrintArgs),
    /// Work with an agent, over the Agent Client Protocol
    #[command(after_help = examples::chat())]
    Chat(ChatArgs),
    /// Page through a conversation, and open what is folded
    #[command(after_help = examples::view())]
    View {
        /// A conversation's file or id, or - for standard input [default: pick a saved one]
        #[arg(value_hint = ValueHint::FilePath)]
        file: Option<PathBuf>,
        /// Start at the end and keep up; without a file, follow this directory's latest conversation
        #[arg(short, long)]
        follow: bool,
        #[command(flatten)]
        turns: TurnArgs,
        #[command(flatten)]
        drawing: Drawing,
    },
    /// See what changed, what still fails and what it cost
    #[command(after_help = examples::summary())]
    Summary(report::SummaryArgs),
    /// Show the edits as one patch, rebuilt from the log alone
    #[command(after_help = examples::diff())]
    Diff(report::DiffArgs),
    /// Review Git's diff, with the call behind each hunk
    #[command(after_help = examples::review())]
    Review(report::ReviewArgs),
    /// Write Markdown, HTML or JSON, with secrets masked
    #[command(after_help = examples::export())]
    Export(report::ExportArgs),
    /// List this directory's saved conversations, newest first
    #[command(after_help = examples::list())]
    List(find::ListArgs),
    /// Find saved conversations by anything in them
    #[command(after_help = examples::search())]
    Search(find::SearchArgs),
    /// See which agents wait for you, are working or are done
    #[command(after_help = examples::watch())]
    Watch(find::WatchArgs),
    /// Go on with a conversation in its agent's own interface
    Resume {
        /// The conversation's id or log [default: this directory's latest conversation]
        #[arg(value_name = "ID", value_hint = ValueHint::FilePath)]
        conversation: Option<PathBuf>,
    },
    /// Print a SKILL.md that lets an agent search conversations
    #[command(after_help = examples::SKILL)]
    Skill,
    /// See toolfold at work, on a recording of a real agent
    Demo {
        /// Columns to draw in [default: the terminal's, or else 100]
        #[arg(long, value_name = "N", value_parser = width)]
        width: Option<usize>,
        #[command(flatten)]
        drawing: Drawing,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

#[derive(Args)]
pub struct PrintArgs {
    /// A conversation's file or id, or - for standard input; its format is detected
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// Columns to draw in [default: the terminal's, or else 100]
    #[arg(long, value_name = "N", value_parser = width)]
    pub width: Option<usize>,
    /// Exit with 3 if the run ended in an error, was cut off or never finished
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub turns: TurnArgs,
    #[command(flatten)]
    pub drawing: Drawing,
}
