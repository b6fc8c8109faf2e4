//! The agent's questions. All are put to the user as forms, whichever request they came in.

use std::collections::BTreeMap;

use serde_json::json;
use toolfold_agents::internal::json::{Json, wire};

use super::{AgentChange, Connection, FormValue, PermissionOption, Phase, RequestId, RpcReply};
use crate::chat::context::ChatContext;

wire! {
    struct Elicitation {
        mode: Json<'a>,
        message: Json<'a>,
        url: Json<'a>,
    }
}

/// A request that is shown as a form, but needs a response of another shape.
pub enum NativeQuestion {
    Link,
    /// With its options, and how many questions it holds.
    Permission(Vec<PermissionOption>, usize),
}

impl Connection {
    pub(super) fn elicit(&mut self, context: &mut ChatContext, request: RequestId, params: Json) {
        let asked: Elicitation = params.parse();
        match (&*asked.mode.text(), asked.url.string()) {
            ("form" | "", _) if params.is_object() => {
                self.report(AgentChange::AsksForm(request, params.raw().to_owned()))
            }
            ("url", Some(url)) => {
                // Nothing is opened. In the scrollback the link stays whole, for the user to follow.
                context.notice(&format!("{}\n{url}", asked.message.text()));
                if self.phase == Phase::SigningIn {
                    return self.respond(context, &request, RpcReply::LinkAccepted);
                }
                self.native_questions.insert(request.clone(), NativeQuestion::Link);
                self.report(AgentChange::AsksToVisit(request, url.into_owned()));
            }
            _ => self.respond(context, &request, RpcReply::InvalidParams),
        }
    }

    /// The answer to a form, as the request that it came in needs it.
    pub(super) fn in_native_form(&mut self, request: &RequestId, response: RpcReply) -> RpcReply {
        match (self.native_questions.remove(request), response) {
            (Some(NativeQuestion::Link), RpcReply::FormAccepted(_)) => RpcReply::LinkAccepted,
            (Some(NativeQuestion::Permission(options, count)), response) => {
                let option = |kind| options.iter().find(|option| option.kind == kind);
                match (response, option("allow_once"), option("reject_once")) {
                    (RpcReply::FormAccepted(values), Some(submit), _) => {
                        let mut result =
                            (self.capabilities.notes().answers)(&in_order(values, count));
                        result.insert(
                            "outcome".into(),
                            json!({"outcome": "selected", "optionId": submit.id}),
                        );
                        RpcReply::Extension(result.into())
                    }
                    (RpcReply::FormDeclined, _, Some(reject)) => {
                        RpcReply::Permission(reject.id.clone())
                    }
                    _ => RpcReply::PermissionCancelled,
                }
            }
            (_, response) => response,
        }
    }
}

/// The answers in the questions' order, from a form whose keys are their indices.
fn in_order(mut values: BTreeMap<String, FormValue>, count: usize) -> Vec<Vec<String>> {
    let answer = |at: usize| match values.remove(&at.to_string()) {
        Some(FormValue::String(one)) => vec![one],
        Some(FormValue::StringArray(several)) => several,
        _ => Vec::new(),
    };
    (0..count).map(answer).collect()
}
