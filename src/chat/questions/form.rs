//! The agent's questions (elicitation forms), asked one field at a time.

use std::collections::BTreeMap;

use toolfold_agents::internal::{
    acp::client::{ClientNotes, Inquiry, OwnAnswer},
    json::{Json, wire},
};

use super::{
    choice::{Choice, OnPick},
    format::TextConstraint,
};
use crate::chat::connection::FormValue;

wire! {
    #[serde(rename_all = "camelCase")]
    struct FormRequest {
        message: Json<'a>,
        requested_schema: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct Schema {
        #[serde(rename = "type")]
        kind: Json<'a>,
        title: Json<'a>,
        description: Json<'a>,
        default: Json<'a>,
        pattern: Json<'a>,
        format: Json<'a>,
        properties: Json<'a>,
        required: Json<'a>,
        items: Json<'a>,
        #[serde(rename = "enum")]
        plain: Json<'a>,
        #[serde(alias = "anyOf")]
        one_of: Json<'a>,
        #[serde(rename = "const")]
        value: Json<'a>,
        #[serde(alias = "minLength", alias = "minItems")]
        minimum: Json<'a>,
        #[serde(alias = "maxLength", alias = "maxItems")]
        maximum: Json<'a>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FieldKind {
    Text,
    Number,
    Integer,
    Boolean,
    One,
    Many,
}

#[derive(Clone, Debug)]
struct Field {
    key: String,
    text: String,
    kind: FieldKind,
    is_required: bool,
    default: Vec<String>,
    options: Vec<Choice>,
    /// Of a number, of a text's length, or of how many are chosen.
    bounds: [Option<f64>; 2],
    format: TextConstraint,
    /// Whether any text will do, beside the options.
    takes_other: bool,
    /// The field in which the agent wants such a text, with its key.
    own_answer: Option<(String, OwnAnswer)>,
}

#[derive(Clone, Debug)]
pub struct Form {
    message: String,
    fields: Vec<Field>,
    /// The field that is being asked.
    at: usize,
    /// What has been given for the field that is being asked.
    given: Vec<String>,
    values: BTreeMap<String, FormValue>,
}

/// One question of a form.
pub struct FieldPrompt {
    pub text: String,
    pub choices: Vec<Choice>,
    /// The text to begin with, if the answer is typed.
    pub typed: Option<String>,
}

impl Field {
    fn new(key: &str, json: Json, is_required: bool) -> Self {
        let schema: Schema = json.parse();
        let listed: Schema = schema.items.or(json).parse();
        let option = |value: Json, title: Json| {
            Choice::new(&title.or(value).scalar(), OnPick::Value(value.scalar().into_owned()))
        };
        let titled = listed.one_of.list::<Schema>().into_iter();
        let mut options: Vec<Choice> = (listed.plain.items().into_iter())
            .map(|value| option(value, value))
            .chain(titled.map(|one| option(one.value, one.title).note(&one.description.text())))
            .collect();
        let kind = match &*schema.kind.text() {
            "array" => FieldKind::Many,
            "boolean" => FieldKind::Boolean,
            "number" => FieldKind::Number,
            "integer" => FieldKind::Integer,
            _ if options.is_empty() => FieldKind::Text,
            _ => FieldKind::One,
        };
        if kind == FieldKind::Boolean {
            let state =
                |label, value: &str, key| Choice::new(label, OnPick::Value(value.into())).key(key);
            options = vec![state("Yes", "true", 'y'), state("No", "false", 'n')];
        }
        let title = schema.title.string().map_or_else(|| key.to_owned(), String::from);
        let defaults =
            if schema.default.is_array() { schema.default.items() } else { vec![schema.default] };
        Self {
            key: key.to_owned(),
            text: match schema.description.string() {
                Some(more) if title.ends_with('?') => format!("{title} ({more})"),
                Some(more) => format!("{title}: {more}"),
                None => title,
            },
            kind,
            is_required,
            default: defaults
                .iter()
                .filter(|one| one.exists())
                .map(|one| one.scalar().into())
                .collect(),
            options,
            bounds: [schema.minimum, schema.maximum].map(|bound| bound.raw().parse().ok()),
            format: TextConstraint {
                pattern: schema.pattern.text().into(),
                name: schema.format.text().into(),
            },
            takes_other: false,
            own_answer: None,
        }
    }

    /// Also takes the text for the field with this key, which then needs no step of its own.
    fn absorb(&mut self, key: &str, own: OwnAnswer) {
        let stand_in = own.stand_in.map(|value| OnPick::Value(value.to_owned()));
        self.options.retain(|option| Some(&option.action) != stand_in.as_ref());
        (self.takes_other, self.own_answer) = (true, Some((key.to_owned(), own)));
    }

    fn lists(&self, value: &str) -> bool {
        self.options.iter().any(|option| matches!(&option.action, OnPick::Value(it) if it == value))
    }

    /// The values for the agent by their keys, or a sentence that tells the user what is wrong.
    fn values(&self, given: &[String]) -> Result<Vec<(String, FormValue)>, String> {
        let Some((own_key, own)) = &self.own_answer else {
            return Ok(vec![(self.key.clone(), self.value(given)?)]);
        };
        let (mut picked, typed): (Vec<String>, Vec<String>) =
            given.iter().cloned().partition(|value| self.lists(value));
        let mut values = Vec::new();
        if !typed.is_empty() {
            values.push((own_key.clone(), FormValue::String(typed.join(", "))));
        }
        if picked.is_empty() {
            picked.extend(own.stand_in.map(str::to_owned));
        }
        if !picked.is_empty() {
            values.push((self.key.clone(), self.value(&picked)?));
        }
        Ok(values)
    }

    /// The field's key is the question's index.
    fn of_inquiry((at, inquiry): (usize, Inquiry)) -> Self {
        let options = inquiry.options.iter().map(|option| {
            Choice::new(&option.label, OnPick::Value(option.label.clone()))
                .note(&option.description)
        });
        Self {
            key: at.to_string(),
            options: options.collect(),
            text: inquiry.text,
            kind: if inquiry.takes_several { FieldKind::Many } else { FieldKind::One },
            is_required: true,
            default: Vec::new(),
            bounds: [None; 2],
            format: TextConstraint::default(),
            takes_other: true,
            own_answer: None,
        }
    }

    /// The value for the agent, or a sentence that tells the user what is wrong.
    fn value(&self, given: &[String]) -> Result<FormValue, String> {
        let text = given.concat();
        let (value, size, unit) = match self.kind {
            FieldKind::Boolean => return Ok(FormValue::Boolean(text == "true")),
            FieldKind::One => return Ok(FormValue::String(text)),
            FieldKind::Many => {
                (FormValue::StringArray(given.to_vec()), given.len() as f64, " choices")
            }
            FieldKind::Text => {
                self.format.check(&text)?;
                (FormValue::String(text.clone()), text.chars().count() as f64, " characters")
            }
            FieldKind::Integer => {
                let number: i64 = text.trim().parse().map_err(|_| "That is not a whole number")?;
                (FormValue::Integer(number), number as f64, "")
            }
            FieldKind::Number => {
                let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
                let number = number.ok_or("That is not a number")?;
                (FormValue::Number(number), number, "")
            }
        };
        match self.bounds {
            [Some(least), _] if size < least => Err(format!("It must be at least {least}{unit}")),
            [_, Some(most)] if size > most => Err(format!("It must be at most {most}{unit}")),
            _ => Ok(value),
        }
    }
}

impl Form {
    /// `params` are those of `elicitation/create`.
    pub fn new(params: Json, notes: &ClientNotes) -> Self {
        let params: FormRequest = params.parse();
        let schema: Schema = params.requested_schema.parse();
        let required = schema.required.items();
        let mut fields: Vec<Field> = Vec::new();
        for (key, json) in schema.properties.entries() {
            match ((notes.own_answer)(&key, json), fields.last_mut()) {
                (Some(own), Some(field)) if field.key == own.question => field.absorb(&key, own),
                _ => fields.push(Field::new(&key, json, required.iter().any(|name| name.is(&key)))),
            }
        }
        Self::of(&params.message.text(), fields)
    }

    pub fn of_inquiries(inquiries: Vec<Inquiry>) -> Self {
        Self::of("", inquiries.into_iter().enumerate().map(Field::of_inquiry).collect())
    }

    /// One that is only accepted or declined.
    pub fn without_fields(message: &str) -> Self {
        Self::of(message, Vec::new())
    }

    fn of(message: &str, fields: Vec<Field>) -> Self {
        let mut form = Self {
            message: message.to_owned(),
            fields,
            at: 0,
            given: Vec::new(),
            values: BTreeMap::new(),
        };
        form.begin_field();
        form
    }

    fn begin_field(&mut self) {
        let many = self.fields.get(self.at).filter(|field| field.kind == FieldKind::Many);
        self.given = many.map(|field| field.default.clone()).unwrap_or_default();
    }

    pub fn is_complete(&self) -> bool {
        self.at >= self.fields.len()
    }

    /// Whether the field that is being asked has boxes to tick.
    pub fn takes_many(&self) -> bool {
        self.fields.get(self.at).is_some_and(|field| field.kind == FieldKind::Many)
    }

    /// Takes a value. Returns whether that is all that the field needs.
    pub fn give(&mut self, value: String) -> bool {
        let takes_many = self.takes_many();
        if !takes_many {
            self.given = vec![value];
        } else if let Some(at) = self.given.iter().position(|given| *given == value) {
            self.given.remove(at);
        } else if !value.is_empty() {
            self.given.push(value);
        }
        !takes_many
    }

    /// Goes on to the next field, or fails with what is wrong with this one.
    pub fn advance(&mut self) -> Result<(), String> {
        let Some(field) = self.fields.get(self.at) else { return Ok(()) };
        let given = match field.kind {
            FieldKind::Many => self.given.clone(),
            _ => std::mem::take(&mut self.given),
        };
        if given.iter().any(|given| !given.is_empty()) {
            self.values.extend(field.values(&given)?);
        } else if field.is_required {
            return Err("This needs an answer".to_owned());
        }
        self.at += 1;
        self.begin_field();
        Ok(())
    }

    pub fn into_values(self) -> BTreeMap<String, FormValue> {
        self.values
    }

    /// How to ask for the current field. A form without fields is only accepted or declined.
    pub fn step(&self) -> FieldPrompt {
        let Some(field) = self.fields.get(self.at) else {
            let choices = vec![
                Choice::new("Accept", OnPick::Next).key('y'),
                Choice::new("Decline", OnPick::Decline).key('n'),
            ];
            return FieldPrompt { text: self.message.clone(), choices, typed: None };
        };
        let mut choices = field.options.clone();
        let others = self.given.iter().filter(|value| field.takes_other && !field.lists(value));
        choices.extend(others.map(|value| Choice::new(value, OnPick::Value(value.clone()))));
        for choice in &mut choices {
            let is_in = |values: &[String]| matches!(&choice.action, OnPick::Value(value) if values.contains(value));
            if field.kind == FieldKind::Many {
                choice.label.insert_str(0, if is_in(&self.given) { "[x] " } else { "[ ] " });
            } else if is_in(&field.default) {
                choice.label.push_str(" (default)");
            }
        }
        let takes_text = field.takes_other || (choices.is_empty() && field.kind != FieldKind::Many);
        if field.kind == FieldKind::Many {
            choices.push(Choice::new("Done", OnPick::Next));
        } else if !field.is_required {
            choices.push(Choice::new("Skip", OnPick::Next));
        }
        choices.push(Choice::new("Decline to answer", OnPick::Decline));
        let text = match self.fields.len() {
            1 => format!("{}\n{}", self.message, field.text),
            all => format!("{}\n({} of {all}) {}", self.message, self.at + 1, field.text),
        };
        FieldPrompt {
            text: text.trim().to_owned(),
            choices,
            typed: takes_text.then(|| field.default.concat()),
        }
    }
}
