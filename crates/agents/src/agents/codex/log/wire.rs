//! The records of Codex's logs.

use crate::{
    agents::codex::item::ThreadItem,
    json::{Json, Object, wire},
};

wire! {
    pub struct RolloutRecord {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub payload: Object<RolloutPayload<'a>>,
        pub timestamp: Json<'a>,
        pub record_type: Json<'a>,
    }

    pub struct RolloutPayload {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub id: Json<'a>,
        pub role: Json<'a>,
        pub author: Json<'a>,
        pub content: Json<'a>,
        pub summary: Json<'a>,
        pub message: Json<'a>,
        pub local_images: Json<'a>,
        pub text: Json<'a>,
        pub name: Json<'a>,
        pub namespace: Json<'a>,
        pub arguments: Json<'a>,
        pub input: Json<'a>,
        pub action: Json<'a>,
        pub call_id: Json<'a>,
        pub output: Json<'a>,
        pub item: Object<ThreadItem<'a>>,
        pub cwd: Json<'a>,
        pub turn_id: Json<'a>,
        pub forked_from_id: Json<'a>,
        pub error: Json<'a>,
        pub failed: Json<'a>,
        pub status: Json<'a>,
        pub source: Json<'a>,
        pub model: Json<'a>,
        pub git: Json<'a>,
        pub thread_name: Json<'a>,
        pub duration_ms: Json<'a>,
        pub info: Json<'a>,
        pub codex_error_info: Json<'a>,
        pub response_id: Json<'a>,
        pub usage: Json<'a>,
        pub thread_token_usage: Json<'a>,
    }

    pub struct Git {
        pub branch: Json<'a>,
        pub commit_hash: Json<'a>,
    }

    pub struct TokenCount {
        pub total_token_usage: Json<'a>,
        pub last_token_usage: Json<'a>,
    }

    pub struct Envelope {
        pub payload: Object<ThreadItem<'a>>,
    }
}
