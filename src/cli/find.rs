//! The arguments of `list`, `search` and `watch`.

use std::{
    num::NonZeroUsize,
    path::PathBuf,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use clap::{
    Args, ValueHint,
    builder::{NonEmptyStringValueParser, PossibleValuesParser},
};
use toolfold_agents::internal::agents;

use super::{Drawing, report::OutputArgs};
use crate::search::passage::SearchScope;

#[derive(Args, Default)]
pub struct ListArgs {
    #[command(flatten)]
    pub among: Among,
    /// Only conversations that edited this file, or a file in this directory
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub changed: Option<PathBuf>,
    /// Print a JSON object for each conversation
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct SearchArgs {
    /// A word or phrase; if you give several, all must occur. Case counts only if it has a capital
    #[arg(value_name = "TEXT", required = true, value_parser = NonEmptyStringValueParser::new())]
    pub texts: Vec<String>,
    /// Take TEXT as a regular expression
    #[arg(short = 'e', long)]
    pub regex: bool,
    /// Look only in these parts of a conversation
    #[arg(long = "in", value_name = "PART", value_delimiter = ',')]
    pub parts: Vec<SearchScope>,
    #[command(flatten)]
    pub among: Among,
    /// Print at most this many hits in all, instead of opening the picker
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// Print a JSON object for each hit
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct WatchArgs {
    /// Only this agent's conversations
    #[arg(long, value_name = "NAME", value_parser = agent_names())]
    pub agent: Option<String>,
    /// Only conversations active since WHEN: 90m, 12h, 7d, today, yesterday, or a date such as 2026-03-31
    #[arg(long, value_name = "WHEN", value_parser = since, default_value = "1d")]
    pub since: SystemTime,
    /// Print a JSON object for each conversation, and another whenever its state changes
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub drawing: Drawing,
}

#[derive(Args, Default)]
pub struct Among {
    /// Include the conversations of every directory
    #[arg(short, long)]
    pub all: bool,
    /// Only this agent's conversations
    #[arg(long, value_name = "NAME", value_parser = agent_names())]
    pub agent: Option<String>,
    /// Only conversations active since WHEN: 90m, 12h, 7d, today, yesterday, or a date such as 2026-03-31
    #[arg(long, value_name = "WHEN", value_parser = since)]
    pub since: Option<SystemTime>,
}

fn agent_names() -> PossibleValuesParser {
    let with_logs = agents::ALL.iter().filter(|agent| agent.saved_logs().is_some());
    PossibleValuesParser::new(with_logs.map(|agent| agent.profile().name))
}

fn since(text: &str) -> Result<SystemTime, String> {
    const UNITS: [(&str, u64); 7] = [
        ("s", 1),
        ("m", 60),
        ("h", 3600),
        ("d", 86_400),
        ("w", 604_800),
        ("mo", 2_592_000),
        ("y", 31_536_000),
    ];
    let ago = UNITS.iter().find_map(|(unit, seconds)| {
        let count: u64 = text.strip_suffix(unit)?.parse().ok()?;
        let span = Duration::from_secs(count.saturating_mul(*seconds));
        Some(SystemTime::now().checked_sub(span).unwrap_or(UNIX_EPOCH))
    });
    let local = || {
        let time: jiff::civil::DateTime = text.parse().ok()?;
        Some(time.to_zoned_datetime(jiff::tz::TimeZone::system()).ok()?.timestamp())
    };
    let date = || text.parse::<jiff::Timestamp>().ok().or_else(local)?.try_into().ok();
    let day = || {
        let days_ago = ["today", "yesterday"].iter().position(|name| *name == text)?;
        let today = jiff::ZonedDateTime::now().date();
        let day = if days_ago == 0 { today } else { today.yesterday().ok()? };
        day.to_zoned_datetime(jiff::tz::TimeZone::system()).ok()?.timestamp().try_into().ok()
    };
    ago.or_else(day).or_else(date).ok_or_else(|| {
        "expected an age such as 7d, today, yesterday, or a date such as 2026-03-31".into()
    })
}
