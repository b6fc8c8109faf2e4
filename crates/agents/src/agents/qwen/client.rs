//! What a live client must know of Qwen Code.

use serde_json::{Map, Value, json};

use crate::{
    acp::{
        client::{
            ClientNotes, ImageLimits, Inquiry, InquiryOption, Poll, Recall, Steering,
            SteeringMessage,
        },
        wire::Update,
    },
    json::{Json, Members, Object, wire},
};

wire! {
    #[serde(rename_all = "camelCase")]
    struct QwenQuestion {
        question: Json<'a>,
        header: Json<'a>,
        multi_select: Json<'a>,
        options: Json<'a>,
    }

    struct QwenOption {
        label: Json<'a>,
        description: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct CapabilityMeta {
        image_capability: Object<ImageCapability<'a>>,
    }

    #[serde(rename_all = "camelCase")]
    struct ImageCapability {
        max_bytes: Json<'a>,
        max_images_per_turn: Json<'a>,
    }
}

/// It comes after each batch of calls. One refusal stops it for the rest of the conversation.
const DRAIN: Poll =
    Poll { method: "craft/drainMidTurnQueue", most_messages: 10, result: drained, messages_in };

fn drained(messages: Vec<SteeringMessage>) -> Value {
    if messages.iter().all(|message| message.blocks.len() == 1) {
        let texts: Vec<String> = messages.into_iter().map(|message| message.text).collect();
        return json!({"messages": texts, "hasQueuedPrompt": false});
    }
    let item =
        |message: SteeringMessage| json!({"content": message.blocks, "displayText": message.text});
    json!({"items": Vec::from_iter(messages.into_iter().map(item)), "hasQueuedPrompt": false})
}

fn messages_in(result: Json) -> Vec<Json> {
    let result: Members = result.parse();
    let items = result.get("items").list::<Members>().into_iter().map(|item| item.get("content"));
    result.get("messages").items().into_iter().chain(items).collect()
}

pub const NOTES: ClientNotes = ClientNotes {
    steering: Steering::Poll(&DRAIN),
    inquiries,
    answers,
    // With the arguments that it advertises, it is only a second server, which waits in silence.
    acp_flags_to_drop: &["--acp", "--experimental-acp"],
    // It skips a link that leaves the workspace, and takes none during a turn.
    wants_text_embedded: true,
    retries_are_only_logged: true,
    misreads_links: true,
    image_limits,
    model_recall: Recall::Restored,
    clearing_commands: &["clear", "reset"],
    ..ClientNotes::NONE
};

fn inquiries(call: &Update) -> Vec<Inquiry> {
    if !call.meta.get("qwenInteractionKind").is("user_question") {
        return Vec::new();
    }
    let option = |answer: QwenOption| InquiryOption {
        label: answer.label.text().into_owned(),
        description: answer.description.text().into_owned(),
    };
    let inquiry = |asked: QwenQuestion| Inquiry {
        text: asked.question.or(asked.header).text().into_owned(),
        options: asked.options.list().into_iter().map(option).collect(),
        takes_several: asked.multi_select.is_true(),
    };
    let repeated = || call.raw_input.parse::<Members>().get("questions");
    call.meta.get("qwenQuestions").or(repeated()).list().into_iter().map(inquiry).collect()
}

fn answers(answers: &[Vec<String>]) -> Map<String, Value> {
    let by_index = answers.iter().enumerate().map(|(at, given)| (at.to_string(), given.join(", ")));
    Map::from_iter([("answers".to_owned(), by_index.collect())])
}

fn image_limits(meta: Json) -> ImageLimits {
    let limits = meta.parse::<CapabilityMeta>().image_capability;
    let number = |json: Json| json.int()?.try_into().ok();
    ImageLimits { bytes: number(limits.max_bytes), per_prompt: number(limits.max_images_per_turn) }
}
