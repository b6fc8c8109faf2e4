//! Reads a call's result, and turns it into the update that ends the call.

use toolfold_core::{Call, Category, Status};

use super::{
    Tool,
    outcome::{Outcome, Reply, Rest, ResultText},
    shape::Shape,
};
use crate::{
    decode::{
        context::Context,
        markup::{self, Block},
    },
    json::Json,
};

impl Tool {
    /// Reads a result as the model got it. The text is unescaped only if it is ever drawn.
    pub fn read_result(&self, result: Json, status: Status, cx: &Context) -> Outcome {
        let (agent, shape, blocks) = (self.agent, self.shape, markup::blocks(result));
        let [first, last] =
            [blocks.first(), blocks.last()].map(|block| block.map_or(result, |block| block.text));
        let mut outcome = Outcome::of(status);
        let text = ResultText { whole: result, first, last };
        if agent.read_result(&mut outcome, shape, &text) == Rest::Nothing {
            return outcome;
        }
        let clean = move |result: Json| agent.clean_result(shape, &markup::plain(result)).into();
        outcome.reply = match (blocks.iter().find_map(Block::image), shape) {
            (Some(image), _) if blocks.len() == 1 || shape == Shape::Read => Reply::Image(image),
            _ if result.is_empty() || (blocks.is_empty() && !result.is_string()) => Reply::Nothing,
            (_, Shape::Agent) => Reply::Answer(cx.body(result, clean)),
            _ => Reply::Output(cx.body(result, clean)),
        };
        outcome
    }

    /// `call` with this outcome.
    pub fn end(&self, mut call: Call, mut outcome: Outcome) -> Call {
        let is_silent = matches!(outcome.reply, Reply::Nothing);
        let ran = outcome.is(Status::Failed) || outcome.is(Status::Succeeded);
        if self.may_find_nothing && outcome.exit_code == Some(1) && is_silent && ran {
            (outcome.status, outcome.exit_code) = (Some(Status::Succeeded), None);
        }
        // These have shown what they did in their arguments; the result is a mere receipt.
        let is_receipt = matches!(self.shape, Shape::Todo | Shape::Task | Shape::Proposal)
            && outcome.is(Status::Succeeded);
        call = match outcome.reply {
            Reply::Output(body) if !is_receipt => call.output(body),
            Reply::Answer(body) => call.answer(body),
            Reply::Image(description) => call.image(description),
            _ => call,
        };
        if outcome.is_listing {
            call = call.name("ListFiles").category(Category::List);
        }
        if let Some(code) = outcome.exit_code {
            call = call.exit_code(code);
        }
        if let Some(status) = outcome.status {
            call = call.status(status);
        }
        outcome.diffs.into_iter().fold(call, Call::diff)
    }
}
