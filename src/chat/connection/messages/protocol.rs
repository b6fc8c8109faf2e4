//! The messages that `chat` sends, built from the protocol's official types.

use std::{collections::BTreeMap, path::Path};

use agent_client_protocol_schema::{ProtocolVersion, v1 as acp};
use serde::Serialize;
use serde_json::{Value, json};
use toolfold_agents::internal::acp::client::ClientNotes;

use super::{
    ids::{RequestId, SessionId},
    offer::{OptionCategory, SessionOption, Setter},
};

pub use acp::ElicitationContentValue as FormValue;

pub const PARSE_ERROR: i64 = -32700;
pub const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;

impl From<&SessionId> for acp::SessionId {
    fn from(id: &SessionId) -> Self {
        id.as_str().to_owned().into()
    }
}

/// A method and its parameters.
pub struct Method(&'static str, Value);

fn method(name: &'static str, params: impl Serialize) -> Method {
    Method(name, json!(params))
}

impl Method {
    /// Null adds nothing.
    pub fn with_meta(mut self, meta: Value) -> Self {
        if let (Value::Object(params), false) = (&mut self.1, meta.is_null()) {
            params.insert("_meta".to_owned(), meta);
        }
        self
    }

    pub fn request(self, id: i64) -> String {
        json!({"jsonrpc": "2.0", "id": id, "method": self.0, "params": self.1}).to_string()
    }

    pub fn notification(self) -> String {
        json!({"jsonrpc": "2.0", "method": self.0, "params": self.1}).to_string()
    }
}

/// Offers neither files nor terminals: running the agent's commands for it would bypass its sandbox.
pub fn initialize(notes: &ClientNotes) -> Method {
    let toggles = acp::SessionConfigOptionsCapabilities::new()
        .boolean(acp::BooleanConfigOptionCapabilities::new());
    let capabilities = acp::ClientCapabilities::new()
        .auth(acp::AuthCapabilities::new().terminal(true))
        .elicitation(
            acp::ElicitationCapabilities::new()
                .form(acp::ElicitationFormCapabilities::new())
                .url(acp::ElicitationUrlCapabilities::new()),
        )
        .session(
            acp::ClientSessionCapabilities::new()
                .config_options(toggles)
                .notices(acp::NoticeCapabilities::new())
                .compaction(acp::CompactionCapabilities::new()),
        )
        .subagents(acp::SubagentCapabilities::new())
        .meta(acp::Meta::from_iter([("terminal_output".to_owned(), Value::Bool(true))]));
    let request = acp::InitializeRequest::new(ProtocolVersion::V1)
        .client_capabilities(capabilities)
        .client_info(acp::Implementation::new("toolfold", env!("CARGO_PKG_VERSION")));
    // The official types have cursors only as an unstable feature.
    let mut params = json!(request);
    params["clientCapabilities"]["session"]["cursors"] = json!({});
    if notes.wants_output_deltas {
        params["clientCapabilities"]["_meta"]["terminal_output_delta"] = json!(true);
    }
    Method("initialize", params)
}

pub fn authenticate(id: &str) -> Method {
    method("authenticate", acp::AuthenticateRequest::new(id.to_owned()))
}

pub fn new_session(directory: &str) -> Method {
    method("session/new", acp::NewSessionRequest::new(directory))
}

pub fn load_session(id: &SessionId, directory: &str) -> Method {
    method("session/load", acp::LoadSessionRequest::new(id, directory))
}

pub fn resume_session(id: &SessionId, directory: &str) -> Method {
    method("session/resume", acp::ResumeSessionRequest::new(id, directory))
}

/// Copies a conversation: all of it, or what lies before the cursor.
pub fn fork_session(id: &SessionId, directory: &str, cursor: Option<&str>) -> Method {
    let mut params = json!({"sessionId": id.as_str(), "cwd": directory, "mcpServers": []});
    if let Some(cursor) = cursor {
        params["cursorId"] = json!(cursor);
    }
    Method("session/fork", params)
}

pub fn close_session(id: &SessionId) -> Method {
    method("session/close", acp::CloseSessionRequest::new(id))
}

pub fn list_sessions(directory: &str, cursor: Option<String>) -> Method {
    let request = acp::ListSessionsRequest::new().cwd(Path::new(directory).to_owned());
    method("session/list", request.cursor(cursor))
}

pub fn prompt(session: &SessionId, blocks: Vec<acp::ContentBlock>) -> Method {
    method("session/prompt", acp::PromptRequest::new(session, blocks))
}

/// Without `idleBehavior`, a message that came too late would start a turn whose end is never told.
pub fn steer(session: &SessionId, blocks: Vec<acp::ContentBlock>) -> Method {
    let meta = json!({"steering": {"idleBehavior": "promptRequired"}});
    method(
        "_session/steering",
        json!({"sessionId": session.as_str(), "prompt": blocks, "_meta": meta}),
    )
}

pub fn cancel(session: &SessionId) -> Method {
    method("session/cancel", acp::CancelNotification::new(session))
}

pub fn set_option(session: &SessionId, option: &SessionOption, value: &str) -> Method {
    let set = |value: acp::SessionConfigOptionValue| {
        let id = option.id.as_str().to_owned();
        method(
            "session/set_config_option",
            acp::SetSessionConfigOptionRequest::new(session, id, value),
        )
    };
    match option.setter {
        Setter::Select => set(acp::SessionConfigOptionValue::value_id(value.to_owned())),
        Setter::Toggle => set(acp::SessionConfigOptionValue::boolean(value == "true")),
        Setter::Legacy(OptionCategory::Mode) => {
            method("session/set_mode", acp::SetSessionModeRequest::new(session, value.to_owned()))
        }
        // A draft of the protocol had this, and some agents have nothing else.
        Setter::Legacy(OptionCategory::Model) => {
            method("session/set_model", json!({"sessionId": session.as_str(), "modelId": value}))
        }
    }
}

/// What we answer to one of the agent's requests.
#[derive(Debug)]
pub enum RpcReply {
    /// The id of the option that the user has picked.
    Permission(String),
    PermissionCancelled,
    FormAccepted(BTreeMap<String, FormValue>),
    LinkAccepted,
    FormDeclined,
    FormCancelled,
    /// A result in a shape of the agent's own.
    Extension(Value),
    UnknownMethod,
    InvalidParams,
}

impl RpcReply {
    pub(in crate::chat::connection) fn to(self, id: &RequestId) -> String {
        use acp::{ElicitationAction as Form, RequestPermissionOutcome as Permission};
        let permission = |outcome| ("result", json!(acp::RequestPermissionResponse::new(outcome)));
        let form = |action: Form| ("result", json!(acp::CreateElicitationResponse::new(action)));
        let (key, value) = match self {
            Self::Permission(option) => {
                permission(Permission::Selected(acp::SelectedPermissionOutcome::new(option)))
            }
            Self::PermissionCancelled => permission(Permission::Cancelled),
            Self::Extension(result) => ("result", result),
            Self::LinkAccepted => form(acp::ElicitationAcceptAction::new().into()),
            Self::FormAccepted(values) => {
                form(acp::ElicitationAcceptAction::new().content(values).into())
            }
            Self::FormDeclined => form(Form::Decline),
            Self::FormCancelled => form(Form::Cancel),
            Self::InvalidParams => {
                ("error", json!({"code": INVALID_PARAMS, "message": "Invalid params"}))
            }
            Self::UnknownMethod => {
                ("error", json!({"code": METHOD_NOT_FOUND, "message": "Method not found"}))
            }
        };
        format!(r#"{{"jsonrpc":"2.0","id":{id},"{key}":{value}}}"#)
    }
}
