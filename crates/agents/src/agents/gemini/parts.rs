//! The parts of a message in the format of the Gemini API.

use crate::json::{Json, Object, wire};

wire! {
    #[serde(rename_all = "camelCase")]
    pub struct GeminiPart {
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
pub fn image(parts: &[GeminiPart]) -> Option<String> {
    let own = |part: &GeminiPart| part.inline_data.mime_type.string().map(String::from);
    let nested =
        |part: &GeminiPart| part.function_response.parts.list::<GeminiPart>().iter().find_map(own);
    parts.iter().find_map(|part| own(part).or_else(|| nested(part)))
}
