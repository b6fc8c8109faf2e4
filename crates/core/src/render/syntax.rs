//! Syntax colours from the terminal's own palette. Red and green are left to diffs.

pub(super) use engine::Highlighter;

#[cfg(feature = "syntax")]
mod engine {
    use std::sync::LazyLock;

    use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

    use crate::{Layout, Role, Row, Style, layout::Colors};

    /// Longer lines are mostly data, and can take a grammar's regular expressions very long.
    const MOST_BYTES: usize = 400;
    /// Grammars take about 50 µs a line, so this bounds the wait for one diff or code block.
    const MOST_LINES: usize = 1000;

    static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

    /// The first entry that matches a scope decides, from the innermost scope outwards.
    static THEME: LazyLock<Vec<(Scope, Paint)>> = LazyLock::new(|| {
        let theme = [
            ("comment", Paint::Fixed(Style::DIM)),
            ("string", Paint::Color(Role::String)),
            ("constant", Paint::Color(Role::Constant)),
            ("keyword.operator", Paint::Fixed(Style::PLAIN)),
            ("keyword", Paint::Color(Role::Keyword)),
            ("storage", Paint::Color(Role::Keyword)),
            ("entity.name", Paint::Color(Role::Name)),
            ("support.type", Paint::Color(Role::Constant)),
            ("support.function", Paint::Color(Role::Name)),
            ("markup.inserted", Paint::Color(Role::Added)),
            ("markup.deleted", Paint::Color(Role::Removed)),
        ];
        theme
            .into_iter()
            .filter_map(|(name, paint)| Some((Scope::new(name).ok()?, paint)))
            .collect()
    });

    #[derive(Clone, Copy)]
    enum Paint {
        Fixed(Style),
        Color(Role),
    }

    #[derive(Default)]
    pub struct Highlighter {
        colors: Colors,
        grammar: Option<&'static SyntaxReference>,
        state: Option<(ParseState, ScopeStack)>,
        lines: usize,
    }

    impl Highlighter {
        pub fn for_path(layout: &Layout, path: &str) -> Self {
            let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
            Self::for_language(layout, name.rsplit('.').next().unwrap_or(name))
        }

        pub fn for_language(layout: &Layout, language: &str) -> Self {
            let language = match language {
                // Prose gains little, and Markdown's grammar loads every other one.
                "" | "txt" | "text" | "md" | "markdown" | "console" => return Self::default(),
                _ if !layout.syntax => return Self::default(),
                "shell" | "zsh" => "sh",
                "jsx" | "mjs" | "cjs" => "js",
                other => other,
            };
            let grammar = GRAMMARS.find_syntax_by_token(language);
            Self { colors: layout.colors, grammar, ..Self::default() }
        }

        /// Forgets the lines so far, where the next one does not follow them.
        pub fn restart(&mut self) {
            self.state = None;
        }

        /// `text` is one line without control characters. `base` shows where the theme is silent.
        pub fn line(&mut self, text: &str, base: Style) -> Row {
            self.lines += 1;
            self.try_line(text, base).unwrap_or_else(|| Row::styled(text, base))
        }

        fn try_line(&mut self, text: &str, base: Style) -> Option<Row> {
            if text.len() > MOST_BYTES || self.lines > MOST_LINES {
                return None;
            }
            let grammar = self.grammar?;
            let fresh = || (ParseState::new(grammar), ScopeStack::new());
            let (parser, scopes) = self.state.get_or_insert_with(fresh);
            let (mut row, mut start) = (Row::with_capacity(text.len()), 0);
            for (at, change) in parser.parse_line(&format!("{text}\n"), &GRAMMARS).ok()? {
                let at = at.min(text.len());
                if at > start {
                    row.push(text.get(start..at)?, base.and(style(&self.colors, scopes)));
                    start = at;
                }
                scopes.apply(&change).ok()?;
            }
            row.push(text.get(start..)?, base.and(style(&self.colors, scopes)));
            Some(row)
        }
    }

    fn style(colors: &Colors, scopes: &ScopeStack) -> Style {
        let themed = |scope: &Scope| THEME.iter().find(|entry| entry.0.is_prefix_of(*scope));
        match scopes.as_slice().iter().rev().find_map(themed).map(|entry| entry.1) {
            Some(Paint::Color(role)) => colors.style(role),
            Some(Paint::Fixed(style)) => style,
            None => Style::PLAIN,
        }
    }
}

#[cfg(not(feature = "syntax"))]
mod engine {
    use crate::{Layout, Row, Style};

    pub struct Highlighter;

    impl Highlighter {
        pub fn for_path(layout: &Layout, path: &str) -> Self {
            Self::for_language(layout, path)
        }

        pub fn for_language(layout: &Layout, _: &str) -> Self {
            let _ = layout.syntax;
            Self
        }

        pub fn restart(&mut self) {}

        pub fn line(&mut self, text: &str, base: Style) -> Row {
            Row::styled(text, base)
        }
    }
}
