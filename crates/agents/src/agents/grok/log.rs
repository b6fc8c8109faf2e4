//! Grok Build's `updates.jsonl`.

use toolfold_core::{Call, Event, Status};

use super::{
    Grok,
    acp::{self, GrokQuirks},
    edits::GrokEdits,
    saved::GrokSummary,
    spawns::{Spawn, Spawns},
};
use crate::{
    acp::{updates::BareUpdates, wire::Update},
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        rewinds, usage, user_message,
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format =
    Format { name: "Grok Build's log", recognise, decoder: || Box::new(GrokLog::default()) };

const OWN_UPDATE: &str = "_x.ai/session/update";

fn recognise(record: &Members) -> Evidence {
    let is_stamped = || record.get("params").parse::<GrokParams>().meta.has("agentTimestampMs");
    let is_saved = record.has("timestamp") && record.has("method") && !record.has("jsonrpc");
    Evidence::Overriding.when(is_saved && (record.get("method").is(OWN_UPDATE) || is_stamped()))
}

wire! {
    struct GrokRecord {
        method: Json<'a>,
        params: Object<GrokParams<'a>>,
    }

    struct GrokParams {
        update: Json<'a>,
        #[serde(rename = "_meta")]
        meta: Object<Members<'a>>,
    }

    struct TurnCompleted {
        stop_reason: Json<'a>,
        elapsed_ms: Json<'a>,
        agent_result: Json<'a>,
    }
}

#[derive(Default)]
struct GrokLog {
    /// Made at the first record, when the files beside the log are known.
    updates: Option<BareUpdates>,
    spawns: Spawns,
    /// The subagents that have not ended, with the ids of their conversations.
    running: Vec<(String, Spawn)>,
    model: usage::Latest,
}

impl Decoder for GrokLog {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let record: GrokRecord = cx.parse()?;
        let update: Update = record.params.update.parse();
        let time = usage::time(record.params.meta.get("agentTimestampMs"));
        match &*record.method.text() {
            "session/update" => {
                cx.events.extend(time);
                cx.events.extend(self.model.change(update.meta.get("modelId")).map(Event::Model));
                self.spawns.follow(&update);
                self.updates(cx).update(&update, cx);
            }
            OWN_UPDATE if update.session_update.is("turn_completed") => {
                self.end_turn(&record.params.update.parse(), update.usage, time, cx);
            }
            OWN_UPDATE => self.own_update(&update, cx),
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn held(&self) -> Vec<Event> {
        self.updates.as_ref().map(BareUpdates::held).unwrap_or_default()
    }

    fn marks_ends(&self) -> bool {
        true
    }

    fn finish(&mut self, cx: &mut Context) {
        self.running.drain(..).for_each(|(id, spawn)| attach(&id, &spawn, cx));
        cx.events.extend(self.held());
    }
}

impl GrokLog {
    fn updates(&mut self, cx: &mut Context) -> &mut BareUpdates {
        self.updates.get_or_insert_with(|| {
            let mut edits = GrokEdits::default();
            if let Some(logs) = cx.logs {
                let summary = GrokSummary::beside(logs.log());
                summary.directory.iter().for_each(|directory| cx.set_directory(directory));
                cx.events.extend(summary.branch.map(Event::Branch));
                edits = GrokEdits::beside(logs.log(), &cx.setting.directory);
            }
            BareUpdates::of(&Grok, Box::new(GrokQuirks::with(edits)))
        })
    }

    fn own_update(&mut self, update: &Update, cx: &mut Context) {
        match &*update.session_update.text() {
            "subagent_spawned" => {
                let id = update.session_id.text().into_owned();
                self.running.extend(self.spawns.started_by(update).map(|spawn| (id, spawn)));
            }
            "subagent_finished" => {
                for (id, spawn) in self.running.extract_if(.., |it| update.session_id.is(&it.0)) {
                    attach(&id, &spawn, cx);
                    // The result of any other call says how it has ended.
                    if spawn.is_in_background {
                        let status = match &*update.status.text() {
                            "completed" => Status::Succeeded,
                            "cancelled" => Status::Cancelled,
                            _ => Status::Failed,
                        };
                        let answer = cx.text_body(update.output.or(update.error));
                        cx.emit(Call::new(spawn.call).status(status).answer(answer));
                    }
                }
            }
            "rewind_marker" => cx.events.extend(rewinds::rewound()),
            "auto_compact_completed" => cx.emit(user_message::compacted()),
            _ => {}
        }
    }

    fn end_turn(&mut self, end: &TurnCompleted, used: Json, time: Option<Event>, cx: &mut Context) {
        for (id, spawn) in self.running.extract_if(.., |it| !it.1.is_in_background) {
            attach(&id, &spawn, cx);
        }
        // This is written only when the conversation is resumed, so its time is not the turn's.
        if end.stop_reason.is("interrupted") {
            return self.updates(cx).end_turn("cancelled", cx);
        }
        cx.events.extend(time);
        cx.events.extend(usage::milliseconds(end.elapsed_ms).map(Event::Duration));
        // The parent counts a subagent's tokens too.
        if !cx.logs.is_some_and(|logs| logs.is_nested()) {
            cx.events.extend(acp::tokens(used));
        }
        let mut reason = end.stop_reason.text();
        if reason == "error"
            && let Some(cause) = end.agent_result.string()
        {
            cx.emit(Event::Error(errors::readable(&cause)));
            reason = "".into();
        }
        self.updates(cx).end_turn(&reason, cx);
    }
}

fn attach(id: &str, spawn: &Spawn, cx: &mut Context) {
    cx.attach_log(&spawn.call, cx.logs.and_then(|logs| logs.in_neighbour(id)));
}
