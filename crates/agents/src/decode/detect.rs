//! Tells the format from any one record, so that input whose first lines are missing still draws.

use super::{
    Decoder, acp, claude, codex, gemini,
    json::{Json, Object, wire},
    opencode, qwen,
};

wire! {
    #[serde(rename_all = "camelCase")]
    struct Probe {
        #[serde(rename = "type")]
        kind: Json<'a>,
        jsonrpc: Json<'a>,
        method: Json<'a>,
        id: Json<'a>,
        result: Json<'a>,
        message: Object<Message<'a>>,
        payload: Json<'a>,
        part: Json<'a>,
        info: Json<'a>,
        messages: Json<'a>,
        subtype: Json<'a>,
        role: Json<'a>,
        content: Json<'a>,
        status: Json<'a>,
        timestamp: Json<'a>,
        provenance: Json<'a>,
        system_payload: Json<'a>,
        project_hash: Json<'a>,
        uuid: Json<'a>,
        leaf_uuid: Json<'a>,
        message_id: Json<'a>,
        session_id: Json<'a>,
        #[serde(rename = "session_id")]
        stream_session: Json<'a>,
        #[serde(rename = "sessionID")]
        opencode_session: Json<'a>,
        #[serde(rename = "tool_id")]
        tool_id: Json<'a>,
        #[serde(rename = "call_id")]
        call_id: Json<'a>,
        #[serde(rename = "record_type")]
        record_type: Json<'a>,
        #[serde(rename = "$set")]
        set: Json<'a>,
    }

    struct Message {
        parts: Json<'a>,
        content: Json<'a>,
    }
}

/// `Ok(None)` is for JSON that says nothing of its format.
pub(super) fn decoder(record: &str) -> serde_json::Result<Option<Box<dyn Decoder>>> {
    fn new<D: Decoder + Default + 'static>() -> serde_json::Result<Option<Box<dyn Decoder>>> {
        Ok(Some(Box::new(D::default())))
    }
    let probe: Probe = serde_json::from_str(record)?;
    let (kind, method) = (probe.kind.text(), probe.method.text());
    let greets = |part: &str| probe.result.raw().contains(part);
    let has_session = probe.stream_session.or(probe.session_id).or(probe.uuid).exists();
    match &*kind {
        "" if method.starts_with("session/") => new::<acp::Acp>(),
        // The language server protocol and MCP begin the same way, so that `initialize` proves nothing.
        "" if probe.jsonrpc.exists()
            && ["\"agentCapabilities\"", "\"authMethods\"", "\"stopReason\"", "\"sessionId\""]
                .into_iter()
                .any(greets) =>
        {
            new::<acp::Acp>()
        }
        "" if probe.info.is_object() && probe.messages.is_array() => new::<opencode::Opencode>(),
        "" if probe.project_hash.or(probe.set).exists()
            || (probe.session_id.exists() && probe.messages.is_array()) =>
        {
            new::<gemini::Log>()
        }
        "" if probe.record_type.is("state") => new::<codex::Log>(),
        "" => Ok(None),
        _ if probe.opencode_session.exists() || probe.part.is_object() => {
            new::<opencode::Opencode>()
        }
        "session_meta" | "response_item" | "event_msg" | "turn_context" | "compacted"
            if probe.payload.exists() =>
        {
            new::<codex::Log>()
        }
        "function_call" | "function_call_output" if probe.call_id.exists() => new::<codex::Log>(),
        "message"
            if probe.role.exists()
                && probe.content.raw().contains("put_text\"")
                && probe.content.is_array() =>
        {
            new::<codex::Log>()
        }
        _ if ["thread.", "turn.", "item."].iter().any(|start| kind.starts_with(start)) => {
            new::<codex::Stream>()
        }
        "init" if has_session => new::<gemini::Stream>(),
        "message" if probe.role.exists() && probe.content.is_string() => new::<gemini::Stream>(),
        "tool_use" | "tool_result" if probe.tool_id.exists() => new::<gemini::Stream>(),
        "result" if probe.status.exists() && probe.timestamp.exists() && !has_session => {
            new::<gemini::Stream>()
        }
        "user" | "gemini" if probe.id.exists() && probe.content.exists() => new::<gemini::Log>(),
        _ if probe.message.parts.exists()
            || (has_session && probe.provenance.or(probe.system_payload).exists()) =>
        {
            new::<qwen::Log>()
        }
        "user" | "assistant" if probe.message.content.exists() => new::<claude::Claude>(),
        "system" | "result" if has_session || probe.subtype.is("init") => new::<claude::Claude>(),
        "stream_event" | "tool_use_summary" => new::<claude::Claude>(),
        _ if claude::is_bookkeeping(&kind)
            && (has_session || probe.leaf_uuid.or(probe.message_id).exists()) =>
        {
            new::<claude::Claude>()
        }
        _ => Ok(None),
    }
}
