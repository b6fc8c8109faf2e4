//! Draws a form that no call stands for, so that its questions and answers are not lost.

use toolfold_core::{Call, Status};

use super::{
    client::{ClientNotes, OwnAnswer},
    wire::{Answer, Params},
};
use crate::{
    decode::tool::questions::{self, AskedQuestion, UserAnswer},
    json::{Json, Members, Object, wire},
};

wire! {
    struct FormSchema {
        properties: Json<'a>,
        title: Json<'a>,
        description: Json<'a>,
        #[serde(rename = "_meta")]
        meta: Object<Members<'a>>,
    }
}

pub(super) struct AskedForm {
    /// The subagents within which it is asked.
    pub path: Vec<String>,
    message: String,
    fields: Vec<AskedField>,
}

struct AskedField {
    key: String,
    text: String,
    is_secret: bool,
    /// The key of the field for the user's own answer.
    own: Option<(String, OwnAnswer)>,
}

impl AskedForm {
    pub fn new(params: &Params, notes: &ClientNotes, path: Vec<String>) -> Self {
        let mut fields: Vec<AskedField> = Vec::new();
        for (key, json) in params.requested_schema.parse::<FormSchema>().properties.entries() {
            if let Some(own) = (notes.own_answer)(&key, json)
                && let Some(field) = fields.last_mut().filter(|field| field.key == own.question)
            {
                field.own = Some((key.into_owned(), own));
                continue;
            }
            let schema: FormSchema = json.parse();
            let marks_secret = |own: Json| own.parse::<Members>().get("isSecret").is_true();
            fields.push(AskedField {
                text: schema.title.or(schema.description).string().unwrap_or(key.clone()).into(),
                key: key.into_owned(),
                is_secret: schema.meta.values().any(marks_secret),
                own: None,
            });
        }
        Self { path, message: params.message.text().into_owned(), fields }
    }

    /// `call` as the whole exchange.
    pub fn answered(&self, call: Call, answer: &Answer) -> Call {
        let asked = |field: &AskedField| AskedQuestion::new(field.text.clone(), &field.key);
        let asked: Vec<AskedQuestion> = self.fields.iter().map(asked).collect();
        let call = questions::asking(call.name("Question").subject(&self.message), &asked);
        match &*answer.action.text() {
            "accept" => {
                let given = questions::answers_in(answer.content);
                let answers: Vec<_> =
                    self.fields.iter().map(|field| field.answer(&given)).collect();
                call.output(questions::worded(&asked, &answers)).status(Status::Succeeded)
            }
            "decline" => call.status(Status::Rejected),
            _ => call.status(Status::Cancelled),
        }
    }
}

impl AskedField {
    fn answer(&self, given: &[UserAnswer]) -> UserAnswer {
        let text_of = |key: &str| Some(given.iter().find(|one| one.to == key)?.text.as_str());
        let own = self.own.as_ref().and_then(|(key, _)| text_of(key));
        let stand_in = own.and(self.own.as_ref()).and_then(|(_, own)| own.stand_in);
        let picked = text_of(&self.key).filter(|picked| Some(*picked) != stand_in);
        let parts: Vec<&str> = picked.into_iter().chain(own).collect();
        let text = match parts[..] {
            [] => "(skipped)".to_owned(),
            _ if self.is_secret => "(hidden)".to_owned(),
            _ => parts.join(", "),
        };
        UserAnswer { to: self.key.clone(), text }
    }
}
