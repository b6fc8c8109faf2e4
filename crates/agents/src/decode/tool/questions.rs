//! Questions that an agent puts to the user, and the user's answers.

use toolfold_core::Call;

use crate::json::{Json, wire};

wire! {
    struct Asked {
        question: Json<'a>,
        header: Json<'a>,
        id: Json<'a>,
        answers: Json<'a>,
    }
}

#[derive(Clone)]
pub struct AskedQuestion {
    pub text: String,
    /// The other names by which an answer can refer to it.
    names: [String; 3],
}

#[derive(Clone, Debug)]
pub struct UserAnswer {
    /// The question's text, header, id or index.
    pub to: String,
    pub text: String,
}

impl AskedQuestion {
    /// One to which an answer refers by `key`.
    pub fn new(text: String, key: &str) -> Self {
        Self { text, names: std::array::from_fn(|_| key.to_owned()) }
    }
}

/// The questions in a list, or the one that is a text.
pub fn asked(list: Json) -> Vec<AskedQuestion> {
    if let Some(text) = list.string() {
        return vec![AskedQuestion::new(text.into_owned(), "0")];
    }
    let convert = |(index, asked): (usize, Asked)| AskedQuestion {
        text: asked.question.or(asked.header).text().into_owned(),
        names: [asked.header.text().into_owned(), asked.id.text().into_owned(), index.to_string()],
    };
    list.list().into_iter().enumerate().map(convert).collect()
}

/// The answers in an object that maps each question to a text, or to several.
pub fn answers_in(map: Json) -> Vec<UserAnswer> {
    let text = |answer: Json| match answer.parse::<Asked>().answers.or(answer) {
        several if several.is_array() => {
            several.items().iter().map(|one| one.scalar()).collect::<Vec<_>>().join(", ")
        }
        one => one.scalar().into_owned(),
    };
    map.entries()
        .into_iter()
        .map(|(to, answer)| UserAnswer { to: to.into_owned(), text: text(answer) })
        .collect()
}

/// The answers in a result: `{"answers": …}`, or a sentence with `"QUESTION"="ANSWER"` for each.
pub fn answers_to(questions: &[AskedQuestion], result: &str) -> Vec<UserAnswer> {
    let listed = answers_in(Json::new(result).parse::<Asked>().answers);
    let marks: Vec<String> =
        questions.iter().take(16).map(|question| format!("\"{}\"=\"", question.text)).collect();
    let quoted = questions.iter().zip(&marks).filter_map(|(question, mark)| {
        let (_, rest) = result.split_once(mark)?;
        let end = marks.iter().filter_map(|next| rest.find(next)).min().unwrap_or(rest.len());
        Some(UserAnswer {
            to: question.text.clone(),
            text: rest[..end].rsplit_once('"')?.0.to_owned(),
        })
    });
    if listed.is_empty() { quoted.collect() } else { listed }
}

/// `call` asking these questions.
pub fn asking(call: Call, questions: &[AskedQuestion]) -> Call {
    match questions {
        [] => call,
        [only] => call.subject(&only.text),
        several => {
            let texts: Vec<&str> = several.iter().map(|question| question.text.as_str()).collect();
            call.subject(format!("{} questions", several.len())).output(texts.join("\n"))
        }
    }
}

/// A single question stands in the heading. Of several, each stands above its answer.
pub fn worded(questions: &[AskedQuestion], answers: &[UserAnswer]) -> String {
    if let ([_], [answer]) = (questions, answers) {
        return answer.text.clone();
    }
    let line = |answer: &UserAnswer| {
        let is_it = |question: &&AskedQuestion| {
            question.text == answer.to || question.names.contains(&answer.to)
        };
        let question =
            questions.iter().take(16).find(is_it).map_or(&answer.to, |question| &question.text);
        format!("{question}\n  {}\n", answer.text)
    };
    answers.iter().map(line).collect()
}
