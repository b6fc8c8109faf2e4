//! What `chat` sends along with a prompt, and how that is told from the user's words when an agent
//! gives it back, in a replay or a log.

use super::{markup, outcome};

const TAG: &str = "shell_command_by_user";
/// Each costs a pass over the prompt.
const MOST_LINKS: usize = 64;

/// A `!` command. No exit code means that the user stopped it.
#[derive(Debug, PartialEq, Eq)]
pub struct Report {
    pub line: String,
    pub output: String,
    pub exit_code: Option<i64>,
}

impl Report {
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
        let exit_code = ending.strip_prefix("exited with status ").and_then(outcome::number);
        Some(Self { line: line.to_owned(), output: output.trim_end().to_owned(), exit_code })
    }
}

/// The user's own words, and the commands that went with them.
pub fn split(text: &str) -> (String, Vec<Report>) {
    let mut rest = text.split("\n--- Content from referenced files ---").next().unwrap_or(text);
    let (open, close, mut words, mut reports) =
        (format!("<{TAG}>"), format!("</{TAG}>"), String::new(), Vec::new());
    while let Some((before, inside)) = rest.split_once(&open)
        && let Some((body, after)) = inside.split_once(&close)
        && let Some(report) = Report::parse(body)
    {
        words.push_str(before);
        reports.push(report);
        rest = after;
    }
    words.push_str(rest);
    for _ in 0..MOST_LINKS {
        let Some(length) = before_link(words.trim_end()) else { break };
        words.truncate(length);
    }
    (words.trim_end().to_owned(), reports)
}

/// Where the link at the end of `text` begins, if it only repeats an `@file` among the words.
fn before_link(text: &str) -> Option<usize> {
    let markdown = text.rsplit_once("[@").and_then(|(words, link)| {
        let (name, uri) = link.split_once("](file://")?;
        (uri.ends_with(')') && !uri.contains(char::is_whitespace)).then_some((words, name))
    });
    let (words, path) = markdown.or_else(|| text.rsplit_once(" @/"))?;
    let name = path.trim_end_matches('/').rsplit('/').next()?;
    let mentions = words.split_once('@')?.1;
    (!name.is_empty() && mentions.contains(name)).then_some(words.len())
}

/// Whether a block of a user's message only repeats, or spells out for the model, a mention.
pub fn is_attached(block: &markup::Block) -> bool {
    let audience = block.annotations.raw();
    block.kind.is("resource_link")
        || block.kind.is("resource")
        || (audience.contains("\"assistant\"") && !audience.contains("\"user\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_comes_back_as_it_was_typed_however_the_agent_joins_its_parts() {
        let report =
            || Report { line: "a\nb".to_owned(), output: "out".to_owned(), exit_code: Some(2) };
        let (words, sent) = ("see @src/a.py, ok", report().text());
        for stored in [
            format!("{words} {sent}"),
            format!("{words}\n[@a.py](file:///shop/src/a.py)\n{sent}"),
            format!("{words} @/shop/src/a.py{sent}\n--- Content from referenced files ---\nx = 1"),
        ] {
            assert_eq!(split(&stored), (words.to_owned(), vec![report()]));
        }
    }

    #[test]
    fn a_link_that_the_user_wrote_stays() {
        for words in ["read @/etc/hosts", "ask @bob about [@a.py](file:///a.py)"] {
            assert_eq!(split(words).0, words);
        }
    }
}
