//! The records of Claude Code's stream and saved log.

use super::details;
use crate::{
    agent::Agent,
    decode::{format::Evidence, message_block::MessageBlock},
    json::{Json, List, Members, Object, wire},
};

/// The field of the stream's first record that tells whose it is.
pub const VERSION_FIELD: &str = "claude_code_version";

/// Record types that hold nothing to draw.
pub fn is_bookkeeping(kind: &str) -> bool {
    const STARTS: [&str; 5] = ["api-request", "artifact-", "file-history", "control_", "agent-"];
    #[rustfmt::skip]
    const KINDS: &[&str] = &[
        "attachment", "summary", "ai-title", "custom-title", "last-prompt", "queue-operation", "mode",
        "permission-mode", "atis-latch", "call-started", "declined-call", "tools-used", "cost-state",
        "worktree-state", "progress", "tool_progress", "rate_limit_event", "keep_alive", "auth_status",
        "prompt_suggestion", "pr-link", "tag", "bridge-session", "frame-link", "continued-in",
        "content-replacement", "fork-context-ref", "ended-by-model", "relocated", "history-suppression",
        "attribution-snapshot", "isolation-latch", "session-owner", "dev-mods", "memory-mode", "observer-ref",
        "repl-mode", "active_goal", "conversation_reset",
    ];
    KINDS.contains(&kind) || STARTS.iter().any(|start| kind.starts_with(start))
}

wire! {
    #[serde(rename_all = "camelCase")]
    pub struct ClaudeRecord {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub subtype: Json<'a>,
        pub message: Object<ClaudeMessage<'a>>,
        pub uuid: Json<'a>,
        pub parent_uuid: Json<'a>,
        pub session_id: Json<'a>,
        /// A stream has it in place of `sessionId`.
        #[serde(rename = "session_id")]
        pub stream_id: Json<'a>,
        pub forked_from: Json<'a>,
        pub timestamp: Json<'a>,
        #[serde(rename = "written_at")]
        pub written_at: Json<'a>,
        pub git_branch: Json<'a>,
        pub cwd: Json<'a>,
        pub is_sidechain: Json<'a>,
        pub is_meta: Json<'a>,
        pub is_synthetic: Json<'a>,
        pub is_compact_summary: Json<'a>,
        pub is_api_error_message: Json<'a>,
        #[serde(alias = "tool_use_result")]
        pub tool_use_result: Object<details::Details<'a>>,
        pub tool_denial_kind: Json<'a>,
        pub tool_call_ended: Json<'a>,
        #[serde(rename = "tool_result_meta")]
        pub result_meta: Json<'a>,
        #[serde(rename = "parent_tool_use_id")]
        pub parent_call: Json<'a>,
        pub error: Json<'a>,
        pub event: Json<'a>,
        pub attachment: Json<'a>,
        pub data: Object<ProgressData<'a>>,
        #[serde(rename = "parentToolUseID")]
        pub progress_of: Json<'a>,
        #[serde(alias = "bash_edit_diff")]
        pub bash_edit_diff: Json<'a>,
        pub origin: Object<ProgressData<'a>>,
    }

    /// What a subagent has done, as a record inside the main log's. Also a message's origin.
    #[serde(rename_all = "camelCase")]
    pub struct ProgressData {
        pub message: Json<'a>,
        pub agent_id: Json<'a>,
        pub kind: Json<'a>,
    }

    pub struct ClaudeMessage {
        pub id: Json<'a>,
        pub content: List<MessageBlock<'a>>,
        pub stop_reason: Json<'a>,
        pub model: Json<'a>,
        pub usage: Json<'a>,
        /// Only other formats have this.
        pub parts: Json<'a>,
    }

    pub struct ResultMeta {
        pub id: Json<'a>,
        pub non_execution_kind: Json<'a>,
        pub call_ended: Json<'a>,
    }

    /// The fields of the rarer records, which are parsed a second time for them.
    pub struct Notice {
        pub content: Json<'a>,
        pub task_id: Json<'a>,
        pub operation: Json<'a>,
        pub memory_paths: Json<'a>,
        pub stop_reason: Json<'a>,
        pub tool_use_id: Json<'a>,
        pub status: Json<'a>,
        pub summary: Json<'a>,
        pub summary_is_report: Json<'a>,
        pub is_backgrounded: Json<'a>,
        pub preceding_tool_use_ids: Json<'a>,
        pub data: Json<'a>,
        pub is_error: Json<'a>,
        pub result: Json<'a>,
        pub errors: Json<'a>,
        pub terminal_reason: Json<'a>,
        pub message: Json<'a>,
        pub prompt: Json<'a>,
        #[serde(rename = "type")]
        pub kind: Json<'a>,
    }
}

/// Whether a stream's first record holds another agent's version.
pub fn is_of_another(init: &Members, own_field: &str) -> bool {
    // Cursor names no version, and is told by the tools that it does not list.
    let lists_no_tools = init.has("apiKeySource") && !init.has("tools");
    !init.has(own_field)
        && (lists_no_tools || init.keys().any(|key| key.ends_with("_code_version")))
}

/// The evidence for the stream of `agent`. Other agents have taken over its envelope, and differ
/// in their first record and in the names of their tools.
pub fn recognise_stream(record: &Members, agent: &dyn Agent, version_field: &str) -> Evidence {
    let message: ClaudeMessage = record.get("message").parse();
    let is_own_tool = |block: &MessageBlock| agent.tools().find(&block.name.text()).is_some();
    match &*record.get("type").text() {
        "system" if record.has(version_field) => Evidence::Certain,
        "system" if record.get("subtype").is("init") => {
            Evidence::Possible.when(!is_of_another(record, version_field))
        }
        "assistant" if message.content.items.iter().any(is_own_tool) => Evidence::Likely,
        "user" | "assistant" => Evidence::Possible.when(message.has_content()),
        "system" | "result" => {
            Evidence::Possible.when(record.has("session_id") || record.has("uuid"))
        }
        "stream_event" | "tool_use_summary" => Evidence::Possible,
        _ => Evidence::None,
    }
}

pub fn recognise(record: &Members, agent: &dyn Agent) -> Evidence {
    let is_logged = record.has("sessionId");
    let has_id = ["session_id", "uuid", "leafUuid", "messageId"].iter().any(|key| record.has(key));
    match recognise_stream(record, agent, VERSION_FIELD) {
        Evidence::None => Evidence::Possible
            .when((is_logged || has_id) && is_bookkeeping(&record.get("type").text())),
        // No other agent logs messages in this way, or leaves its version out of the first record.
        _ if (is_logged && record.has("message")) || record.get("subtype").is("init") => {
            Evidence::Certain
        }
        // Those that took over the envelope always write an id, and never a time.
        _ if record.has("message") && (record.has("timestamp") || !record.has("uuid")) => {
            Evidence::Likely
        }
        evidence => evidence,
    }
}

impl ClaudeMessage<'_> {
    pub fn has_content(&self) -> bool {
        self.content.text.is_some() || !self.content.items.is_empty()
    }
}
