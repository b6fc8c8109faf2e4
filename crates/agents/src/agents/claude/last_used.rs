//! The mode that a log last names. The adapter resumes with the conversation's model by itself.

use crate::{
    acp::client::LastUsed,
    json::{self, Json, Members, Object, wire},
};

wire! {
    #[serde(rename_all = "camelCase")]
    struct ModeRecord {
        permission_mode: Json<'a>,
        is_sidechain: Json<'a>,
        attachment: Object<Members<'a>>,
    }
}

pub fn read(lines: &mut dyn Iterator<Item = String>) -> LastUsed {
    let mut mode = None;
    for line in
        lines.filter(|line| line.contains("\"permissionMode\"") || line.contains("\"plan_mode"))
    {
        let Ok(record) = json::parse::<ModeRecord>(&line) else {
            mode = None;
            continue;
        };
        // The model enters and leaves plan mode within a turn, and no record says for which other.
        mode = match &*record.attachment.get("type").text() {
            _ if record.is_sidechain.is_true() => mode,
            "plan_mode" => Some("plan".to_owned()),
            "plan_mode_exit" => mode.filter(|mode| mode != "plan"),
            _ => record.permission_mode.string().map(String::from).or(mode),
        };
    }
    LastUsed { mode, model: None }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_mode_is_that_of_the_last_prompt_unless_the_turn_changed_it() {
        let (auto, plan) =
            (r#"{"permissionMode":"auto"}"#, r#"{"attachment":{"type":"plan_mode"}}"#);
        let exit = r#"{"attachment":{"type":"plan_mode_exit"}}"#;
        for (lines, mode) in [
            (&[plan, auto][..], Some("auto")),
            (&[plan, auto, exit], Some("auto")),
            (&[auto, plan], Some("plan")),
            (&[auto, plan, exit], None),
            (&[plan, r#"{"isSidechain":true,"permissionMode":"auto"}"#], Some("plan")),
            (&[plan, r#"{"toolUseResult":{"permissionMode":"auto"}}"#], Some("plan")),
            (&[auto, r#"{"permissionMode":"pl"#], None),
        ] {
            let last = super::read(&mut lines.iter().map(|line| (*line).to_owned()));
            assert_eq!(last.mode.as_deref(), mode, "{lines:?}");
        }
    }
}
