//! What goes wrong outside any call: the API, hooks, plugins, servers, limits and the sign-in.

use toolfold_core::{Event, internal::Recent};

use crate::{
    decode::{errors, markup, user_message},
    json::{Json, Members, Object, wire},
};

/// A hook that exits with any other code lets the agent go on.
const BLOCKING_EXIT_CODE: i64 = 2;

wire! {
    pub struct ProblemReport {
        #[serde(rename = "type")]
        kind: Json<'a>,
        subtype: Json<'a>,
        content: Json<'a>,
        level: Json<'a>,
        status: Json<'a>,
        name: Json<'a>,
        plugin: Json<'a>,
        message: Json<'a>,
        error: Json<'a>,
        error_status: Json<'a>,
        error_code: Json<'a>,
        compact_result: Json<'a>,
        compact_error: Json<'a>,
        mcp_servers: Json<'a>,
        #[serde(rename = "failedMcpServers")]
        failed_servers: Json<'a>,
        plugin_errors: Json<'a>,
        rate_limit_info: Object<Members<'a>>,
        outcome: Json<'a>,
        exit_code: Json<'a>,
        stderr: Json<'a>,
        #[serde(alias = "hookName")]
        hook_name: Json<'a>,
        #[serde(rename = "hookErrors")]
        hook_errors: Json<'a>,
        #[serde(rename = "blockingError")]
        blocking_error: Json<'a>,
        #[serde(alias = "preventContinuation", alias = "preventedContinuation")]
        prevent_continuation: Json<'a>,
        #[serde(rename = "stopReason")]
        stop_reason: Json<'a>,
        #[serde(rename = "maxTurns")]
        max_turns: Json<'a>,
    }
}

/// Several records can tell of one problem, and a retry repeats its cause.
#[derive(Default)]
pub struct Problems {
    /// The cause that was drawn last, until the model answers again.
    last: String,
    /// Whether one of the problems since then was no mere remark.
    has_blocked: bool,
    /// A log names these again whenever the list of tools changes.
    failed_servers: Recent<(), 64>,
}

impl Problems {
    pub fn model_answered(&mut self) {
        self.last.clear();
        self.has_blocked = false;
    }

    fn is_news(&mut self, cause: &str) -> bool {
        let cause = cause.trim();
        let is_same =
            !self.last.is_empty() && (self.last.contains(cause) || cause.contains(&self.last));
        cause.clone_into(&mut self.last);
        !is_same
    }

    fn error(&mut self, what: &str, cause: &str) -> Option<Event> {
        let error = self.news(what, cause).map(Event::Error);
        self.has_blocked |= error.is_some();
        error
    }

    /// A stream reports these ends as a success, and may give no other sign of them.
    pub fn of_terminal_reason(&mut self, reason: &str) -> Option<Event> {
        let text = match reason {
            _ if std::mem::take(&mut self.has_blocked) => return None,
            "hook_stopped" | "stop_hook_prevented" => "A hook stopped the turn",
            "tool_deferred" | "tool_deferred_unavailable" => "Stopped: a hook deferred a call",
            "max_turns" => "Stopped at the limit of turns",
            "budget_exhausted" => "Stopped at the limit of cost",
            "blocking_limit" | "prompt_too_long" | "rapid_refill_breaker" => {
                "Stopped: the conversation is too long for the model"
            }
            "api_error"
            | "model_error"
            | "image_error"
            | "malformed_tool_use_exhausted"
            | "structured_output_retry_exhausted"
            | "turn_setup_failed" => {
                return Some(Event::Error(format!("Stopped: {}", reason.replace('_', " "))));
            }
            _ => return None,
        };
        Some(Event::Error(text.to_owned()))
    }

    fn non_fatal(&mut self, what: &str, cause: &str) -> Option<Event> {
        self.news(what, cause).map(Event::NonFatalError)
    }

    fn news(&mut self, what: &str, cause: &str) -> Option<String> {
        let text = if cause.trim().is_empty() {
            what.to_owned()
        } else {
            format!("{what}: {}", cause.trim())
        };
        self.is_news(if cause.trim().is_empty() { what } else { cause }).then_some(text)
    }

    /// What a hook has told the model, in order to make it go on.
    pub fn hook_feedback(&mut self, text: &str) -> Option<Event> {
        let (hook, cause) = text
            .split_once(" hook feedback:\n")
            .filter(|pair| !pair.0.contains(char::is_whitespace))?;
        self.error(&format!("{hook} hook objected"), cause)
    }

    /// The events for a record that is no message, or for an attachment.
    pub fn read(&mut self, report: &ProblemReport) -> Vec<Event> {
        let kind = report.subtype.or(report.kind).text();
        if kind == "init" {
            return start_up(report);
        }
        let hook =
            |what: &str| format!("{} hook {what}", report.hook_name.text()).trim_start().to_owned();
        let (content, error) =
            (report.content.text(), errors::message(report.error).unwrap_or_default());
        let event = match &*kind {
            "api_retry" | "api_error" => {
                let cause = api_error(report);
                self.is_news(&cause)
                    .then(|| Event::Notice(format!("Retrying after an API error: {cause}")))
            }
            "rate_limit_event" if report.rate_limit_info.get("status").is("rejected") => {
                let info = &report.rate_limit_info;
                if info.get("isUsingOverage").is_true() {
                    return Vec::new();
                }
                self.error(
                    "A usage limit rejects requests",
                    &info.get("rateLimitType").text().replace('_', " "),
                )
            }
            "status" if report.compact_result.is("failed") => Some(
                user_message::compaction_failed(report.compact_error.string().map(String::from)),
            ),
            "auth_status" if report.error.exists() => self.error("Signing in failed", &error),
            "plugin_install" if report.status.is("failed") => self
                .non_fatal(&format!("Installing the plugin {} failed", report.name.text()), &error),
            "mirror_error" | "session_writes_lost" => self.non_fatal(
                "Saving the conversation failed",
                &report.error.or(report.error_code).text(),
            ),
            "deferred_tools_delta" => {
                let mut servers = report.failed_servers.list::<ProblemReport>();
                servers.retain(|server| self.failed_servers.insert(server.name.raw(), ()));
                return servers
                    .iter()
                    .map(|server| errors::server_failed(server.name, server.error))
                    .collect();
            }
            "agents_killed" => Some(Event::Notice("All background agents were stopped".to_owned())),
            "max_turns_reached" => {
                self.error("Stopped at the limit of turns", report.max_turns.raw())
            }
            "model_refusal_no_fallback" => self.error("The model refused", &content),
            "hook_blocking_error" => {
                let cause = report
                    .blocking_error
                    .parse::<ProblemReport>()
                    .blocking_error
                    .or(report.blocking_error);
                self.error(&hook("objected"), &cause.text())
            }
            "hook_stopped_continuation" => {
                self.error(&hook("stopped the turn"), &report.message.text())
            }
            "hook_non_blocking_error" | "hook_error_during_execution" => {
                self.non_fatal(&hook("failed"), &report.stderr.or(report.content).text())
            }
            "hook_response" if report.exit_code.int() == Some(BLOCKING_EXIT_CODE) => {
                self.error(&hook("failed"), &report.stderr.text())
            }
            "hook_response" if report.outcome.is("error") => {
                self.non_fatal(&hook("failed"), &report.stderr.text())
            }
            "stop_hook_summary" if report.prevent_continuation.is_true() => {
                self.error("Stop hook stopped the turn", &report.stop_reason.text())
            }
            "stop_hook_summary" => {
                let causes = report.hook_errors.items();
                return causes
                    .iter()
                    .filter_map(|cause| self.non_fatal("Stop hook failed", &cause.text()))
                    .collect();
            }
            _ if content.trim().is_empty() || !report.kind.is("system") => None,
            _ if report.level.is("error") || report.prevent_continuation.is_true() => {
                self.has_blocked = true;
                self.is_news(&content).then(|| Event::Error(without_blank_lines(&content)))
            }
            _ if report.level.is("warning") || kind.ends_with("fallback") => {
                Some(Event::Notice(content.into_owned()))
            }
            _ => None,
        };
        event.into_iter().collect()
    }
}

fn without_blank_lines(text: &str) -> String {
    text.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n")
}

fn api_error(report: &ProblemReport) -> String {
    let error: Members = report.error.parse();
    let cause = match error.get("formatted").string() {
        Some(formatted) => return formatted.into_owned(),
        None => {
            errors::message(report.error).map(|text| markup::one_line(&errors::readable(&text)))
        }
    };
    let text = format!(
        "{} {}",
        report.error_status.or(error.get("status")).raw(),
        cause.unwrap_or_default()
    );
    if text.trim().is_empty() { "no answer".to_owned() } else { text.trim().to_owned() }
}

/// What did not start with the agent.
fn start_up(init: &ProblemReport) -> Vec<Event> {
    let servers = init.mcp_servers.list::<ProblemReport>().into_iter().filter_map(|server| {
        let name = server.name.text();
        match &*server.status.text() {
            "failed" => Some(errors::server_failed(server.name, server.error)),
            "needs-auth" => Some(Event::Notice(format!("The MCP server {name} needs a sign-in"))),
            _ => None,
        }
    });
    let plugins = init.plugin_errors.list::<ProblemReport>().into_iter().map(|error| {
        Event::NonFatalError(format!(
            "The plugin {} failed to load: {}",
            error.plugin.text(),
            error.message.text()
        ))
    });
    servers.chain(plugins).collect()
}
