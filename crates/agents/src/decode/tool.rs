//! From a tool's native name, arguments and result to a call: what all agents have in common.

pub mod arguments;
mod describe;
pub mod outcome;
pub mod patch;
pub mod questions;
mod result;
pub mod shape;
pub mod steps;

use std::borrow::Cow;

use toolfold_core::{Call, Diff};

use self::{questions::AskedQuestion, shape::Shape};
use crate::{
    agent::Agent,
    shell::{Reading, Syntax},
};

/// A tool in one call: all that must be remembered in order to read its result.
#[derive(Clone)]
pub struct Tool {
    pub agent: &'static dyn Agent,
    /// The display name.
    pub name: Cow<'static, str>,
    pub shape: Shape,
    /// The file that the call changes, if it does.
    pub file: String,
    /// The syntax of its commands, unless they run in the user's shell.
    pub syntax: Option<Syntax>,
    /// For a command that only reads.
    pub reading: Option<Box<Reading>>,
    /// Whether its results can come in a code fence, as they do for clients that draw Markdown.
    pub may_be_fenced: bool,
    /// For a write, the patch to draw if it turns out to replace a text that is not known.
    overwriting: Option<Diff>,
    questions: Vec<AskedQuestion>,
}

impl Tool {
    pub fn new(
        agent: &'static dyn Agent,
        name: impl Into<Cow<'static, str>>,
        shape: Shape,
    ) -> Self {
        Self {
            agent,
            name: name.into(),
            shape,
            file: String::new(),
            syntax: None,
            reading: None,
            may_be_fenced: false,
            overwriting: None,
            questions: Vec::new(),
        }
    }

    /// The agent's tool with this native name. One that is not known keeps that name.
    pub fn of(agent: &'static dyn Agent, native: &str) -> Self {
        if let Some((name, shape)) = agent.tools().find(native) {
            return Self { syntax: agent.shell_syntax(native), ..Self::new(agent, name, shape) };
        }
        let name = match native.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            Some((server, tool)) => format!("{server}.{tool}"),
            None if native.is_empty() => "Tool".to_owned(),
            None => native.to_owned(),
        };
        Self::new(agent, name, Shape::Other)
    }

    /// `call` with this tool's name and category.
    pub fn named(&self, call: Call) -> Call {
        call.name(&*self.name).category(self.shape.category())
    }
}
