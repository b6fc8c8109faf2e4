//! From a tool's native name, arguments and result to a call: what all agents have in common.

pub mod arguments;
mod describe;
pub mod outcome;
pub mod patch;
mod result;
pub mod shape;
pub mod steps;

use std::borrow::Cow;

use toolfold_core::Call;

use self::shape::Shape;
use crate::agent::Agent;

/// A tool in one call: all that must be remembered in order to read its result.
#[derive(Clone)]
pub struct Tool {
    pub agent: &'static dyn Agent,
    /// The display name.
    pub name: Cow<'static, str>,
    pub shape: Shape,
    /// The file that the call changes, if it does.
    pub file: String,
    /// A search through the shell, for which exit code 1 without output is no failure.
    pub may_find_nothing: bool,
}

impl Tool {
    pub fn new(
        agent: &'static dyn Agent,
        name: impl Into<Cow<'static, str>>,
        shape: Shape,
    ) -> Self {
        Self { agent, name: name.into(), shape, file: String::new(), may_find_nothing: false }
    }

    /// The agent's tool with this native name. One that is not known keeps that name.
    pub fn of(agent: &'static dyn Agent, native: &str) -> Self {
        if let Some((name, shape)) = agent.find_tool(native) {
            return Self::new(agent, name, shape);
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
