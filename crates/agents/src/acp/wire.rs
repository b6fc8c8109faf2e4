//! The messages of ACP, with the fields of both versions.
//!
//! The official types reject a whole message for one unknown word, so these are our own.

use crate::json::{Json, Members, Object, wire};

wire! {
    pub struct Message {
        pub id: Json<'a>,
        pub method: Json<'a>,
        pub params: Object<Params<'a>>,
        pub result: Json<'a>,
        pub error: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Params {
        pub session_id: Json<'a>,
        pub update: Object<Update<'a>>,
        pub cwd: Json<'a>,
        pub prompt: Json<'a>,
        pub options: Json<'a>,
        /// What an extension passes on, or a form's words.
        pub message: Json<'a>,
        pub tool_call_id: Json<'a>,
        pub cursor_id: Json<'a>,
        pub requested_schema: Json<'a>,
        // Rare, and an `Update` is large enough that copying two more slows every message.
        tool_call: Json<'a>,
        subject: Json<'a>,
        title: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Update {
        pub session_update: Json<'a>,
        pub content: Json<'a>,
        pub message_id: Json<'a>,
        pub tool_call_id: Json<'a>,
        pub name: Json<'a>,
        pub title: Json<'a>,
        pub kind: Json<'a>,
        pub status: Json<'a>,
        pub locations: Json<'a>,
        pub raw_input: Json<'a>,
        pub raw_output: Json<'a>,
        pub entries: Json<'a>,
        pub plan: Json<'a>,
        #[serde(alias = "child_session_id")]
        pub session_id: Json<'a>,
        pub sender_session_id: Json<'a>,
        pub state: Json<'a>,
        pub stop_reason: Json<'a>,
        pub error: Json<'a>,
        pub description: Json<'a>,
        pub cost: Json<'a>,
        pub usage: Json<'a>,
        pub config_options: Json<'a>,
        pub severity: Json<'a>,
        pub compaction_id: Json<'a>,
        pub terminal_id: Json<'a>,
        pub async_task_id: Json<'a>,
        pub summary: Json<'a>,
        pub data: Json<'a>,
        pub output: Json<'a>,
        pub exit_status: Object<Terminal<'a>>,
        #[serde(rename = "_meta")]
        pub meta: Object<Members<'a>>,
    }

    #[derive(Clone, Copy)]
    pub struct Terminal {
        pub data: Json<'a>,
        #[serde(alias = "exitCode")]
        pub exit_code: Json<'a>,
        pub signal: Json<'a>,
    }

    /// An option of a permission request.
    #[serde(rename_all = "camelCase")]
    pub struct PermissionChoice {
        pub option_id: Json<'a>,
        pub name: Json<'a>,
        pub kind: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Answer {
        pub stop_reason: Json<'a>,
        pub session_id: Json<'a>,
        pub outcome: Json<'a>,
        /// What the user has done with a form, and its values.
        pub action: Json<'a>,
        pub content: Json<'a>,
        pub usage: Json<'a>,
        #[serde(rename = "_meta")]
        pub meta: Object<Members<'a>>,
        pub agent_info: Object<PermissionChoice<'a>>,
        pub info: Object<PermissionChoice<'a>>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Chosen {
        pub outcome: Json<'a>,
        pub option_id: Json<'a>,
    }

    pub struct RpcError {
        pub code: Json<'a>,
        message: Json<'a>,
        pub data: Json<'a>,
        details: Json<'a>,
    }
}

impl<'a> Params<'a> {
    /// The call in a permission request of either version.
    pub fn asked_call(&self) -> Update<'a> {
        let subject: Members = self.subject.parse();
        match self.tool_call.or(subject.get("toolCall")) {
            call if call.exists() => call.parse(),
            _ if subject.has("command") => Update {
                tool_call_id: subject.get("toolCallId"),
                kind: Json::new("\"execute\""),
                raw_input: self.subject,
                ..Update::default()
            },
            _ => Update { title: self.title, ..Update::default() },
        }
    }
}

impl RpcError<'_> {
    /// The message is often just "Internal error", with the cause in the data.
    pub fn describe(&self) -> String {
        let (message, data) = (self.message.text(), self.data.parse::<RpcError>());
        match data.details.or(data.message).or(self.data).string() {
            Some(cause) if !message.contains(&*cause) => format!("{message}: {cause}"),
            _ if message.is_empty() => format!("The agent answered with error {}", self.code.raw()),
            _ => message.into_owned(),
        }
    }
}
