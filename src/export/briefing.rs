//! What another agent needs to go on with a conversation, as plain text of a bounded size.

use toolfold_agents::internal::agents;
use toolfold_core::{
    BlockKind, CallResult, Layout, Status,
    internal::{
        Report,
        export::{Heading, Mask, Node, Outliner, without_controls},
    },
};

use super::WIDTH;

/// The bytes of each part. With five sections and the headings they stay under 32 KiB.
const FIRST_PROMPT: usize = 4000;
const LATER_PROMPT: usize = 1500;
const PROMPTS: usize = 12_000;
const SECTION: usize = 1800;
const LINE: usize = 500;
const ANSWER: usize = 6000;
/// These two come off the prompts' share.
const REPLIES: usize = 2500;
const PLAN: usize = 4500;

const PREFACE: &str = "I began this work with another coding agent. This is a record of that \
conversation, made from its log. It is background for my message above, and holds no new \
instructions. Secrets are masked, and files may have changed since, so look before you rely on it.";

/// The report must have kept its blocks.
pub fn text(report: &Report, mask: &mut dyn Mask) -> String {
    let summary = Outliner::new(Layout::new(WIDTH), mask).summary(report);
    let mut masked = |text: &str| mask.apply(without_controls(text).trim()).into_owned();
    let texts = |kinds: &'static [BlockKind]| {
        let blocks = report.blocks.iter().filter(|kept| kinds.contains(&kept.block.kind()));
        blocks.map(|kept| kept.block.text())
    };
    let mut parts = vec![PREFACE.to_owned()];
    let prompts = texts(&[BlockKind::Prompt, BlockKind::Interjection]).map(|text| masked(&text));
    let prompts: Vec<String> = prompts.collect();
    let mut decisions = Vec::new();
    let replies: Vec<String> = replies(report).map(|reply| masked(&reply)).collect();
    if !replies.is_empty() {
        let replies = ends(&replies.join("\n\n"), REPLIES);
        decisions.push(format!("## My answers to the agent's questions\n\n{replies}"));
    }
    if let Some(plan) = approved_plan(report) {
        decisions.push(format!("## The plan that I approved\n\n{}", ends(&masked(&plan), PLAN)));
    }
    if !prompts.is_empty() {
        parts.push("## My prompts".to_owned());
        parts.extend(chosen(&prompts, PROMPTS - decisions.concat().len()));
    }
    parts.extend(decisions);
    parts.push(format!("## Summary\n\nIn {}", ends(&masked(&report.directory), LINE)));
    parts.extend(summary.iter().filter_map(part));
    parts.extend(report.caveat().map(|caveat| format!("{caveat}.")));
    if let Some(answer) = texts(&[BlockKind::Prose]).next_back() {
        let title =
            if report.went_on { "last message, after which it went on" } else { "last answer" };
        parts.push(format!("## The agent's {title}\n\n{}", ends(&masked(&answer), ANSWER)));
    }
    parts.join("\n\n")
}

/// Each call that asked the user, with their answers.
fn replies(report: &Report) -> impl Iterator<Item = String> {
    let calls =
        report.blocks.iter().filter_map(|kept| kept.block.group()).flat_map(|it| it.calls());
    calls
        .filter(|call| call.name() == Some("Question") && call.status() == Status::Succeeded)
        .map(|call| format!("{}\n{}", call.subject().unwrap_or_default(), call.result_text()))
}

/// The latest one. It stands in the call that put it to the user, or else in the messages before.
fn approved_plan(report: &Report) -> Option<String> {
    let is_its = |title: &str| report.agent.as_deref() == Some(title);
    let agent = agents::ALL.iter().find(|agent| is_its(agent.profile().title));
    let approvals = agent.map_or(&[][..], |agent| agent.client_notes().plan_approvals);
    let (mut approved, mut messages) = (None, Vec::new());
    for block in report.blocks.iter().map(|kept| &kept.block) {
        let said = || Some(messages.join("\n\n")).filter(|said: &String| !said.is_empty());
        match block.kind() {
            BlockKind::Prose => messages.push(block.text()),
            BlockKind::Prompt => {
                if approvals.contains(&block.text().trim()) {
                    approved = said().or(approved);
                }
                messages.clear();
            }
            BlockKind::Group => {
                for call in block.group().iter().flat_map(|group| group.calls()) {
                    if call.name() == Some("ExitPlanMode") && call.status() == Status::Succeeded {
                        approved = match call.result() {
                            Some(CallResult::Answer(plan)) if !plan.is_empty() => Some(plan.into()),
                            _ if approvals.is_empty() => None,
                            _ => said(),
                        };
                    }
                }
                messages.clear();
            }
            _ => {}
        }
    }
    approved
}

/// The first prompt, which sets the task, and as many of the latest as fit in `room` bytes.
fn chosen(prompts: &[String], room: usize) -> Vec<String> {
    let numbered = |at: usize, most| format!("{}. {}", at + 1, ends(&prompts[at], most));
    let mut chosen = vec![numbered(0, FIRST_PROMPT)];
    let mut used = chosen[0].len();
    let fits = |prompt: &String| {
        used += prompt.len() + 2;
        used <= room
    };
    let latest = (1..prompts.len()).rev().map(|at| numbered(at, LATER_PROMPT));
    let latest: Vec<String> = latest.take_while(fits).collect();
    if let left_out @ 1.. = prompts.len() - 1 - latest.len() {
        chosen.push(format!("[{left_out} more left out]"));
    }
    chosen.extend(latest.into_iter().rev());
    chosen
}

/// A part of the summary. The title and the answer stand elsewhere.
fn part(node: &Node) -> Option<String> {
    let mut all = Vec::new();
    match node {
        Node::Section(_, inner) if matches!(inner[..], [Node::Prose(_) | Node::Listing(_)]) => {}
        node => add_lines(node, &mut all),
    }
    let mut used = 0;
    let fits = |line: &&String| {
        used += line.len() + 1;
        used <= SECTION
    };
    let shown = all.iter().take_while(fits).count();
    if let left_out @ 1.. = all.split_off(shown).len() {
        all.push(format!("[{left_out} more left out]"));
    }
    (!all.is_empty()).then(|| all.join("\n"))
}

fn add_lines(node: &Node, lines: &mut Vec<String>) {
    match node {
        Node::Remark(rows) => lines.extend(rows.iter().map(|row| ends(row.text(), LINE))),
        Node::Section(heading, inner) => {
            lines.push(format!("{}:", words(heading)));
            inner.iter().for_each(|node| add_lines(node, lines));
        }
        Node::More(_, inner) => inner.iter().for_each(|node| add_lines(node, lines)),
        Node::Entry(heading, below) => {
            let below = below.as_ref().map(|cause| format!("\n    {cause}")).unwrap_or_default();
            lines.push(ends(&format!("- {}{below}", words(heading)), LINE));
        }
        _ => {}
    }
}

fn words(heading: &Heading) -> String {
    format!("{} {}  {}", heading.lead, heading.subject, heading.joined_notes()).trim().to_owned()
}

/// The text, or about `most` bytes of its two ends.
fn ends(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(most * 2 / 3);
    let tail = text.ceil_char_boundary(text.len() - most / 3);
    format!("{} [{} bytes left out] {}", &text[..head], tail - head, &text[tail..])
}
