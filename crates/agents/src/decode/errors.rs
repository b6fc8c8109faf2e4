//! Errors of a model's API, as a person would want to read them.

use toolfold_core::Event;

use crate::json::{Json, wire};

/// An error's JSON can hold another's as its message.
const MOST_NESTED: usize = 4;

wire! {
    struct ApiError {
        error: Json<'a>,
        message: Json<'a>,
    }
}

/// The innermost message of an error in JSON.
pub fn message(mut json: Json) -> Option<String> {
    for _ in 0..MOST_NESTED {
        if !json.is_object() {
            break;
        }
        let error: ApiError = json.parse();
        json = if error.error.is_object() { error.error } else { error.message.or(error.error) };
    }
    json.string().map(String::from)
}

/// `text` with the message in place of a response that it quotes as JSON.
pub fn readable(text: &str) -> String {
    let mut text = text.trim().to_owned();
    for _ in 0..MOST_NESTED {
        let Some((start, end)) = text.find('{').zip(text.rfind('}')) else { break };
        let Some(message) = text.get(start..=end).and_then(|json| message(Json::new(json))) else {
            break;
        };
        text.replace_range(start..=end, message.trim());
    }
    text
}

/// For an answer that ended because it reached the limit on output.
pub fn cut_off() -> Event {
    Event::Error("Stopped: the model reached its token limit".to_owned())
}

/// For a failed turn whose error the agent has not sent.
pub fn turn_failed() -> Event {
    Event::Error("The turn failed".to_owned())
}

pub fn refused() -> Event {
    Event::Error("Stopped: the model refused to continue".to_owned())
}

pub fn server_failed(name: Json, cause: Json) -> Event {
    let cause = message(cause).map(|cause| format!(": {cause}")).unwrap_or_default();
    Event::NonFatalError(format!("The MCP server {} failed to start{cause}", name.text()))
}
