//! The mode and the model of a log's last turn. A log has policies, and the adapter presets of them.

use crate::{
    acp::client::LastUsed,
    json::{self, Json, Members, Object, wire},
};

wire! {
    struct PolicyRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        payload: Object<Policies<'a>>,
    }

    struct Policies {
        #[serde(rename = "type")]
        kind: Json<'a>,
        model: Json<'a>,
        approval_policy: Json<'a>,
        approvals_reviewer: Json<'a>,
        sandbox_policy: Object<Members<'a>>,
        permission_profile: Object<Members<'a>>,
        thread_settings: Json<'a>,
    }
}

/// From the least freedom to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Preset {
    ReadOnly,
    WorkspaceWrite,
    AutoReview,
    FullAccess,
}

impl Preset {
    fn id(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::WorkspaceWrite => "workspace-write",
            Self::AutoReview => "agent",
            Self::FullAccess => "agent-full-access",
        }
    }

    /// `None` for policies that no preset keeps to, such as asking before every command.
    fn of(policies: &Policies) -> Option<Self> {
        let approval = policies.approval_policy.text();
        let is_reviewed =
            matches!(&*policies.approvals_reviewer.text(), "auto_review" | "guardian_subagent");
        match (&*approval, policies.sandbox()?) {
            ("never", Self::FullAccess) => Some(Self::FullAccess),
            (_, Self::FullAccess) => None,
            ("on-request", Self::WorkspaceWrite) if is_reviewed => Some(Self::AutoReview),
            ("on-request" | "on-failure" | "never", sandbox) => Some(sandbox),
            _ => None,
        }
    }
}

impl Policies<'_> {
    /// The strictest preset with this sandbox. `None` for one that keeps files from being read.
    fn sandbox(&self) -> Option<Preset> {
        let files: Members = self.permission_profile.get("file_system").parse();
        let entries = files.get("entries").list::<Members>();
        let grants = |access| entries.iter().any(|entry| entry.get("access").is(access));
        if grants("deny") || grants("none") {
            return None;
        }
        let named = self.sandbox_policy.get("type").or(self.sandbox_policy.get("mode"));
        match &*named.or(self.permission_profile.get("type")).text() {
            "danger-full-access" | "disabled" => Some(Preset::FullAccess),
            "workspace-write" => Some(Preset::WorkspaceWrite),
            "managed" if grants("write") => Some(Preset::WorkspaceWrite),
            "read-only" | "managed" => Some(Preset::ReadOnly),
            _ => None,
        }
    }
}

pub fn read(lines: &mut dyn Iterator<Item = String>) -> LastUsed {
    let (mut preset, mut model) = (None, None);
    let may_tell = |line: &String| {
        line.contains("\"turn_context\"") || line.contains("\"thread_settings_applied\"")
    };
    for line in lines.filter(may_tell) {
        match json::parse::<PolicyRecord>(&line) {
            Ok(record) if record.kind.is("turn_context") => {
                preset = Preset::of(&record.payload);
                model = record.payload.model.string().map(String::from);
            }
            // Merely loading a conversation writes one too, with defaults, so it can only tighten.
            Ok(record) if record.payload.kind.is("thread_settings_applied") => {
                preset = preset.min(Preset::of(&record.payload.thread_settings.parse()));
            }
            Ok(_) => {}
            Err(_) => preset = None,
        }
    }
    LastUsed { mode: preset.map(|preset| preset.id().to_owned()), model }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    fn turn(approval: &str, reviewer: &str, sandbox: &str) -> String {
        let payload = json!({"model": "m", "approval_policy": approval, "approvals_reviewer": reviewer, "sandbox_policy": {"type": sandbox}});
        json!({"type": "turn_context", "payload": payload}).to_string()
    }

    fn settings(accesses: &[&str]) -> String {
        let entries: Value = accesses.iter().map(|access| json!({"access": access})).collect();
        let profile = json!({"type": "managed", "file_system": {"entries": entries}});
        let settings = json!({"model": "default", "approval_policy": "on-request", "permission_profile": profile});
        json!({"type": "event_msg", "payload": {"type": "thread_settings_applied", "thread_settings": settings}}).to_string()
    }

    #[test]
    fn the_mode_is_the_preset_that_gives_no_more_than_the_last_policies() {
        let full = || turn("never", "user", "danger-full-access");
        let reading = || turn("on-request", "user", "read-only");
        for (lines, mode) in [
            (vec![full(), reading()], Some("read-only")),
            (vec![reading(), full()], Some("agent-full-access")),
            (vec![turn("never", "user", "workspace-write")], Some("workspace-write")),
            (vec![turn("on-request", "auto_review", "workspace-write")], Some("agent")),
            (vec![turn("untrusted", "user", "workspace-write")], None),
            (vec![turn("on-request", "user", "danger-full-access")], None),
            (vec![reading(), settings(&["read", "write"])], Some("read-only")),
            (vec![full(), settings(&["read"])], Some("read-only")),
            (vec![full(), settings(&["read", "deny"])], None),
            (vec![full(), r#"{"type":"turn_context","payl"#.to_owned()], None),
        ] {
            let last = super::read(&mut lines.iter().cloned());
            assert_eq!(
                (last.mode.as_deref(), last.model.as_deref()),
                (mode, Some("m")),
                "{lines:?}"
            );
        }
    }
}
