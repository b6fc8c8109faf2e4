//! How plainly a line gives a name a value, as opposed to handling one in code or speaking of one.

use super::{
    joints::ValueJoint,
    names::{self, is_in_name, is_variable},
    pattern::WordList,
    values::{self, ValueLook},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SecretStatement {
    /// In an environment, a command line or an address.
    Setting,
    /// In code or a file of data.
    Literal,
    /// The two only stand side by side.
    Mention,
}

/// A name and a value in their surroundings.
pub struct Pairing<'a> {
    pub before: &'a str,
    pub name: &'a str,
    pub joint: ValueJoint,
    pub value: &'a str,
    pub look: ValueLook,
    pub after: &'a str,
}

/// Words that follow a flag in prose.
static AFTER_FLAGS: WordList =
    WordList::new("option options argument parameter instead should requires before without");

impl Pairing<'_> {
    /// For a value in quotes. `None` if it is no value of the name.
    pub fn quoted(&self) -> Option<SecretStatement> {
        let before = self.before.trim_end_matches(['"', '\'', '\\']);
        let is_variable = is_variable(self.name);
        let is_another_name = self.look < ValueLook::Random && names::has_cue(self.value);
        let is_branch = before.ends_with("? ");
        match self.joint {
            // A shell runs it.
            ValueJoint::Equals if self.look == ValueLook::Phrase && self.after.starts_with('`') => {
                None
            }
            ValueJoint::Equals if is_variable || self.is_flag() => Some(SecretStatement::Setting),
            ValueJoint::Gap if self.is_flag() || self.is_defined() => {
                Some(SecretStatement::Setting)
            }
            _ if self.is_label() || is_branch => None,
            ValueJoint::Argument if is_variable && before.ends_with('(') => {
                Some(SecretStatement::Literal)
            }
            ValueJoint::Argument if is_another_name => None,
            ValueJoint::Argument | ValueJoint::Rule | ValueJoint::Gap => {
                Some(SecretStatement::Mention)
            }
            _ => Some(SecretStatement::Literal),
        }
    }

    /// For a value without quotes. `None` if it is no value of the name.
    pub fn bare(&self) -> Option<SecretStatement> {
        match self.joint {
            ValueJoint::Syntax | ValueJoint::Argument => None,
            ValueJoint::Tag => self.is_element().then_some(SecretStatement::Setting),
            _ if values::is_lookup(self.value, self.after) => None,
            ValueJoint::Field => Some(SecretStatement::Literal),
            ValueJoint::Equals => self.after_equals(),
            ValueJoint::Colon | ValueJoint::Operator => self.after_operator(),
            ValueJoint::Rule => self.in_table(),
            ValueJoint::Gap => self.after_gap(),
        }
    }

    fn after_equals(&self) -> Option<SecretStatement> {
        let is_minified = self.value.contains(';') && self.value.contains(['(', '{', '}']);
        if is_variable(self.name) || self.is_flag() {
            Some(SecretStatement::Setting)
        } else if is_minified || self.names_variable() {
            None
        } else if self.is_in_list() {
            self.unless_code()
        } else {
            Some(SecretStatement::Setting)
        }
    }

    fn after_operator(&self) -> Option<SecretStatement> {
        if !self.is_first() || !self.is_last() {
            return self.unless_code();
        }
        // Code is indented, and most INI files are not.
        let may_be_code = self.joint == ValueJoint::Operator && self.before.ends_with([' ', '\t']);
        let is_literal = match self.joint {
            ValueJoint::Colon if is_variable(self.name) => {
                !is_variable(self.value) || self.look >= ValueLook::Mixed
            }
            ValueJoint::Colon if self.look >= ValueLook::Mixed => true,
            _ if values::is_expression(self.value) || self.names_variable() => false,
            _ => !may_be_code || self.look >= ValueLook::Mixed || self.is_long_word(),
        };
        is_literal.then_some(SecretStatement::Literal)
    }

    fn in_table(&self) -> Option<SecretStatement> {
        let has_rule = ["  ", "\t", " |", " │"].iter().any(|rule| self.after.starts_with(rule));
        if !has_rule && !self.is_last() {
            return None;
        }
        let mention = self.unless_code()?;
        Some(if self.is_long_word() { SecretStatement::Literal } else { mention })
    }

    fn after_gap(&self) -> Option<SecretStatement> {
        let is_prose = self.look == ValueLook::Word
            && (self.value.len() < 6 || is_variable(self.value) || AFTER_FLAGS.has(self.value));
        if self.is_defined() || self.is_flag() && !is_prose {
            Some(SecretStatement::Setting)
        } else if self.before.ends_with('/') {
            None
        } else {
            self.unless_code()
        }
    }

    fn unless_code(&self) -> Option<SecretStatement> {
        let is_operand = self.joint != ValueJoint::Gap
            && values::is_identifier(self.value)
            && (self.is_in_list() || self.after.starts_with(';'));
        let is_code = is_operand || values::is_expression(self.value) || self.names_variable();
        (!is_code).then_some(SecretStatement::Mention)
    }

    /// Whether the name is that of an element which ends after the value, unlike a link's address.
    fn is_element(&self) -> bool {
        let before = self
            .before
            .strip_suffix('.')
            .map_or(self.before, |path| path.trim_end_matches(|c| is_in_name(c) || c == '.'));
        ["<", ">", ":", "name=\"", "key=\""].iter().any(|lead| before.ends_with(lead))
            && ["</", "]]>"].iter().any(|end| self.after.trim_start().starts_with(end))
    }

    fn is_flag(&self) -> bool {
        // At the start of a line, one dash is a diff's.
        self.name.starts_with("--") || self.name.starts_with('-') && self.before.ends_with(' ')
    }

    /// Whether a command stands before the name that gives it a value without a sign.
    fn is_defined(&self) -> bool {
        let commands = ["ENV ", "setenv ", "setx ", "set -x ", "set -gx ", "set -Ux "];
        commands.iter().any(|command| self.before.ends_with(command))
    }

    /// Whether the name is the first on its line, as in YAML and INI files.
    fn is_first(&self) -> bool {
        let before = self.before.chars().rev().take(200);
        let mut lead =
            before.skip_while(|c| is_in_name(*c) || *c == '.').take_while(|c| *c != '\n');
        !lead.any(|c| c.is_alphabetic() || "/*(".contains(c))
    }

    /// Whether the value is the last on its line, but for a comment.
    fn is_last(&self) -> bool {
        let after = self.after.trim_start_matches([' ', '\r']);
        after.is_empty() || after.starts_with(['\n', '#'])
    }

    /// As among the arguments of a call.
    fn is_in_list(&self) -> bool {
        self.after.strip_prefix([',', ')']).is_some_and(|rest| !rest.starts_with(is_in_name))
            || self.before.ends_with('(')
            || self.before.ends_with(", ")
    }

    /// Longer than most words and variables.
    fn is_long_word(&self) -> bool {
        self.value.len() >= 12 && self.value.starts_with(|c: char| c.is_ascii_lowercase())
    }

    /// Whether the value only says what the secret is called, as on a form.
    fn is_label(&self) -> bool {
        let letters = |text: &str| text.replace(['_', '-', ' ', ':'], "").to_ascii_lowercase();
        self.look <= ValueLook::Word
            && (!self.value.is_ascii()
                || self.look == ValueLook::Phrase && names::has_cue(self.value)
                || letters(self.name).ends_with(&letters(self.value))
                || letters(self.value).starts_with("passw"))
    }

    /// Such as `hashed_pw` or `SecretStr`.
    fn names_variable(&self) -> bool {
        let is_compound = self.value.chars().skip(1).any(|c| c == '_' || c.is_ascii_uppercase());
        self.is_label() || self.look == ValueLook::Word && is_compound && names::has_cue(self.value)
    }
}
