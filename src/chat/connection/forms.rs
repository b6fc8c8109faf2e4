//! The agent's questions. All are put to the user as forms, whichever request they came in.

use std::collections::BTreeMap;

use serde_json::json;
use toolfold_agents::internal::json::{Json, wire};

use super::{Change, Connection, FormValue, PermissionOption, Phase, RequestId, Response};
use crate::chat::context::Context;

wire! {
    struct Elicitation {
        mode: Json<'a>,
        message: Json<'a>,
        url: Json<'a>,
    }
}

/// A request whose response is not a form's.
pub enum Disguise {
    Link,
    /// With its options, and how many questions it holds.
    Permission(Vec<PermissionOption>, usize),
}

impl Connection {
    pub(super) fn elicit(&mut self, context: &mut Context, request: RequestId, params: Json) {
        let asked: Elicitation = params.parse();
        match (&*asked.mode.text(), asked.url.string()) {
            ("form" | "", _) if params.is_object() => {
                self.report(Change::AsksForm(request, params.raw().to_owned()))
            }
            ("url", Some(url)) => {
                // Nothing is opened. In the scrollback the link stays whole, for the user to follow.
                context.notice(&format!("{}\n{url}", asked.message.text()));
                if self.phase == Phase::SigningIn {
                    return self.respond(context, &request, Response::LinkAccepted);
                }
                self.disguises.insert(request.clone(), Disguise::Link);
                self.report(Change::AsksToVisit(request, url.into_owned()));
            }
            _ => self.respond(context, &request, Response::InvalidParams),
        }
    }

    /// The answer to a form, as the request that it came in needs it.
    pub(super) fn in_kind(&mut self, request: &RequestId, response: Response) -> Response {
        match (self.disguises.remove(request), response) {
            (Some(Disguise::Link), Response::FormAccepted(_)) => Response::LinkAccepted,
            (Some(Disguise::Permission(options, count)), response) => {
                let option = |kind| options.iter().find(|option| option.kind == kind);
                match (response, option("allow_once"), option("reject_once")) {
                    (Response::FormAccepted(values), Some(submit), _) => {
                        let mut result =
                            self.capabilities.notes().answers(&in_order(values, count));
                        result.insert(
                            "outcome".into(),
                            json!({"outcome": "selected", "optionId": submit.id}),
                        );
                        Response::Extension(result.into())
                    }
                    (Response::FormDeclined, _, Some(reject)) => {
                        Response::Permission(reject.id.clone())
                    }
                    _ => Response::PermissionCancelled,
                }
            }
            (_, response) => response,
        }
    }
}

/// The values of a form whose keys are the questions' places.
fn in_order(mut values: BTreeMap<String, FormValue>, count: usize) -> Vec<Vec<String>> {
    let answer = |at: usize| match values.remove(&at.to_string()) {
        Some(FormValue::String(one)) => vec![one],
        Some(FormValue::StringArray(several)) => several,
        _ => Vec::new(),
    };
    (0..count).map(answer).collect()
}
