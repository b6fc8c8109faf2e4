use regex::bytes::{Regex, RegexBuilder};

/// The patterns know only ASCII, which keeps them small and fast.
pub fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}
