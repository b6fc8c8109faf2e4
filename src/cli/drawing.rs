//! The flags that say how things are drawn.

use clap::{Args, ValueEnum};

#[derive(Args, Clone, Default)]
pub struct Drawing {
    /// When to use colours; auto honours NO_COLOR and FORCE_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: When,
    /// Rows that a group of calls and their results may take, 0 for no limit [default: 100]
    #[arg(long, value_name = "N")]
    pub max_rows: Option<usize>,
    /// Draw signs and lines in ASCII
    #[arg(long)]
    pub ascii: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum When {
    #[default]
    Auto,
    Always,
    Never,
}

pub fn width(text: &str) -> Result<usize, String> {
    let width = text.parse().ok().filter(|width| (20..=10_000).contains(width));
    width.ok_or_else(|| "expected a number of columns from 20 to 10000".to_owned())
}
