//! The call that an approval is about.

use std::{collections::HashMap, mem};

use toolfold_core::{
    Call, Category, Layout, Row, Style,
    internal::{placed, unplaced_files},
};

/// So wide that a row is a whole line.
const UNWRAPPED: usize = 1 << 20;

#[derive(Debug)]
pub struct Subject {
    call: Call,
    /// Its rows as the agent sent it, which are compared to tell whether an update changes it.
    lines: Vec<Row>,
    /// The files that would tell where its diffs lie, until they have been asked for.
    unread_files: Vec<String>,
    is_edit: bool,
    has_changed: bool,
}

fn lines(call: &Call) -> Vec<Row> {
    Layout::new(UNWRAPPED).syntax(false).changed_words(false).approval(call)
}

impl Subject {
    /// `directory` is the one that the heading's paths are relative to.
    pub fn new(call: Call, directory: &str) -> Self {
        let all = lines(&call);
        let heading = all.first().cloned().unwrap_or_default();
        let name = heading.spans().find(|(_, style)| *style == Style::BOLD).unwrap_or_default().0;
        let is_edit = matches!(Category::of(name), Category::Edit | Category::Write);
        let unread_files = unplaced_files(&call);
        if !is_edit {
            return Self { call, lines: all, unread_files, is_edit, has_changed: false };
        }
        let repeats_heading = |argument: &str| {
            let (key, path) = argument.split_once(": ").unwrap_or_default();
            let inside = path.strip_prefix(directory).and_then(|rest| rest.strip_prefix('/'));
            key.to_lowercase().ends_with("path")
                && heading.text().contains(&format!("{name} {}  ", inside.unwrap_or(path)))
        };
        let arguments = all.iter().skip(lines(&call.clone().arguments("")).len());
        let others: Vec<&str> = (arguments
            .map(|row| row.text().strip_prefix("    ").unwrap_or(row.text())))
        .filter(|argument| !repeats_heading(argument))
        .collect();
        let call = call.arguments(others.join("\n"));
        Self { lines: lines(&call), call, unread_files, is_edit, has_changed: false }
    }

    /// What the agent has made of the call, if that looks any different.
    pub fn updated(&self, call: Call, directory: &str) -> Option<Self> {
        let new = Self { has_changed: true, ..Self::new(call, directory) };
        (new.lines != self.lines).then_some(new)
    }

    pub fn take_unread_files(&mut self) -> Option<Vec<String>> {
        Some(mem::take(&mut self.unread_files)).filter(|paths| !paths.is_empty())
    }

    /// Adds context and line numbers, from the texts of the files by their paths.
    pub fn place(&mut self, files: &HashMap<String, String>) {
        self.call = placed(&self.call, files);
    }

    pub fn call(&self) -> &Call {
        &self.call
    }

    /// Whether its heading says what is at stake: which file, and how much of it.
    pub fn is_edit(&self) -> bool {
        self.is_edit
    }

    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    /// Whether the call's own rows hold all of `title`. What it has in brackets may stand elsewhere.
    pub fn shows(&self, title: &str) -> bool {
        let squeezed = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '↵', "");
        let drawn: String = self.lines.iter().map(|row| squeezed(row.text())).collect();
        let bracketed = title.strip_suffix(')').and_then(|title| title.rsplit_once(" ("));
        let (main, aside) = bracketed.unwrap_or((title, ""));
        drawn.contains(&squeezed(main)) && drawn.contains(&squeezed(aside))
    }
}
