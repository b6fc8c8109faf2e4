//! Reads a call's result, and turns it into the update that ends the call.

use toolfold_core::{Call, Category, Status, internal::CallDetails};

use super::{
    Tool,
    outcome::{Outcome, Reply, Rest, ResultText, whole_text},
    questions,
    shape::Shape,
};
use crate::{
    decode::{
        context::Context,
        markup::{self, ContentBlock},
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
        let is_fenced = self.may_be_fenced
            && shape != Shape::Agent
            && first.raw().starts_with("\"```")
            && last.tail().trim_end().ends_with("\n```");
        let text = ResultText { whole: result, first, last, is_fenced };
        let rest = agent.read_result(&mut outcome, shape, &text);
        if rest == Rest::Nothing {
            return outcome;
        }
        outcome.has_complaint = self.has_complaint(result.raw());
        if shape == Shape::Question && outcome.answers.is_empty() {
            outcome.answers = questions::answers_to(&self.questions, &text.whole());
        }
        let clean = move |result: Json| match whole_text(result, is_fenced) {
            text if rest == Rest::Verbatim => text,
            text => agent.clean_result(shape, &text).into(),
        };
        outcome.reply = match (blocks.iter().find_map(ContentBlock::image), shape) {
            (Some(image), _) if blocks.len() == 1 || shape == Shape::Read => Reply::Image(image),
            _ if result.is_empty() || (blocks.is_empty() && !result.is_string()) => Reply::Nothing,
            (_, Shape::Agent) => Reply::Answer(cx.body(result, clean)),
            _ => Reply::Output(cx.body(result, clean)),
        };
        outcome
    }

    /// Whether a program of this command complains in `output`: text, or JSON as it is written.
    pub fn has_complaint(&self, output: &str) -> bool {
        self.reading.as_ref().is_some_and(|reading| reading.has_complaint(output))
    }

    /// `call` with this outcome.
    pub fn end(&self, mut call: Call, mut outcome: Outcome) -> Call {
        if let Some(reading) = &self.reading {
            let is_silent = matches!(outcome.reply, Reply::Nothing);
            let ran = outcome.is(Status::Failed) || outcome.is(Status::Succeeded);
            if reading.may_find_nothing && outcome.exit_code == Some(1) && is_silent && ran {
                (outcome.status, outcome.exit_code) = (Some(Status::Succeeded), None);
            }
            let hides_failure = outcome.has_complaint
                && outcome.is(Status::Succeeded)
                && outcome.exit_code.is_none_or(|code| code == 0);
            if hides_failure {
                outcome.fail("error in its output");
            }
            if self.shape == Shape::Shell && (hides_failure || !outcome.diffs.is_empty()) {
                call = call.category(Category::Command).only_reads(false);
            }
        }
        if !outcome.answers.is_empty() && outcome.is(Status::Succeeded) {
            outcome.reply =
                Reply::Output(questions::worded(&self.questions, &outcome.answers).into());
        }
        if let Some(diff) = &self.overwriting
            && outcome.overwrote
            && outcome.diffs.is_empty()
        {
            outcome.diffs.push(diff.clone());
            outcome.reason = Some("overwritten, old text not recorded".to_owned());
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
        if outcome.lacks_exit_code && outcome.exit_code.is_none() {
            call = call.lacks_exit_code();
        }
        if outcome.created {
            call = call.creates();
        }
        if let Some(excerpt) = outcome.excerpt {
            call = call.excerpt(excerpt);
        }
        if let Some(work) = outcome.subagent_work {
            call = call.subagent_work(work);
        }
        if outcome.is_listing {
            call = call.name("ListFiles").category(Category::List);
        }
        if let Some(code) = outcome.exit_code {
            call = call.exit_code(code);
        }
        if let Some(reason) = outcome.reason {
            call = call.reason(reason);
        }
        if let Some(status) = outcome.status {
            call = call.status(status);
        }
        outcome.diffs.into_iter().fold(call, Call::diff)
    }
}
