//! A thought can stand in a record of its own, in the response's message, or in both in either order.

/// The thoughts that have been drawn of the present response.
#[derive(Default)]
pub struct Thoughts(Vec<String>);

/// Subagents that run at once have no responses in common, and may never mark them.
const MOST_REMEMBERED: usize = 16;

impl Thoughts {
    /// What of `text` has not been drawn. A message joins the thoughts of several records.
    pub fn news<'a>(&mut self, text: &'a str) -> &'a str {
        if self.0.iter().any(|drawn| drawn.contains(text.trim())) {
            return "";
        }
        let without = |rest: &'a str, drawn: &String| {
            rest.trim_start().strip_prefix(drawn.trim()).unwrap_or(rest)
        };
        let news = self.0.iter().fold(text, without);
        self.0.drain(..self.0.len().saturating_sub(MOST_REMEMBERED));
        self.0.push(text.to_owned());
        news
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use toolfold_core::Event;

    use crate::Parser;

    #[test]
    fn thought_counts_once_in_either_order_or_alone() {
        let own = || json!({"type": "assistant.reasoning", "data": {"content": "zebra"}});
        let message =
            |text: &str| json!({"type": "assistant.message", "data": {"reasoningText": text}});
        for [first, second] in
            [[own(), message("")], [own(), message("zebra\nmore")], [message("zebra"), own()]]
        {
            let events = Parser::new().push(format!("{first}\n{second}\n").as_bytes());
            let is_it =
                |event: &&Event| matches!(event, Event::Thought(text) if text.contains("zebra"));
            assert_eq!(events.iter().filter(is_it).count(), 1);
        }
    }
}
