//! The records of Copilot CLI's log and stream.

use crate::json::{Json, List, Object, wire};

wire! {
    #[serde(rename_all = "camelCase")]
    pub struct CopilotRecord {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub data: Object<Data<'a>>,
        pub id: Json<'a>,
        pub timestamp: Json<'a>,
        pub ephemeral: Json<'a>,
        pub agent_id: Json<'a>,
        pub exit_code: Json<'a>,
    }

    /// The fields of all types of record.
    #[serde(rename_all = "camelCase")]
    pub struct Data {
        pub context: Json<'a>,
        pub cwd: Json<'a>,
        pub branch: Json<'a>,
        pub title: Json<'a>,
        pub model: Json<'a>,
        pub message_id: Json<'a>,
        pub content: Json<'a>,
        #[serde(alias = "partialOutput")]
        pub delta_content: Json<'a>,
        pub reasoning_text: Json<'a>,
        pub tool_requests: List<ToolRequest<'a>>,
        pub source: Json<'a>,
        pub delivery: Json<'a>,
        pub attachments: Json<'a>,
        pub is_autopilot_continuation: Json<'a>,
        pub tool_call_id: Json<'a>,
        pub parent_tool_call_id: Json<'a>,
        pub tool_name: Json<'a>,
        pub mcp_server_name: Json<'a>,
        pub mcp_tool_name: Json<'a>,
        pub arguments: Json<'a>,
        pub success: Json<'a>,
        pub result: Object<CopilotResult<'a>>,
        pub error: Json<'a>,
        pub shell_execution: Object<Detail<'a>>,
        pub permission_request: Object<Detail<'a>>,
        pub cancelled: Json<'a>,
        pub message: Json<'a>,
        pub summary: Json<'a>,
        pub reason: Json<'a>,
        pub shutdown_type: Json<'a>,
        pub error_reason: Json<'a>,
        pub servers: Json<'a>,
        pub server_name: Json<'a>,
        pub status: Json<'a>,
        pub info_type: Json<'a>,
        pub warning_type: Json<'a>,
        pub hook_type: Json<'a>,
        pub kind: Object<Detail<'a>>,
        pub usage: Json<'a>,
        pub output_tokens: Json<'a>,
        pub model_metrics: Json<'a>,
        pub response: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct ToolRequest {
        pub tool_call_id: Json<'a>,
        pub name: Json<'a>,
        pub mcp_server_name: Json<'a>,
        pub mcp_tool_name: Json<'a>,
        pub arguments: Json<'a>,
    }

    /// A call's result or its error. ACP has the same as `rawOutput`.
    #[serde(rename_all = "camelCase")]
    pub struct CopilotResult {
        pub content: Json<'a>,
        pub detailed_content: Json<'a>,
        pub contents: Json<'a>,
        pub binary_results_for_llm: Json<'a>,
        pub message: Json<'a>,
        pub code: Json<'a>,
        pub kind: Json<'a>,
    }

    /// The small objects within a record, and the arguments of the tools that are particular.
    #[serde(rename_all = "camelCase")]
    pub struct Detail {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub cwd: Json<'a>,
        pub branch: Json<'a>,
        pub head_commit: Json<'a>,
        pub tool_call_id: Json<'a>,
        pub exit_code: Json<'a>,
        #[serde(alias = "sessionId")]
        pub shell_id: Json<'a>,
        #[serde(rename = "agent_id")]
        pub agent_id: Json<'a>,
        pub mode: Json<'a>,
        pub command: Json<'a>,
        pub mime_type: Json<'a>,
        pub display_name: Json<'a>,
    }
}
