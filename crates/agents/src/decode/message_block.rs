//! A block of a message as Anthropic's API has it, which several agents pass on or imitate.

use crate::json::{Json, wire};

wire! {
    pub struct MessageBlock {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub text: Json<'a>,
        pub thinking: Json<'a>,
        pub id: Json<'a>,
        pub name: Json<'a>,
        pub input: Json<'a>,
        pub tool_use_id: Json<'a>,
        pub content: Json<'a>,
        pub is_error: Json<'a>,
    }
}
