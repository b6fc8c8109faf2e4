//! Decides which format the records are in, and hands them to its decoder.
//!
//! Records wait until their evidence adds up, so that one stray record does not fix the format.
//! Once it is decided, only records that its decoder does not know are weighed again: another
//! agent's stream may follow in the same input.

use std::{collections::BTreeMap, path::PathBuf};

use toolfold_core::Event;

use crate::{
    acp,
    agents::{
        self,
        unread::{self, UnreadFormat},
    },
    decode::{
        context::Context,
        format::{Decoder, Evidence, Format},
        setting::Setting,
        subagents::SubagentLogs,
    },
    input::{Record, repairing},
    json::{self, Members},
};

/// The weight that decides: that of one typical record, or of two ordinary ones. A live stream
/// whose start is missing must not wait for long.
const ENOUGH: u32 = 3;
/// The weight that ends a format in force: that of two records, or of one that opens a format.
const ENOUGH_TO_CHANGE: u32 = 4;
/// The lead over the next format that it needs: more than one typical detail gives.
const LEAD: u32 = 2;
/// So many records decide whatever their weight. Of formats that tie, the first listed wins.
const MOST_WAITING: usize = 12;
/// More unknown types than this are counted together, so that junk cannot fill the memory.
const MOST_UNKNOWN_TYPES: usize = 20;
/// Agents add types of bookkeeping all the time. An unknown record without these holds no edit.
const SIGNS_OF_EDITS: [&str; 7] =
    ["path\"", "Path\"", "diff\"", "Diff\"", "patch\"", "Patch\"", "*** Begin Patch"];

fn formats() -> impl Iterator<Item = &'static Format> {
    std::iter::once(&acp::decoder::FORMAT)
        .chain(agents::ALL.iter().flat_map(|agent| agent.formats()))
}

/// For each of the [`formats`], the name of its agent.
fn owners() -> impl Iterator<Item = Option<&'static str>> {
    let of_agents = agents::ALL
        .iter()
        .flat_map(|agent| agent.formats().iter().map(|_| Some(agent.profile().title)));
    std::iter::once(None).chain(of_agents)
}

/// A record that waits for the decision.
struct Waiting {
    text: String,
    line: u64,
    /// Its evidence for each format.
    weights: Vec<u32>,
}

#[derive(Default)]
pub struct Detector {
    /// The number of the format in force, and its decoder.
    current: Option<(usize, Box<dyn Decoder>)>,
    waiting: Vec<Waiting>,
    /// The format that is not read, if a record has been typical of one.
    pub unread: Option<&'static UnreadFormat>,
    pub setting: Setting,
    pub logs: Option<SubagentLogs>,
    /// The file that is read, for messages.
    pub path: Option<PathBuf>,
    /// Whether it only tries out what the end of the input would decide.
    is_trial: bool,
    /// How many records of each unknown type were skipped.
    unknown: BTreeMap<String, u64>,
}

impl Detector {
    pub fn is_decided(&self) -> bool {
        self.current.is_some()
    }

    pub fn marks_ends(&self) -> bool {
        self.current.as_ref().is_some_and(|(_, decoder)| decoder.marks_ends())
    }

    pub fn has_evidence(&self) -> bool {
        self.is_decided() || !self.waiting.is_empty()
    }

    /// Whether the text has the shape of a record: of the format in force, or else of any.
    pub fn recognises(&self, text: &str) -> bool {
        let Ok(members) = json::parse(text) else { return false };
        let current = self.current.as_ref().map(|current| current.0);
        let mut possible =
            formats().enumerate().filter(|(at, _)| current.is_none_or(|is| is == *at));
        possible.any(|(_, format)| (format.recognise)(&members) != Evidence::None)
    }

    fn is_misled(&self) -> bool {
        self.unread.is_some_and(|format| format.misleads)
    }

    /// Fails only if the record is not JSON.
    pub fn record(&mut self, record: Record, events: &mut Vec<Event>) -> serde_json::Result<()> {
        if self.is_misled() {
            return Ok(());
        }
        let mut unknown = Vec::new();
        if self.is_decided() && self.waiting.is_empty() {
            unknown = self.decode(record, events)?;
            if unknown.is_empty() {
                return Ok(());
            }
        }
        let members: Members = json::parse(record.text)?;
        self.unread = unread::format_of(&members).or(self.unread);
        if self.is_misled() {
            self.waiting.clear();
            return Ok(());
        }
        let weights: Vec<u32> =
            formats().map(|format| (format.recognise)(&members) as u32).collect();
        let most = weights.iter().copied().max().unwrap_or(0);
        let is_current = self.current.as_ref().is_some_and(|current| weights[current.0] == most);
        if self.waiting.is_empty() && (most == 0 || is_current) {
            self.count(unknown, record.text, events);
            return Ok(());
        }
        self.waiting.push(Waiting { text: record.text.to_owned(), line: record.line, weights });
        let (leader, weight, lead) = self.leader();
        match self.current {
            // What waited before it was stray.
            Some((current, _)) if is_current && most > 0 => self.decide(current, events),
            _ if (weight >= self.enough() && lead >= LEAD)
                || self.waiting.len() >= MOST_WAITING =>
            {
                self.decide_by(leader, weight, events);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn finish(&mut self, events: &mut Vec<Event>) {
        if !self.waiting.is_empty() {
            let (leader, weight, _) = self.leader();
            self.decide_by(leader, weight, events);
        }
        if !self.is_decided() {
            self.explain(None);
        }
        self.finish_current(events);
    }

    /// What would be drawn if the input ended here.
    pub fn held(&self) -> Vec<Event> {
        if let Some((_, decoder)) = &self.current {
            return decoder.held();
        }
        let (mut trial, mut events) = (Self { is_trial: true, ..Self::default() }, Vec::new());
        for waiting in &self.waiting {
            let _ = trial.record(Record::detached(&waiting.text, waiting.line), &mut events);
        }
        trial.finish(&mut events);
        events
    }

    /// The warning about records of unknown types, if there were any.
    pub fn unknown_types(&self) -> Option<String> {
        let counts: Vec<_> =
            self.unknown.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
        (!counts.is_empty())
            .then(|| format!("skipped records of unknown type: {}", counts.join(", ")))
    }

    /// The format with the most weight, that weight, and its lead over the next.
    fn leader(&self) -> (usize, u32, u32) {
        let mut totals: Vec<(usize, u32)> =
            (0..formats().count()).map(|at| (at, self.total(at))).collect();
        totals.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
        let (leader, weight) = totals[0];
        (leader, weight, weight - totals.get(1).map_or(0, |second| second.1))
    }

    fn total(&self, format: usize) -> u32 {
        self.waiting.iter().map(|record| record.weights[format]).sum()
    }

    /// Logs the decision, with the evidence of the records that waited for it.
    fn explain(&self, found: Option<&Format>) {
        if self.is_trial || !log::log_enabled!(log::Level::Debug) {
            return;
        }
        let input = self.path.as_ref().map_or("the input".to_owned(), |path| format!("{path:?}"));
        let Some(Format { name, .. }) = found else {
            return log::debug!("{input}: no record has the shape of a known format");
        };
        let lines: Vec<_> = self.waiting.iter().map(|record| record.line.to_string()).collect();
        let weighed = formats().enumerate().filter(|(at, _)| self.total(*at) > 0);
        let weights: Vec<_> =
            weighed.map(|(at, format)| format!("{} for {}", self.total(at), format.name)).collect();
        log::debug!(
            "{input}: detected {name}; the evidence in line {} weighs {}",
            lines.join(", "),
            weights.join(", ")
        );
    }

    fn enough(&self) -> u32 {
        if self.is_decided() { ENOUGH_TO_CHANGE } else { ENOUGH }
    }

    /// A format in force gives way only to enough evidence.
    fn decide_by(&mut self, leader: usize, weight: u32, events: &mut Vec<Event>) {
        match self.current {
            Some((current, _)) if weight < self.enough() => self.decide(current, events),
            _ => self.decide(leader, events),
        }
    }

    fn decide(&mut self, format: usize, events: &mut Vec<Event>) {
        let is_first = !self.is_decided();
        if self.current.as_ref().is_none_or(|current| current.0 != format) {
            self.explain(formats().nth(format));
            if !is_first {
                self.finish_current(events);
                events.push(Event::EndOfTurn);
            }
            self.current = formats().nth(format).map(|found| (format, (found.decoder)()));
            events.extend(owners().nth(format).flatten().map(|name| Event::Agent(name.to_owned())));
        }
        for waiting in std::mem::take(&mut self.waiting) {
            let _ = repairing(Record::detached(&waiting.text, waiting.line), &mut |record| {
                let unknown = self.decode(record, events)?;
                self.count(unknown, record.text, events);
                Ok(())
            });
        }
    }

    /// Returns the types in the record that the decoder did not know.
    fn decode(
        &mut self,
        record: Record,
        events: &mut Vec<Event>,
    ) -> serde_json::Result<Vec<String>> {
        let mut cx = Context::new(record, events, &mut self.setting, self.logs.as_ref());
        if let Some((_, decoder)) = &mut self.current {
            decoder.record(&mut cx)?;
        }
        Ok(cx.unknown)
    }

    fn finish_current(&mut self, events: &mut Vec<Event>) {
        if let Some((_, decoder)) = &mut self.current {
            decoder.finish(&mut Context::new(
                Record::detached("", 0),
                events,
                &mut self.setting,
                self.logs.as_ref(),
            ));
        }
    }

    fn count(&mut self, unknown: Vec<String>, record: &str, events: &mut Vec<Event>) {
        if !unknown.is_empty() && SIGNS_OF_EDITS.iter().any(|sign| record.contains(sign)) {
            events.push(Event::Skipped);
        }
        for kind in unknown {
            let has_room =
                self.unknown.len() < MOST_UNKNOWN_TYPES || self.unknown.contains_key(&kind);
            let kind = match kind.as_str() {
                "" => "(no type)".to_owned(),
                _ if has_room => kind,
                _ => "(others)".to_owned(),
            };
            *self.unknown.entry(kind).or_default() += 1;
        }
    }
}
