//! The plan that Gemini CLI puts to the user. It writes that to a file, which the call only names.

use toolfold_core::{Body, Status, internal::Recent};

use crate::{
    decode::{
        context::Context,
        tool::{
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, Members},
};

/// The latest text of each file in a folder `plans`, by its name.
#[derive(Default)]
pub struct PlanFiles(Recent<Body, 16>);

impl PlanFiles {
    /// Notes what an edit has left in a plan's file, and gives that to the call that proposes it.
    pub fn follow(
        &mut self,
        outcome: &mut Outcome,
        shape: Shape,
        arguments: Json,
        display: Json,
        cx: &Context,
    ) {
        if !outcome.is(Status::Succeeded) {
            return;
        }
        match shape {
            Shape::Write | Shape::Edit => {
                let display: Members = display.parse();
                let path = display.get("filePath").text();
                let mut parts = path.rsplit(['/', '\\']);
                let Some(name) = parts.next().filter(|_| parts.next() == Some("plans")) else {
                    return;
                };
                let is_whole = !display.get("truncatedForSession").is_true();
                match cx.whole_text(display.get("newContent")).filter(|_| is_whole) {
                    Some(text) => drop(self.0.insert(name, text)),
                    None => drop(self.0.remove(name)),
                }
            }
            // A plan that is refused, or cannot be read, is a success too.
            Shape::Proposal if display.head().starts_with("Error: ") => {
                outcome.fail("invalid plan")
            }
            Shape::Proposal if !display.head().starts_with("Plan approved") => {
                outcome.status = Some(Status::Rejected)
            }
            Shape::Proposal => {
                let arguments: Members = arguments.parse();
                let path = arguments.get("plan_filename").or(arguments.get("plan_path")).text();
                let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
                outcome.reply = self.0.get(name).cloned().map_or(Reply::Nothing, Reply::Answer);
            }
            _ => {}
        }
    }
}
