//! The ways in which a text joins a value to its name.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexSet};

use super::pattern::{compile, compile_set};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueJoint {
    /// `=` alone, as a shell wants it.
    Equals,
    Colon,
    /// Any other sign of an assignment.
    Operator,
    /// Code, in which only a value in quotes counts.
    Syntax,
    /// The value is the next argument of a call.
    Argument,
    /// The name is one field, and the value another.
    Field,
    /// The end of a tag of XML.
    Tag,
    /// What parts two cells of a table.
    Rule,
    /// Blanks or a few words.
    Gap,
}

/// The first that fits counts. `¶` stands for what closes a name, such as a quote or Markdown's
/// stars, and `↵` for the way to the next line's text, past a line number or a diff's sign.
#[rustfmt::skip]
const JOINTS: [(ValueJoint, &str); 14] = [
    (ValueJoint::Field, r#"¶,?(?:↵"?(?i:type|description)[^\n]*)?(?:↵| *)\\?["']?\w*[Vv]alue¶ *[:=] *"#),
    (ValueJoint::Field, r#"" *\{(?:↵[^\n}]*)*?(?:↵| *)(?:default|value) *= *"#),
    (ValueJoint::Tag, r#"</\w+>(?:↵| *)<(?:string|value)>|"?(?: [\w:]+="[^"\n]*")*>(?:<!\[CDATA\[|↵)?"#),
    (ValueJoint::Syntax, r#"¶\)? *(?:\|\||\?\?|\?:|or|[=!]==?) *|(?:¶\) *)?\{ *|¶\)\.unwrap_or(?:\(|_else\(\|_\| )"#),
    (ValueJoint::Equals, r"\**=|:[-=]\b"),
    (ValueJoint::Syntax, r#"(?:: *| +)[\w&\[][\w&\[\]<>|?' ]*? = *|¶ *[:=]↵["']"#),
    (ValueJoint::Gap, r": *[|>]-?↵"),
    (ValueJoint::Operator, r"¶[ \t]*(?::=|=>|\?=|<- |→|=)[ \t]*"),
    (ValueJoint::Colon, r"¶[ \t]*:(?:\*\*)?[ \t]*"),
    (ValueJoint::Argument, r#"\\?["'], *(?:default(?:Value)? ?[=:] ?)?|\("#),
    (ValueJoint::Rule, r"¶ *(?:\||│) +|¶(?:  |\t)[ \t]*"),
    (ValueJoint::Gap, r"¶ (?:for|of) [^\s:]+(?: [^\s:]+)?(?::| is) +"),
    (ValueJoint::Gap, r"¶ (?:is|was|(?:set |changed |reset )?to|--body|--value):? +"),
    (ValueJoint::Gap, r"[`*]* \(?|\n *- "),
];

const CLOSERS: &str = r#"(?:\\?["'`]|[*\]]|\[\d*\])*"#;
const NEXT_LINE: &str = r"(?:\r?\n|\\n)[ \t]*(?:\d+(?:→|[:\t]|- ))?(?:[+-][ \t]+)*[ \t]*";

static ANY: LazyLock<RegexSet> =
    LazyLock::new(|| compile_set(&JOINTS.map(|(_, pattern)| expanded(pattern))));
static EACH: [OnceLock<Regex>; JOINTS.len()] = [const { OnceLock::new() }; JOINTS.len()];

fn expanded(pattern: &str) -> String {
    format!("^(?:{})", pattern.replace('¶', CLOSERS).replace('↵', NEXT_LINE))
}

/// The joint with which the text begins, and its length.
pub fn at_start(text: &str) -> Option<(ValueJoint, usize)> {
    let index = ANY.matches(text.as_bytes()).into_iter().next()?;
    let (joint, pattern) = JOINTS[index];
    let found = EACH[index].get_or_init(|| compile(&expanded(pattern))).find(text.as_bytes())?;
    // A joint that looks for a quote leaves it to the value.
    let has_quote = matches!(found.as_bytes(), [.., b'"' | b'\'']);
    Some((joint, text.floor_char_boundary(found.end() - usize::from(has_quote))))
}
