//! `toolfold search`: the picker on a terminal, and otherwise hits as they are found.

use std::{
    io::{self, IsTerminal},
    ops::ControlFlow,
    process::ExitCode,
};

use serde_json::json;
use toolfold_core::{Row, Style};

use super::{reporting, view::show};
use crate::{
    cli::find::SearchArgs,
    conversations,
    error::{Error, Result},
    output::{
        json,
        look::{self, Look},
    },
    search::{
        self, Found,
        collector::{HitOrder, Selection},
        draw,
        query::Query,
    },
    terminal::{self, rows::RowWriter},
    view::{Picker, Start, Typed},
};

/// How many hits of a conversation are printed.
const MOST_HITS: usize = 3;

/// As for a wrong flag, since 1 means that there is no hit.
const WRONG_USAGE: u8 = 2;

pub fn run(arguments: &SearchArgs) -> Result<ExitCode> {
    let query = match Query::new(&arguments.texts, arguments.regex, &arguments.parts) {
        Ok(query) => query,
        Err(error) => {
            terminal::warn(&error.to_string());
            return Ok(WRONG_USAGE.into());
        }
    };
    let (mut filter, look) =
        (conversations::filter(&arguments.among)?, reporting::look(&arguments.output)?);
    let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    if is_terminal && !arguments.json && arguments.limit.is_none() && !look::is_dumb_terminal() {
        let (text, parts) = (Typed::line_of(&arguments.texts), arguments.parts.clone());
        let typed = Typed { text, is_regex: arguments.regex, parts, is_browsing: false };
        let picker = Picker::searching(conversations::here()?, filter, typed, look.clone());
        return show(Start::Picker(Box::new(picker)), look, arguments.output.drawing());
    }

    let width = reporting::width(&arguments.output);
    let (mut out, mut written, mut count) = (RowWriter::new(look.color), Ok(()), 0);
    let limit = arguments.limit.map_or(usize::MAX, usize::from);
    let most = if arguments.json { limit } else { limit.min(MOST_HITS) };
    let selection = Selection { most, order: HitOrder::AsWritten };
    conversations::look_for(&mut filter, |filter, unread| {
        search::run(filter, &query, selection, unread, &|| true, |mut found| {
            found.has_more |= found.hits.len() > limit - count;
            found.hits.truncate(limit - count);
            written = if arguments.json {
                terminal::write(&lines(&found))
            } else {
                out.push(&rows(&found, &look, width)[usize::from(count == 0)..]);
                out.flush()
            };
            count += found.hits.len();
            if written.is_ok() && count < limit {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        Ok((count > 0).then_some(()))
    })?;
    written?;
    if count == limit {
        terminal::warn(&format!("stopped at --limit {limit}; there may be more"));
    }
    match (count, arguments.among.all) {
        (0, true) => Err(Error::new("no hit in any saved conversation")),
        (0, false) => Err(Error::new("no hit in the conversations here")
            .hint("add --all to look in every directory")),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// A blank row, the conversation, its path and its first hits.
fn rows(found: &Found, look: &Look, width: usize) -> Vec<Row> {
    let title = conversations::heading(&found.saved, look);
    // A path is never cut, since it is there to be copied.
    let path = Row::styled(&found.saved.path.display().to_string(), Style::DIM);
    let hits = found.hits.iter().map(|hit| draw::row(hit, look, width));
    let more = found.has_more.then(|| Row::styled("  and more", Style::DIM));
    [Row::new(), look.layout.fit(title), path].into_iter().chain(hits).chain(more).collect()
}

fn lines(found: &Found) -> String {
    let line = |hit: &search::hit::Hit| {
        let mut object = conversations::object(&found.saved);
        object["kind"] = json!(hit.kind.word());
        object["failure"] = json!(hit.is_failure);
        object["subagent"] = json!(hit.is_in_subagent);
        object["subject"] = json!(hit.subject);
        object["text"] = json!(hit.line);
        object["match"] = json!(hit.matched());
        let time = hit.time.and_then(|time| jiff::Timestamp::try_from(time).ok());
        object["turn"] = json!(hit.turn);
        object["time"] = json!(time.map(|time| time.to_string()));
        object["call"] = json!(hit.call_id);
        json::inert(&json::without_nulls(object))
    };
    found.hits.iter().map(line).collect()
}
