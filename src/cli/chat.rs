//! The arguments of `toolfold chat`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::Drawing;
use crate::cli::examples;

#[derive(Args, Default)]
pub struct ChatArgs {
    #[arg(help = examples::agent_argument())]
    pub agent: Option<String>,
    /// A first prompt, sent as soon as the agent is ready
    pub prompt: Option<String>,
    /// Continue the latest conversation in this directory
    #[arg(short = 'c', long = "continue", conflicts_with = "resume")]
    pub latest: bool,
    /// Resume the conversation with this id or its first 8 characters, or pick one
    #[arg(short, long, value_name = "ID", num_args = 0..=1)]
    pub resume: Option<Option<String>>,
    /// Hand over: brief the agent on this conversation, a file or an id, with the first prompt
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub from: Option<PathBuf>,
    /// Work in this one of the agent's modes, such as `plan`; a wrong name lists them
    #[arg(long, value_name = "NAME")]
    pub mode: Option<String>,
    /// Use this one of the agent's models; a wrong name lists them
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// Save the raw protocol to a new file, which `toolfold print` can draw
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub record: Option<PathBuf>,
    /// Only append lines, without spinners or redrawing: for screen readers
    #[arg(long)]
    pub plain: bool,
    #[command(flatten)]
    pub drawing: Drawing,
    /// Any other agent's command line
    #[arg(last = true, value_name = "COMMAND", value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<String>,
}
