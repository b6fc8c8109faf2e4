//! Choosing among saved conversations, and presenting them in `list`, in the picker and in `chat`'s menu.

mod resuming;
mod table;

use std::{path::PathBuf, time::SystemTime};

use serde_json::{Value, json};
use toolfold_agents::internal::agents;
pub use toolfold_agents::internal::saved::{
    Area, Filter, Saved, Standing, Unread, find, has_any, latest,
};
use toolfold_core::{Layout, Row, Style};

pub use self::{
    resuming::resume_command,
    table::{Column, ShortIds, Table, open_call},
};
use crate::{
    cli::{examples, find::Among},
    error::{Error, Result, ResultExt},
    output::{
        json::{VERSION, without_nulls},
        look::Look,
    },
    terminal,
};

/// Further logs that could not be read are only counted.
const MOST_UNREAD: usize = 5;

pub fn here() -> Result<PathBuf> {
    std::env::current_dir().context("cannot tell the current directory")
}

pub fn agent_named(name: Option<&str>) -> Option<&'static str> {
    name.and_then(agents::named).map(|agent| agent.profile().name)
}

pub fn filter(among: &Among) -> Result<Filter> {
    Ok(Filter {
        area: if among.all { None } else { Some(Area::only(here()?)) },
        agent: agent_named(among.agent.as_deref()),
        since: among.since,
    })
}

/// The filter for the whole repository, if its directory has no conversations and the repository has.
pub fn widened(filter: &Filter, unread: &Unread) -> Option<Filter> {
    let own = filter.area.clone()?;
    let repository = Area::around(own.directory().to_owned());
    let has_any = |area: &Area| has_any(&Filter::of(area.clone()), unread);
    let is_wider = repository.is_repository() && !has_any(&own) && has_any(&repository);
    is_wider.then(|| Filter { area: Some(repository), ..filter.clone() })
}

/// What `look` finds in the filter's directory or else, if that has no conversations, in its
/// repository. It says so then, and names what could not be read.
pub fn look_for<T>(
    filter: &mut Filter,
    mut look: impl FnMut(&Filter, &Unread) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let unread = Unread::default();
    let mut found = look(filter, &unread)?;
    if found.is_none()
        && let Some(wider) = widened(filter, &unread)
    {
        terminal::warn("this directory has no conversations, so those of its repository count");
        *filter = wider;
        found = look(filter, &unread)?;
    }
    warn_of(&unread);
    Ok(found)
}

/// The conversation that a command takes if none is named. It says which that is.
pub fn latest_here() -> Result<Saved> {
    let mut filter = Filter::of(Area::only(here()?));
    let latest = look_for(&mut filter, |filter, unread| Ok(latest(filter, unread)))?;
    let latest = latest.ok_or_else(|| Error::new(nothing_found(false)))?;
    let (agent, age, path) = (latest.agent, age(&latest), latest.path.display());
    terminal::warn(&format!("the latest conversation here is {agent}'s, {age}: {path}"));
    Ok(latest)
}

pub fn warn_of(unread: &Unread) {
    warnings(unread).iter().for_each(|warning| terminal::warn(warning));
}

/// A line for each store or log that could not be read.
pub fn warnings(unread: &Unread) -> Vec<String> {
    let all = unread.take();
    let named = all.iter().map(|(path, why)| format!("cannot read {}: {why}", path.display()));
    let mut lines: Vec<String> = named.take(MOST_UNREAD).collect();
    if let more @ 1.. = all.len().saturating_sub(MOST_UNREAD) {
        lines.push(format!("cannot read {more} more; --debug names them"));
    }
    lines
}

/// Those that this agent can resume in `directory`, the latest first.
pub fn resumable(agent: &str, directory: PathBuf) -> Vec<Saved> {
    let Some(agent) = agents::named(agent).map(|agent| agent.profile().name) else {
        return Vec::new();
    };
    let filter = Filter { agent: Some(agent), ..Filter::of(Area::only(directory)) };
    let unread = Unread::default();
    let (mut found, latest) = (find(&filter, &unread), latest(&filter, &unread));
    found.sort_by_key(|saved| latest.as_ref().is_none_or(|latest| latest.path != saved.path));
    found
}

/// The last part of a conversation's directory.
pub fn project(saved: &Saved) -> &str {
    saved.directory.as_deref().and_then(|path| path.file_name()?.to_str()).unwrap_or_default()
}

/// What `--json` says of a conversation.
pub fn object(saved: &Saved) -> Value {
    let modified = jiff::Timestamp::try_from(saved.modified).ok();
    json!({
        "version": VERSION,
        "path": saved.path.to_string_lossy(),
        "id": saved.id,
        "agent": saved.agent,
        "title": saved.title,
        "directory": saved.directory.as_ref().map(|path| path.to_string_lossy()),
        "modified_at": modified.map(|time| format!("{time:.0}")),
    })
}

/// The same with its state, and the call that a running one is at.
pub fn object_with_state(standing: &Standing) -> Value {
    let mut object = object(&standing.saved);
    object["state"] = standing.state.word().into();
    if let Some(call) = standing.activity.as_ref().and_then(|activity| activity.call.as_ref()) {
        let since = call.since.and_then(|time| jiff::Timestamp::try_from(time).ok());
        object["open_call"] = without_nulls(json!({
            "tool": call.name,
            "subject": call.subject,
            "started_at": since.map(|time| format!("{time:.0}")),
        }));
    }
    object
}

/// One conversation on a row of its own, outside any table.
pub fn heading(saved: &Saved, look: &Look) -> Row {
    let about = look.dotted([&*age(saved), saved.agent, project(saved)]);
    let mut row = Row::styled(&format!("{}  ", about.text()), Style::DIM);
    row.push(&saved.title, Style::BOLD);
    row
}

pub fn nothing_found(all: bool) -> String {
    format!(
        "no saved conversations{}. To start:\n{}",
        if all { "" } else { " for this directory" },
        examples::how_to_start()
    )
}

pub fn age(saved: &Saved) -> String {
    let is_new = saved.modified.elapsed().unwrap_or_default().as_secs() < 60;
    if is_new { "now".to_owned() } else { format!("{} ago", span(saved.modified)) }
}

/// The time since then, in its largest unit: `12s`, `4m`, `2mo`.
pub fn span(since: SystemTime) -> String {
    const UNITS: [(u64, &str); 5] =
        [(31_536_000, "y"), (2_592_000, "mo"), (86_400, "d"), (3600, "h"), (60, "m")];
    let seconds = since.elapsed().unwrap_or_default().as_secs();
    let (length, name) = UNITS.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1, "s"));
    format!("{}{name}", seconds / length)
}

/// The columns in which a redirected `list` shows conversations: age, agent and title.
pub struct Columns {
    agent: usize,
    title: usize,
}

impl Columns {
    const AGE: usize = 8;

    /// Columns that are as wide as these conversations need, with titles of at most `most_title`.
    pub fn fitting<'a>(shown: impl Iterator<Item = &'a Saved>, most_title: usize) -> Self {
        let mut columns = Self { agent: 0, title: 0 };
        for saved in shown {
            columns.agent = columns.agent.max(saved.agent.len());
            if columns.title < most_title {
                let title = Row::styled(&saved.title, Style::PLAIN).width();
                columns.title = columns.title.max(title).min(most_title);
            }
        }
        columns
    }

    pub fn row(&self, saved: &Saved, layout: &Layout) -> Row {
        let lead = format!("{:>2$}  {:<3$}  ", age(saved), saved.agent, Self::AGE, self.agent);
        let mut row = Row::styled(&lead, Style::DIM);
        let title = layout.clone().width(self.title).fit(Row::styled(&saved.title, Style::PLAIN));
        row.append(&title);
        row.push(&" ".repeat(self.title.saturating_sub(title.width())), Style::PLAIN);
        row
    }
}
