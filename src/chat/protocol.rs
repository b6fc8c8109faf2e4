//! The messages that `chat` sends, built from the protocol's official types.

use std::{collections::BTreeMap, path::Path};

use agent_client_protocol_schema::{ProtocolVersion, v1 as acp};
use serde::Serialize;
use serde_json::{Value, json};

use super::offer::{Knob, Via};

pub use acp::ElicitationContentValue as FormValue;

const METHOD_NOT_FOUND: i64 = -32601;

/// A method and its parameters.
pub struct Method(&'static str, Value);

fn method(name: &'static str, params: impl Serialize) -> Method {
    Method(name, json!(params))
}

impl Method {
    pub fn request(self, id: i64) -> String {
        json!({"jsonrpc": "2.0", "id": id, "method": self.0, "params": self.1}).to_string()
    }

    pub fn notification(self) -> String {
        json!({"jsonrpc": "2.0", "method": self.0, "params": self.1}).to_string()
    }
}

/// Offers neither files nor terminals: running the agent's commands for it would bypass its sandbox.
pub fn initialize() -> Method {
    let toggles = acp::SessionConfigOptionsCapabilities::new()
        .boolean(acp::BooleanConfigOptionCapabilities::new());
    let capabilities = acp::ClientCapabilities::new()
        .auth(acp::AuthCapabilities::new().terminal(true))
        .elicitation(
            acp::ElicitationCapabilities::new().form(acp::ElicitationFormCapabilities::new()),
        )
        .session(acp::ClientSessionCapabilities::new().config_options(toggles))
        .subagents(acp::SubagentCapabilities::new())
        .meta(acp::Meta::from_iter([("terminal_output".to_owned(), Value::Bool(true))]));
    let request = acp::InitializeRequest::new(ProtocolVersion::V1)
        .client_capabilities(capabilities)
        .client_info(acp::Implementation::new("toolfold", env!("CARGO_PKG_VERSION")));
    method("initialize", request)
}

pub fn authenticate(id: &str) -> Method {
    method("authenticate", acp::AuthenticateRequest::new(id.to_owned()))
}

pub fn new_session(directory: &str) -> Method {
    method("session/new", acp::NewSessionRequest::new(directory))
}

pub fn load_session(id: &str, directory: &str) -> Method {
    method("session/load", acp::LoadSessionRequest::new(id.to_owned(), directory))
}

pub fn resume_session(id: &str, directory: &str) -> Method {
    method("session/resume", acp::ResumeSessionRequest::new(id.to_owned(), directory))
}

pub fn close_session(id: &str) -> Method {
    method("session/close", acp::CloseSessionRequest::new(id.to_owned()))
}

pub fn list_sessions(directory: &str, cursor: Option<String>) -> Method {
    let request = acp::ListSessionsRequest::new().cwd(Path::new(directory).to_owned());
    method("session/list", request.cursor(cursor))
}

/// `links` are the names and URIs of the files that the first text mentions.
pub fn prompt(session: &str, texts: Vec<String>, links: Vec<(String, String)>) -> Method {
    let link = |(name, uri)| acp::ContentBlock::ResourceLink(acp::ResourceLink::new(name, uri));
    let mut blocks: Vec<_> = texts.into_iter().map(acp::ContentBlock::from).collect();
    let after_first = blocks.len().min(1);
    blocks.splice(after_first..after_first, links.into_iter().map(link));
    method("session/prompt", acp::PromptRequest::new(session.to_owned(), blocks))
}

pub fn cancel(session: &str) -> Method {
    method("session/cancel", acp::CancelNotification::new(session.to_owned()))
}

pub fn set(session: &str, knob: &Knob, value: &str) -> Method {
    let option = |value: acp::SessionConfigOptionValue| {
        let request =
            acp::SetSessionConfigOptionRequest::new(session.to_owned(), knob.id.clone(), value);
        method("session/set_config_option", request)
    };
    match knob.via {
        Via::Select => option(acp::SessionConfigOptionValue::value_id(value.to_owned())),
        Via::Toggle => option(acp::SessionConfigOptionValue::boolean(value == "true")),
        Via::Mode => method(
            "session/set_mode",
            acp::SetSessionModeRequest::new(session.to_owned(), value.to_owned()),
        ),
        // A draft of the protocol had this, and some agents have nothing else.
        Via::Model => method("session/set_model", json!({"sessionId": session, "modelId": value})),
    }
}

/// `id` is the request's, exactly as the agent wrote it.
fn answer(id: &str, result: impl Serialize) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{}}}"#, json!(result))
}

pub fn unknown_method(id: &str) -> String {
    let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#)
}

/// No option means that the turn was cancelled.
pub fn permission(id: &str, option: Option<String>) -> String {
    let outcome = option.map_or(acp::RequestPermissionOutcome::Cancelled, |option| {
        acp::RequestPermissionOutcome::Selected(acp::SelectedPermissionOutcome::new(option))
    });
    answer(id, acp::RequestPermissionResponse::new(outcome))
}

pub fn form_accepted(id: &str, values: BTreeMap<String, FormValue>) -> String {
    answer(
        id,
        acp::CreateElicitationResponse::new(acp::ElicitationAcceptAction::new().content(values)),
    )
}

pub fn form_declined(id: &str) -> String {
    answer(id, acp::CreateElicitationResponse::new(acp::ElicitationAction::Decline))
}

pub fn form_cancelled(id: &str) -> String {
    answer(id, acp::CreateElicitationResponse::new(acp::ElicitationAction::Cancel))
}

/// One of our own messages, which go to the decoder and the viewer but never to the agent.
pub fn note(name: &'static str, update: Value) -> String {
    method(name, json!({"update": update})).notification()
}
