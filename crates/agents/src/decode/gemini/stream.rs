//! `gemini -o stream-json`.

use toolfold_core::{Call, Event, Status};

use crate::decode::{
    Agent, Context, Decoder,
    json::{Json, Object, wire},
    outcome::Outcome,
    recent::Recent,
    tools::Traits,
    user::User,
};

wire! {
    struct Line {
        #[serde(rename = "type")]
        kind: Json<'a>,
        role: Json<'a>,
        content: Json<'a>,
        delta: Json<'a>,
        tool_name: Json<'a>,
        tool_id: Json<'a>,
        parameters: Json<'a>,
        status: Json<'a>,
        output: Json<'a>,
        error: Object<Error<'a>>,
        severity: Json<'a>,
        message: Json<'a>,
    }

    struct Error {
        #[serde(rename = "type")]
        kind: Json<'a>,
        message: Json<'a>,
    }
}

#[derive(Default)]
pub struct Stream {
    open: Recent<Traits>,
    user: User,
}

impl Decoder for Stream {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: Line = cx.parse()?;
        let id = line.tool_id.text();
        match &*line.kind.text() {
            "init" => cx.emit(Event::EndOfTurn),
            "message" if line.role.is("user") => self.user.hear(&line.content.text(), cx),
            "message" if line.delta.is_true() => {
                cx.emit(Event::Text(line.content.text().into_owned()))
            }
            "message" => cx.say(&[], line.content.text()),
            "tool_use" => {
                let mut tool = Agent::Gemini.tool(&line.tool_name.text());
                cx.emit(tool.describe(
                    Call::new(&*id).status(Status::Running),
                    line.parameters,
                    cx,
                ));
                self.open.insert(&*id, tool.traits);
            }
            "tool_result" => {
                let (call, traits) = match self.open.remove(&*id) {
                    Some(traits) => (Call::new(&*id), traits),
                    // Its start was cut off, but the id begins with the tool's name.
                    None => {
                        let tool =
                            Agent::Gemini.tool(id.split_once("__").map_or("", |pair| pair.0));
                        (tool.named(Call::new(&*id)), tool.traits)
                    }
                };
                let status = super::display::status(&line.status.text()).unwrap_or(Status::Failed);
                let outcome = match line.error.kind.is("policy_violation") {
                    true => Outcome::of(Status::Rejected),
                    false => Outcome::read(traits, line.error.message.or(line.output), status, cx),
                };
                cx.emit(outcome.apply(call, traits));
            }
            "error" if line.severity.is("warning") => {
                cx.emit(Event::Notice(line.message.text().into_owned()))
            }
            "error" => {
                cx.emit(Event::Error(line.message.or(line.error.message).text().into_owned()))
            }
            "result" => {
                if !line.status.is("success") {
                    let why = line.error.message.string().unwrap_or("The run failed".into());
                    cx.emit(Event::Error(why.into_owned()));
                }
                cx.emit(Event::EndOfTurn);
            }
            other => cx.skip_unknown(other),
        }
        Ok(())
    }
}
