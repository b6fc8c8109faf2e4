//! Gemini CLI's stream and logs, and the result formats that Qwen Code inherited from it.

pub mod display;
mod log;
mod stream;

use std::path::Path;

use sha2::{Digest, Sha256};

pub use self::{log::Log, stream::Stream};
use super::{
    json::{Json, Object, wire},
    markup,
    tools::{Shape, Table},
};

/// What stands in for the answer of a turn that was cancelled.
pub const INTERRUPTED: &str = "[The previous response was interrupted before it completed.]";

pub const TOOLS: Table = &[
    ("run_shell_command", "Shell", Shape::Shell),
    ("read_file", "ReadFile", Shape::Read),
    ("read_many_files", "ReadFile", Shape::Read),
    ("grep_search", "Grep", Shape::Search),
    ("search_file_content", "Grep", Shape::Search),
    ("glob", "Glob", Shape::Search),
    ("list_directory", "ListFiles", Shape::List),
    ("replace", "Edit", Shape::Edit),
    ("write_file", "WriteFile", Shape::Write),
    ("invoke_agent", "Agent", Shape::Agent),
    ("delegate_to_agent", "Agent", Shape::Agent),
    ("codebase_investigator", "Agent", Shape::Agent),
    ("write_todos", "Todo", Shape::Todo),
    ("save_memory", "SaveMemory", Shape::Memory),
    ("web_fetch", "WebFetch", Shape::Other),
    ("google_web_search", "WebSearch", Shape::Other),
];

wire! {
    /// A part of a message, in the Gemini API's own format.
    #[serde(rename_all = "camelCase")]
    pub struct Part {
        pub text: Json<'a>,
        pub thought: Json<'a>,
        pub function_call: Object<Function<'a>>,
        pub function_response: Object<Function<'a>>,
        pub inline_data: Object<InlineData<'a>>,
    }

    pub struct Function {
        pub id: Json<'a>,
        pub name: Json<'a>,
        pub args: Json<'a>,
        pub response: Object<Response<'a>>,
        pub parts: Json<'a>,
    }

    pub struct Response {
        pub output: Json<'a>,
        pub error: Json<'a>,
        pub content: Json<'a>,
    }

    pub struct InlineData {
        #[serde(rename = "mimeType")]
        pub mime_type: Json<'a>,
    }
}

/// The media type of an image among the parts of a result.
pub fn image(parts: &[Part]) -> Option<String> {
    let own = |part: &Part| part.inline_data.mime_type.string().map(String::from);
    let nested = |part: &Part| part.function_response.parts.list::<Part>().iter().find_map(own);
    parts.iter().find_map(|part| own(part).or_else(|| nested(part)))
}

/// What the server said, out of the dump of request and response that stands for an MCP error.
pub fn mcp_error(text: &str) -> Option<String> {
    text.starts_with("MCP tool '").then_some(())?;
    let (_, response) = text.split_once(" with response: ")?;
    let parts = Json::new(response.trim()).list::<Part>();
    let response = &parts.first()?.function_response.response;
    let content = response.content.or(response.error.parse::<Response>().content);
    Some(markup::plain(content)).filter(|text| !text.is_empty())
}

/// How Gemini CLI names a directory.
pub fn project_hash(directory: &Path) -> String {
    let hash = Sha256::digest(directory.to_string_lossy().as_bytes());
    let digits = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
