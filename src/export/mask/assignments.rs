//! Secrets that can be told only by the name that they are given, as in `API_TOKEN=…`.
//!
//! Code is full of such names, so the less a line looks like a setting, the more its value must
//! look like a secret.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    joints::{self, ValueJoint},
    names::{self, Announced, is_variable},
    pattern::compile,
    statements::{Pairing, SecretStatement},
    values::{self, ValueLook},
};

/// What code may put before the quotes of a string.
static WRAPPER: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"^(?:[bruL@]|(?:String::from|Some|SecretStr|Secret::new|\[\]byte|Buffer\.from|Field)\((?:default=)?)["']"#,
    )
});

/// A value is judged by so many bytes, which bounds the time for a line full of names.
const JUDGED_BYTES: usize = 200;

/// The least that a value must look like to be masked.
fn needed(announced: Announced, statement: SecretStatement, name: &str) -> ValueLook {
    match (announced, statement) {
        (Announced::Password | Announced::Credential, SecretStatement::Setting) => {
            ValueLook::Phrase
        }
        (Announced::Password, SecretStatement::Literal) if is_variable(name) => ValueLook::Phrase,
        (Announced::Password, SecretStatement::Literal) => ValueLook::Word,
        (Announced::Password, SecretStatement::Mention) => ValueLook::Mixed,
        (Announced::Credential, SecretStatement::Literal) => ValueLook::Mixed,
        (Announced::Token, SecretStatement::Setting) => ValueLook::Mixed,
        (Announced::Credential | Announced::Token, _) => ValueLook::Random,
        (Announced::AnyKey, SecretStatement::Setting) => ValueLook::Random,
        (Announced::AnyKey, _) if is_variable(name) => ValueLook::Random,
        (Announced::AnyKey, _) => ValueLook::Noise,
    }
}

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut at = 0;
    while let Some(name) = names::next(text, at) {
        at = name.end;
        // Tests pass.
        let is_verdict = &text[name.clone()] == "PASS" && !text[at..].starts_with('=');
        if is_verdict || text[at..].starts_with(['.', ')', ';', '/']) {
            continue;
        }
        let Some(announced) = names::announced(&text[name.clone()]) else { continue };
        while let Some((joint, length)) = joints::at_start(judged_part(text, at)) {
            // Only a field has a second value, as in a diff.
            if at > name.end && joint != ValueJoint::Field {
                break;
            }
            let Some(secret) = secret_at(text, at + length, name.clone(), announced, joint) else {
                break;
            };
            at = secret.end;
            found.push(secret);
        }
    }
}

fn judged_part(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + JUDGED_BYTES)]
}

/// The value that begins at `start`, if it is a secret.
fn secret_at(
    text: &str,
    start: usize,
    name: Range<usize>,
    announced: Announced,
    joint: ValueJoint,
) -> Option<Range<usize>> {
    let start =
        start + WRAPPER.find(&text.as_bytes()[start..]).map_or(0, |wrapper| wrapper.len() - 1);
    let judged = judged_part(text, start);
    let quoted = values::quoted_at(judged, 0);
    let bytes = quoted.clone().unwrap_or_else(|| values::word_at(judged, 0));
    // Most values end here, and cheaply.
    if announced != Announced::Password && bytes.len() < 5 {
        return None;
    }
    let (before, name) = (&text[..name.start], &text[name]);
    let (after, value) = (&judged[bytes.end..], &judged[bytes]);
    let pairing = Pairing { before, name, joint, value, look: values::look(value), after };
    let statement = if quoted.is_some() { pairing.quoted() } else { pairing.bare() }?;
    if pairing.look < needed(announced, statement, name) {
        return None;
    }
    Some(values::quoted_at(text, start).unwrap_or_else(|| values::word_at(text, start)))
}
