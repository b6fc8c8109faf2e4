//! Every character that the drawing adds of its own. Each sign is one cell wide.

#[derive(Debug)]
pub(crate) struct Glyphs {
    pub succeeded: &'static str,
    pub failed: &'static str,
    pub stopped: &'static str,
    pub unknown: &'static str,
    /// A call that was still running when its row had to be written for good.
    pub overdue: &'static str,
    pub spinner: &'static [&'static str],
    pub thought: &'static str,
    pub ellipsis: &'static str,
    pub dot: &'static str,
    pub gap: &'static str,
    pub arrow: &'static str,
    pub bullet: &'static str,
    pub quote: &'static str,
    pub rule: &'static str,
    pub newline: &'static str,
    /// Beside the selected row, and beside the other rows of its item.
    #[cfg_attr(not(feature = "ratatui"), expect(dead_code))]
    pub selection: [&'static str; 2],
}

impl Glyphs {
    pub const UNICODE: Self = Self {
        succeeded: "✓",
        failed: "✗",
        stopped: "⊘",
        unknown: "○",
        overdue: "»",
        spinner: &["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"],
        thought: "~",
        ellipsis: "…",
        dot: "·",
        gap: "⋮",
        arrow: "→",
        bullet: "•",
        quote: "│",
        rule: "─",
        newline: "↵",
        selection: ["▌", "▏"],
    };

    pub const ASCII: Self = Self {
        succeeded: "+",
        failed: "x",
        stopped: "-",
        unknown: "=",
        overdue: "*",
        spinner: &[".", "o", "O", "o"],
        thought: "~",
        ellipsis: "...",
        dot: "|",
        gap: ":",
        arrow: "->",
        bullet: "*",
        quote: "|",
        rule: "-",
        newline: "<newline>",
        selection: ["#", "|"],
    };
}
