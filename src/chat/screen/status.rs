//! The status row: what is going on, and with which agent, model and mode.

use std::time::Duration;

use toolfold_core::{Row, Style, internal::elapsed};

use super::painter::Painter;
use crate::chat::connection::{OptionCategory, Phase};

/// The time that something has taken is shown from here on.
const SLOW: Duration = Duration::from_secs(3);

impl Painter<'_> {
    /// What is going on, in a few words.
    fn activity(&self) -> Option<String> {
        let chat = self.chat;
        let spent = chat.context().now().saturating_sub(chat.connection().phase_began());
        let time = if spent < SLOW { String::new() } else { format!(" {}", elapsed(spent)) };
        let doing = match chat.phase() {
            _ if !chat.questions().is_empty() => return None,
            Phase::Idle | Phase::Choosing | Phase::Down => return None,
            Phase::Opening if let Some(since) = chat.connection().locked_since() => {
                let waited = elapsed(chat.context().now().saturating_sub(since));
                format!("Open elsewhere {waited}, Esc gives up")
            }
            Phase::Starting | Phase::Opening => format!("Starting{time}"),
            Phase::Replaying => "Resuming".to_owned(),
            Phase::SigningIn => format!("Signing in{time}"),
            Phase::Working if let Some(silence) = chat.stall() => {
                format!("Working{time}, silent for {}", elapsed(silence))
            }
            Phase::Working => format!("Working{time}"),
            Phase::Cancelling => format!("Cancelling{time}"),
        };
        Some(format!("{} {doing}", self.layout.spinner(chat.context().now())))
    }

    pub fn status(&self) -> Row {
        if let Some(hint) = self.chat.context().current_hint() {
            return self.layout.fit(Row::styled(&format!("  {hint}"), Style::PLAIN));
        }
        let (connection, activity) = (self.chat.connection(), self.activity().unwrap_or_default());
        let offer = connection.offer();
        let value =
            |category| offer.option_for(category).map_or("", |option| option.current_name());
        let (name, model) = (connection.name(), value(OptionCategory::Model));
        let mode = &match connection.planning().filter(|planning| planning.is_on) {
            Some(planning) => format!("{}, {}", planning.on.name, value(OptionCategory::Mode)),
            None => value(OptionCategory::Mode).to_owned(),
        };
        let context =
            offer.context_used().map(|used| format!("{used}% context")).unwrap_or_default();
        let project = self.chat.project();
        let branch =
            project.branch.as_ref().map(|branch| format!(" ({branch})")).unwrap_or_default();
        let [path, project] = [&project.path, &project.name].map(|name| format!("{name}{branch}"));
        let jobs = &self.chat.context().job_count().unwrap_or_default();
        let row = |parts: &[&str]| {
            let mut row = Row::styled(if activity.is_empty() { "  " } else { "" }, Style::PLAIN);
            row.append(&self.look.dotted(parts));
            row
        };
        // In a narrow terminal the mode stays longest, since it says what may happen unasked.
        let longest_first: [&[&str]; 6] = [
            &[&activity, jobs, name, model, mode, &context, &path],
            &[&activity, jobs, name, model, mode, &context, &project],
            &[&activity, jobs, model, mode, &context, &project],
            &[&activity, jobs, mode, &context, &project],
            &[&activity, jobs, mode, &project],
            &[&activity, jobs, mode, &context],
        ];
        let fitting = longest_first.into_iter().map(row).find(|row| row.width() <= self.width);
        fitting.unwrap_or_else(|| self.layout.fit(row(&[&activity, mode, jobs])))
    }
}
