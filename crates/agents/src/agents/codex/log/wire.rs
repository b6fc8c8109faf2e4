//! The records of Codex's logs.

use crate::{
    agents::codex::item::Item,
    json::{Json, Object, wire},
};

wire! {
    pub struct Line {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub payload: Object<Payload<'a>>,
        pub record_type: Json<'a>,
    }

    pub struct Payload {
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
        pub item: Object<Item<'a>>,
        pub cwd: Json<'a>,
        pub turn_id: Json<'a>,
        pub forked_from_id: Json<'a>,
        pub error: Json<'a>,
        pub status: Json<'a>,
        pub source: Json<'a>,
    }

    pub struct Envelope {
        pub payload: Object<Item<'a>>,
    }
}
