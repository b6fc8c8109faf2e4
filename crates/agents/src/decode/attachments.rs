//! What `chat` sends along with a prompt, and how that is told from the user's words when an agent
//! gives it back, in a replay or a log.

use toolfold_core::Event;

use super::markup;

const TAG: &str = "shell_command_by_user";
const BRIEFING_START: &str = "<briefing_from_earlier_conversation>\n";
const BRIEFING_END: &str = "\n</briefing_from_earlier_conversation>";

/// A `!` command. No exit code means that the user stopped it.
#[derive(Debug, PartialEq, Eq)]
pub struct ShellReport {
    pub line: String,
    pub output: String,
    pub exit_code: Option<i64>,
}

impl ShellReport {
    pub fn text(&self) -> String {
        let ending = self
            .exit_code
            .map_or("I interrupted".to_owned(), |code| format!("exited with status {code}"));
        let body = format!(
            "I ran this command, which {ending}:\n$ {}\nOutput:\n{}",
            self.line, self.output
        );
        format!("<{TAG}>\n{}\n</{TAG}>", body.replace(&format!("{TAG}>"), &format!("{TAG} >")))
    }

    fn parse(body: &str) -> Option<Self> {
        let (ending, rest) =
            body.strip_prefix("\nI ran this command, which ")?.split_once(":\n$ ")?;
        let (line, output) = rest.split_once("\nOutput:\n")?;
        let exit_code = ending.strip_prefix("exited with status ").and_then(markup::number);
        Some(Self { line: line.to_owned(), output: output.trim_end().to_owned(), exit_code })
    }
}

/// A briefing between its tags. Nothing in it can close them, or pass for a [`ShellReport`].
pub fn briefing(text: &str) -> String {
    let tags = [TAG, BRIEFING_START.trim_matches(['<', '>', '\n'])];
    let open = |text: String, tag| text.replace(&format!("{tag}>"), &format!("{tag} >"));
    format!("{BRIEFING_START}{}{BRIEFING_END}", tags.into_iter().fold(text.to_owned(), open))
}

/// What stands before and after a briefing.
fn around_briefing(text: &str) -> Option<[&str; 2]> {
    let (before, rest) = text.split_once(BRIEFING_START)?;
    Some([before, rest.split_once(BRIEFING_END)?.1])
}

/// What is drawn under a prompt in place of its briefing.
pub fn briefing_notice(text: &str) -> Option<Event> {
    let notice = "Sent with a briefing from an earlier conversation";
    around_briefing(text).map(|_| Event::Notice(notice.to_owned()))
}

/// The user's own words, and the commands that went with them.
pub fn split(text: &str) -> (String, Vec<ShellReport>) {
    let unbriefed = around_briefing(text).map(|parts| parts.concat());
    let mut rest = unbriefed.as_deref().unwrap_or(text);
    let (open, close, mut words, mut reports) =
        (format!("<{TAG}>"), format!("</{TAG}>"), String::new(), Vec::new());
    while let Some((before, inside)) = rest.split_once(&open)
        && let Some((body, after)) = inside.split_once(&close)
        && let Some(report) = ShellReport::parse(body)
    {
        words.push_str(before);
        reports.push(report);
        rest = after;
    }
    words.push_str(rest);
    (words.trim_end().to_owned(), reports)
}

/// `prompt` without a `[@name](file://…)` at its end that only repeats an `@file` among the words.
pub fn without_markdown_link(prompt: &str) -> Option<&str> {
    let (words, link) = prompt.rsplit_once("[@")?;
    let (name, uri) = link.split_once("](file://")?;
    let name = name.trim_end_matches('/').rsplit('/').next().filter(|name| !name.is_empty())?;
    let is_link = uri.ends_with(')') && !uri.contains(char::is_whitespace);
    (is_link && words.split_once('@')?.1.contains(name)).then_some(words)
}

/// Whether a block of a user's message only repeats, or spells out for the model, a mention.
pub fn is_attached(block: &markup::ContentBlock) -> bool {
    let audience = block.annotations.raw();
    block.kind.is("resource_link")
        || block.kind.is("resource")
        || (audience.contains("\"assistant\"") && !audience.contains("\"user\""))
}

/// A prompt without the lines that an agent adds for its `@file` mentions, which begin with `start`.
pub fn without_link_lines(prompt: &str, start: &str) -> String {
    let Some((first, rest)) = prompt.split_once('@') else { return prompt.to_owned() };
    let kept: Vec<&str> = rest.split('\n').filter(|line| !line.starts_with(start)).collect();
    format!("{first}@{}", kept.join("\n"))
}
