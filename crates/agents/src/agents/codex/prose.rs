//! Codex's answers hold markup for its own apps, and a review is JSON.

use std::fmt::Write;

use crate::{
    decode::{markup, setting::Setting},
    json::{Json, Object, wire},
};

wire! {
    struct Review {
        findings: Json<'a>,
        overall_correctness: Json<'a>,
        overall_explanation: Json<'a>,
    }

    struct ReviewFinding {
        title: Json<'a>,
        body: Json<'a>,
        code_location: Object<FindingLocation<'a>>,
    }

    struct FindingLocation {
        absolute_file_path: Json<'a>,
        line_range: Object<LineRange<'a>>,
    }

    struct LineRange {
        start: Json<'a>,
        end: Json<'a>,
    }
}

/// The findings of a review as Markdown, if `json` is one.
pub fn review(json: Json, setting: &Setting) -> Option<String> {
    let review: Review = json.parse();
    if !review.findings.is_array() {
        return None;
    }
    let verdict = review.overall_correctness.string()?;
    let mut text = format!("**Review: {verdict}.** {}\n\n", review.overall_explanation.text());
    for finding in review.findings.list::<ReviewFinding>() {
        let (path, lines) =
            (finding.code_location.absolute_file_path.text(), &finding.code_location.line_range);
        let relative =
            path.strip_prefix(&setting.directory).and_then(|rest| rest.strip_prefix(['/', '\\']));
        let mut place =
            if setting.directory.is_empty() { &path } else { relative.unwrap_or(&path) }.to_owned();
        let _ = match (lines.start.int(), lines.end.int()) {
            (Some(start), Some(end)) if end != start => write!(place, ":{start}-{end}"),
            (Some(start), _) => write!(place, ":{start}"),
            (None, _) => Ok(()),
        };
        let body = finding.body.text().replace('\n', "\n  ");
        let _ = writeln!(text, "- **{}** `{place}`\n  {body}", finding.title.text());
    }
    Some(text)
}

/// A whole message as plain Markdown. What stands in a code block is being talked about.
pub fn readable(message: &str, setting: &Setting) -> String {
    if let Some(review) = review(Json::new(message.trim()), setting) {
        return review;
    }
    let (mut text, mut is_code) = (String::with_capacity(message.len()), false);
    for line in markup::without(message, &["oai-mem-citation"]).split_inclusive('\n') {
        is_code ^= line.trim_start().starts_with("```");
        match line.trim_end() {
            _ if is_code => text.push_str(line),
            "<proposed_plan>" | "</proposed_plan>" => {}
            bare => text.push_str(directive(bare).as_deref().unwrap_or(line)),
        }
    }
    text
}

/// A line such as `::git-push{cwd="/shop" branch="main"}`, as an entry of a list. Those about Git
/// only set the app's buttons, unless they give an address.
fn directive(line: &str) -> Option<String> {
    let (name, attributes) = line.strip_prefix("::")?.strip_suffix('}')?.split_once('{')?;
    let is_name = name.contains('-') && name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let attributes = if is_name { shlex::split(attributes)? } else { return None };
    let pairs: Vec<_> =
        attributes.iter().map(|pair| pair.split_once('=')).collect::<Option<_>>()?;
    if name.starts_with("git-") && pairs.iter().all(|(key, _)| *key != "url") {
        return Some(String::new());
    }
    let shown = pairs.iter().filter(|(key, value)| *key != "cwd" && *value != "false");
    let details: String = shown.map(|(key, value)| format!(", {key} {value}")).collect();
    Some(format!("- {}{details}\n", name.replace('-', " ")))
}
