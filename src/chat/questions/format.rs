//! The `pattern` and `format` that a form's text must have.

use jiff::{Timestamp, civil::Date};
use regex::Regex;
use url::Url;

#[derive(Clone, Debug, Default)]
pub struct TextConstraint {
    pub pattern: String,
    pub name: String,
}

impl TextConstraint {
    /// Fails with a sentence for the user. A pattern or a format that is not understood here, as
    /// one with a look-ahead, is left for the agent to check.
    pub fn check(&self, text: &str) -> Result<(), String> {
        let matches =
            |pattern: &str| Regex::new(pattern).map_or(true, |regex| regex.is_match(text));
        let (is_valid, expected) = match &*self.name {
            "email" => (matches(r"^[^@\s]+@[^@\s]+$"), "an email address"),
            "uri" => (
                matches(r"^\S+$") && Url::parse(text).is_ok(),
                "a URI, such as https://example.org",
            ),
            "date" => (
                matches(r"^\d{4}-\d\d-\d\d$") && text.parse::<Date>().is_ok(),
                "a date, such as 2026-01-31",
            ),
            "date-time" => (
                matches(r"(?i)^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$")
                    && text.parse::<Timestamp>().is_ok(),
                "a time, such as 2026-01-31T09:00:00Z",
            ),
            _ => (true, ""),
        };
        if !is_valid {
            return Err(format!("It must be {expected}"));
        }
        if matches(&self.pattern) { Ok(()) } else { Err(format!("It must match {}", self.pattern)) }
    }
}
