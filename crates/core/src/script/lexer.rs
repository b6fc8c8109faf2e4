//! Cuts a script into pipelines and words, about as a POSIX shell does. It takes any text, and
//! expands nothing. Plain PowerShell comes out right too.

use std::mem;

/// What nests deeper is left unread, with all that follows it.
const MOST_DEPTH: usize = 24;
const OPERATORS: [&str; 9] = ["&&", "||", "|&", "|", ";", "&", "\n", "(", ")"];
const REDIRECTIONS: [&str; 10] = ["<<<", "<<-", "<<", "<&", "<", "&>>", "&>", ">>", ">&", ">"];

/// What stands before a pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Joint {
    /// Nothing, `;` or a new line.
    #[default]
    Sequence,
    And,
    Or,
}

#[derive(Debug, Default)]
pub(super) struct Pipeline {
    pub joint: Joint,
    pub is_in_background: bool,
    /// Never empty.
    pub stages: Vec<PipelineStage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grouping {
    Subshell,
    Braces,
    /// A loop or a branch, whose programs may run any number of times.
    Conditional,
}

/// One program of a pipeline, or a group in its place.
#[derive(Debug, Default)]
pub(super) struct PipelineStage {
    /// Without quotes and redirections.
    pub words: Vec<String>,
    /// The same words as they are written.
    pub text: String,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub appends: bool,
    pub hides_errors: bool,
    pub here_document: String,
    pub group: Option<(Grouping, Vec<Pipeline>)>,
    /// What runs in its `$(…)`, `<(…)` and backquotes.
    pub substitutions: Vec<Pipeline>,
    /// Whether it stands for text that was left unread, which can do anything.
    pub is_unread: bool,
}

impl PipelineStage {
    fn is_empty(&self) -> bool {
        let is_redirected = self.input_file.is_some() || self.output_file.is_some();
        self.words.is_empty() && self.group.is_none() && !is_redirected && !self.is_unread
    }
}

/// `depth` counts the scripts and groups that this one lies in.
pub(super) fn pipelines(script: &str, depth: usize) -> Vec<Pipeline> {
    Lexer { rest: script, depth, after_documents: None }.list("", PipelineStage::default())
}

struct Lexer<'a> {
    rest: &'a str,
    depth: usize,
    /// Where the script goes on after this line, if here-documents follow it.
    after_documents: Option<&'a str>,
}

impl<'a> Lexer<'a> {
    /// Reads up to `closer`, going on with `stage`.
    fn list(&mut self, closer: &str, mut stage: PipelineStage) -> Vec<Pipeline> {
        let (mut list, mut pipeline) = (Vec::new(), Pipeline::default());
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            (self.rest, stage.is_unread) = ("", true);
        }
        while self.skip_blanks() {
            if self.redirection(&mut stage) {
                continue;
            }
            match self.take_any(&OPERATORS) {
                None if self.add_word(&mut stage, closer) => {}
                None => break,
                Some(")") if closer == ")" => break,
                Some("(") => self.parentheses(&mut stage),
                Some(operator) => {
                    if operator == "\n" {
                        self.rest = self.after_documents.take().unwrap_or(self.rest);
                    }
                    if stage.is_empty() {
                        continue;
                    }
                    pipeline.stages.push(mem::take(&mut stage));
                    let joint = match operator {
                        "|" | "|&" => continue,
                        "&&" => Joint::And,
                        "||" => Joint::Or,
                        _ => Joint::Sequence,
                    };
                    pipeline.is_in_background = operator == "&";
                    list.push(mem::replace(&mut pipeline, Pipeline { joint, ..<_>::default() }));
                }
            }
        }
        self.depth -= 1;
        if !stage.is_empty() {
            pipeline.stages.push(stage);
        }
        if !pipeline.stages.is_empty() {
            list.push(pipeline);
        }
        list
    }

    /// Also skips a comment. Returns whether anything is left.
    fn skip_blanks(&mut self) -> bool {
        while self.take_any(&[" ", "\t", "\r", "\\\n", "\\\r\n"]).is_some() {}
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
        !self.rest.is_empty()
    }

    fn take_any(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        let text = texts.iter().find(|text| self.rest.starts_with(**text))?;
        self.rest = &self.rest[text.len()..];
        Some(text)
    }

    fn take_through(&mut self, end: &str) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        taken
    }

    /// What has been taken since `start` was the rest.
    fn taken_since(&self, start: &'a str) -> &'a str {
        &start[..start.len().saturating_sub(self.rest.len())]
    }

    fn parentheses(&mut self, stage: &mut PipelineStage) {
        let inner = self.list(")", PipelineStage::default());
        if stage.words.is_empty() && stage.group.is_none() {
            stage.group = Some((Grouping::Subshell, inner));
        } else {
            stage.substitutions.extend(inner);
        }
    }

    /// Returns `false` for the keyword that closes the list.
    fn add_word(&mut self, stage: &mut PipelineStage, closer: &str) -> bool {
        let start = self.rest;
        let word = self.word(stage);
        let written = self.taken_since(start);
        let (grouping, own_closer) = match written {
            _ if !stage.words.is_empty() => (None, ""),
            _ if written == closer => return false,
            "then" | "do" | "else" | "elif" => return true,
            "{" => (Some(Grouping::Braces), "}"),
            "if" => (Some(Grouping::Conditional), "fi"),
            "case" => (Some(Grouping::Conditional), "esac"),
            "for" | "while" | "until" => (Some(Grouping::Conditional), "done"),
            _ => (None, ""),
        };
        if let Some(grouping) = grouping {
            // The words after these are no program.
            let words = Vec::from_iter(matches!(written, "for" | "case").then_some(word));
            // PowerShell puts a branch's condition and its blocks side by side.
            stage.substitutions.extend(stage.group.take().into_iter().flat_map(|(_, list)| list));
            stage.group =
                Some((grouping, self.list(own_closer, PipelineStage { words, ..<_>::default() })));
        } else {
            stage.text.extend([if stage.text.is_empty() { "" } else { " " }, written]);
            stage.words.push(word);
        }
        true
    }

    fn word(&mut self, stage: &mut PipelineStage) -> String {
        let (mut word, mut is_quoted) = (String::new(), false);
        while let Some(c) = self.rest.chars().next() {
            if !is_quoted && " \t\r\n;&|<>()".contains(c) {
                break;
            }
            let start = self.rest;
            self.rest = &self.rest[c.len_utf8()..];
            match c {
                '"' => is_quoted = !is_quoted,
                '\'' if !is_quoted => word.push_str(self.take_through("'")),
                '\\' if self.take_any(&["\n"]).is_some() => {}
                // Before anything else it is kept, as in a path of Windows.
                '\\' => word.push_str(
                    self.take_any(&["\"", "\\", "$", "`"])
                        .or_else(|| if is_quoted { None } else { self.take_any(&ESCAPED) })
                        .unwrap_or("\\"),
                ),
                '$' | '`' => {
                    self.substitution(c, stage);
                    word.push_str(self.taken_since(start));
                }
                _ => word.push(c),
            }
        }
        word
    }

    fn substitution(&mut self, opener: char, stage: &mut PipelineStage) {
        if opener == '`' {
            if self.rest.contains('`') {
                stage.substitutions.extend(pipelines(self.take_through("`"), self.depth));
            }
            return;
        }
        match self.take_any(&["((", "(", "{"]) {
            Some("((") => _ = self.take_through("))"),
            Some("(") => stage.substitutions.extend(self.list(")", PipelineStage::default())),
            Some(_) => {
                // A default value can be a substitution.
                if let Some((_, script)) = self.take_through("}").split_once("$(") {
                    stage.substitutions.extend(pipelines(script, self.depth));
                }
            }
            None => {}
        }
    }

    /// Takes a redirection, if one comes next.
    fn redirection(&mut self, stage: &mut PipelineStage) -> bool {
        let start = self.rest;
        let descriptor = self.take_any(&["1", "2", "*"]);
        let Some(operator) = self.take_any(&REDIRECTIONS) else {
            self.rest = start;
            return false;
        };
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let target = self.word(stage);
        match (operator, descriptor) {
            ("<<" | "<<-", _) => stage.here_document = self.here_document(&target).to_owned(),
            _ if target.is_empty() => {}
            ("<<<" | "<&" | ">&", _) => {}
            ("<", _) => stage.input_file = Some(target),
            (_, Some("2")) => stage.hides_errors = true,
            _ => (stage.output_file, stage.appends) = (Some(target), operator.ends_with(">>")),
        }
        true
    }

    /// Looks ahead for the document, which begins after this line or after the document before it.
    fn here_document(&mut self, delimiter: &str) -> &'a str {
        let next_line = || self.rest.split_once('\n').map_or("", |(_, rest)| rest);
        let document = self.after_documents.unwrap_or_else(next_line);
        let mut length = 0;
        for line in document.split_inclusive('\n') {
            if let Some(after) = line.trim_start().strip_prefix(delimiter)
                && (after.trim().is_empty() || after.starts_with(')'))
            {
                self.after_documents = Some(&document[length + line.len() - after.len()..]);
                return &document[..length];
            }
            length += line.len();
        }
        self.after_documents = Some("");
        document
    }
}

/// What a backslash also escapes outside quotes.
const ESCAPED: [&str; 10] = [" ", "'", ";", "&", "|", "<", ">", "(", ")", "*"];

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(list: &[Pipeline]) -> String {
        let stage = |stage: &PipelineStage| match &stage.group {
            Some((_, inner)) => format!("({})", outline(inner)),
            None => stage.words.join(","),
        };
        let pipeline = |pipeline: &Pipeline| {
            let joint = ["", "&&", "||"][pipeline.joint as usize];
            format!("{joint}{}", pipeline.stages.iter().map(stage).collect::<Vec<_>>().join("|"))
        };
        list.iter().map(pipeline).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_script_is_cut_where_its_shell_would_cut_it() {
        for (script, expected) in [
            ("a 'b; c' \"d && e\" 2>&1 | f && g || h", "a,b; c,d && e|f &&g ||h"),
            ("a \\\n  b # c; d\ne &&\n  f", "a,b e &&f"),
            ("cat > x <<'E' && a\nb; don't\nE\nc", "cat &&a c"),
            ("a <<A <<-B\nA\n\tB\nc", "a c"),
            ("(cd a && b) | c; { d; }", "(cd,a &&b)|c (d)"),
            ("for test in a; do b; done; if c; then d; fi", "(for,test,in,a b) (c d)"),
            ("a $((1 << 2)); b", "a,$((1 << 2)) b"),
            (r"& .\bin\a.exe -b *> $null; c", r".\bin\a.exe,-b c"),
        ] {
            assert_eq!(outline(&pipelines(script, 0)), expected, "{script}");
        }
    }

    #[test]
    fn a_message_in_a_substitution_can_hold_anything() {
        let list = pipelines("a \"$(cat <<'E'\nDon't \"do\" :) this\nE\n)\" && b", 0);
        assert_eq!(list.iter().map(|one| &*one.stages[0].words[0]).collect::<Vec<_>>(), ["a", "b"]);
    }

    #[test]
    fn nesting_without_end_does_not_overflow_the_stack() {
        for opener in ["(", "$(", "{ ", "if ", "\"$("] {
            assert!(pipelines(&opener.repeat(100_000), 0).len() <= 1, "{opener}");
        }
    }
}
