//! A reviewer's comments, and the one prompt that they become.

use std::fmt::Write;

use toolfold_core::internal::{PageNote, SheetLine, Sign, TracedFile, export::without_controls};

/// Of a longer range, only the beginning is quoted.
const MOST_QUOTED: usize = 40;

pub struct Comment {
    pub path: String,
    /// Empty if it is about the whole file.
    pub lines: Vec<SheetLine>,
    pub text: String,
}

impl Comment {
    /// Such as `src/tax.py:5-7`. The numbers are those of the new file, if it has any of the lines.
    pub fn place(&self) -> String {
        let span = |side: usize, absent| {
            let own = self.lines.iter().filter(|line| line.sign != absent);
            let mut numbers = own.filter_map(|line| Some(line.numbers?[side]));
            let first = numbers.next()?;
            Some(numbers.next_back().map_or(first.to_string(), |last| format!("{first}-{last}")))
        };
        let path = self.path.replace('\n', " ");
        match (span(1, Sign::Removed), span(0, Sign::Added)) {
            (Some(span), _) => format!("{path}:{span}"),
            (None, Some(span)) => format!("{path}:{span} (before the change)"),
            (None, None) => path,
        }
    }

    /// Where it stands among these files, if they have its last line.
    pub fn note(&self, files: &[TracedFile]) -> Option<PageNote> {
        let file = files.iter().position(|file| file.path == self.path)?;
        let line = match self.lines.last() {
            Some(last) => Some(files[file].sheet.lines.iter().position(|line| line == last)?),
            None => None,
        };
        Some(PageNote { file, line, text: self.text.clone() })
    }
}

/// The lines as a patch has them.
pub fn quote(lines: &[SheetLine]) -> String {
    let quoted = |line: &SheetLine| {
        let sign = match line.sign {
            Sign::Same => " ",
            Sign::Removed => "-",
            Sign::Added => "+",
            Sign::Gap => "@@",
        };
        format!("{sign}{}\n", without_controls(&line.text))
    };
    lines.iter().map(quoted).collect()
}

/// Numbered Markdown without control characters. `None` if there are no comments.
pub fn prompt(comments: &[Comment]) -> Option<String> {
    let mut prompt = match comments {
        [] => return None,
        [_] => "Please address this review comment.\n",
        _ => "Please address these review comments.\n",
    }
    .to_owned();
    for (at, comment) in comments.iter().enumerate() {
        let number = format!("{}. ", at + 1);
        let mut body = format!("{}\n", without_controls(&comment.text));
        if !comment.lines.is_empty() {
            let code = quote(&comment.lines[..comment.lines.len().min(MOST_QUOTED)]);
            let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            let more = if comment.lines.len() > MOST_QUOTED { " ...\n" } else { "" };
            body = format!("{fence}diff\n{code}{more}{fence}\n{body}");
        }
        let _ = writeln!(prompt, "\n{number}{}", without_controls(&comment.place()));
        for line in body.lines() {
            let _ = writeln!(prompt, "{:indent$}{line}", "", indent = number.len());
        }
    }
    Some(prompt)
}
