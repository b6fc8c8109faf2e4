//! What a name such as `API_KEY_PROD` or `passwordLabel` says of its value.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::pattern::{WordList, compile};

/// A name that says anything holds one of these. With `(?i)` they would be too many spellings for
/// the fast kind of search.
const CUE: &str = "[Pp]ass|PASS|[Pp]wd|PWD|_pw|_PW|[Ss]ecret|SECRET|[Tt]oken|TOKEN|[Kk]ey|KEY|\
    [Cc]red|CRED|[Aa]uth|AUTH|salt|SALT|_PAT|[?&]sig|-Signature|psk|dockerconfigjson";

static ANY_CUE: LazyLock<Regex> = LazyLock::new(|| compile(CUE));

/// What a name announces, from the surest secret to the least sure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Announced {
    /// Someone chose it, so it can be any word.
    Password,
    Credential,
    /// Parsers have tokens too.
    Token,
    /// Most keys are those of maps and caches.
    AnyKey,
}

/// Before `key`, these make it a credential.
static SECRET_KEYS: WordList = WordList::new(
    "api secret access private account master encryption signing license \
    licence subscription client app application auth service shared admin deploy role consumer \
    write jwt hmac aes ssh tls",
);

/// Before `key` or `token`, these make it harmless.
static HARMLESS_KEYS: WordList = WordList::new(
    "public pub publishable cache idempotency partition foreign sort host gpg page next continuation",
);

/// Before any telling word, these make it harmless.
static HARMLESS_BEFORE: WordList =
    WordList::new("no has is use show ask existing wrong invalid forgot reset change");

/// After a telling word, these make the value a fact about the secret.
static HARMLESS_AFTER: WordList = WordList::new(
    "file path dir url uri endpoint host port name names id ids arn ref \
    header field param label type kind prefix length len size min max count limit ttl timeout \
    expiry expires expiration at enabled required policy regex pattern algorithm version env var \
    stdin command cmd prompt error message hint placeholder mode method provider usage budget \
    user username email domain fingerprint address",
);

/// After a telling word, these only say which one it is.
static VARIANTS: WordList = WordList::new(
    "prod production staging stage dev test local live old new value string \
    data base",
);

pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Whether it is written as the environment's variables are.
pub fn is_variable(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_uppercase())
        && !name.contains(|c: char| c.is_ascii_lowercase())
}

pub fn has_cue(text: &str) -> bool {
    ANY_CUE.is_match(text.as_bytes())
}

/// The first name from `at` on that may say something.
pub fn next(text: &str, at: usize) -> Option<Range<usize>> {
    let cue = ANY_CUE.find_at(text.as_bytes(), at)?;
    let start = text[..cue.end()].trim_end_matches(is_in_name).len();
    let end = text.len() - text[cue.end()..].trim_start_matches(is_in_name).len();
    // The `n` of an escaped line break is no part of the name.
    Some(start + usize::from(text[..=start].ends_with("\\n"))..end)
}

pub fn announced(name: &str) -> Option<Announced> {
    let words = words(name);
    let (at, announced) = (0..words.len()).rev().find_map(|at| {
        let before = if at > 0 { &words[at - 1] } else { "" };
        Some((at, announced_by_word(before, &words[at], name)?))
    })?;
    let after = &words[at + 1..];
    let is_variant = |word: &String| VARIANTS.has(word) || word.parse::<u32>().is_ok();
    if after.len() > 3 && !is_variable(name)
        || at > 0 && HARMLESS_BEFORE.has(&words[at - 1])
        || after.iter().any(|word| HARMLESS_AFTER.has(word))
    {
        return None;
    }
    Some(match announced {
        _ if after.iter().all(is_variant) => announced,
        Announced::Password => Announced::Credential,
        Announced::Credential => Announced::Token,
        Announced::Token | Announced::AnyKey => announced,
    })
}

fn announced_by_word(before: &str, word: &str, name: &str) -> Option<Announced> {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let is_variable = is_variable(name);
    Some(match word {
        "key" | "token" if HARMLESS_KEYS.has(before) => return None,
        _ if ends_with(&["password", "passwd", "passphrase"]) => Announced::Password,
        "requirepass" | "storepass" | "keypass" | "sshpass" | "dbpass" | "psk" => {
            Announced::Password
        }
        "pass" | "pwd" | "pw" if is_variable || before == "db" => Announced::Password,
        "pass" | "pwd" | "pw" | "passcode" => Announced::Credential,
        "secret" if is_variable || matches!(before, "jwt" | "client" | "session") => {
            Announced::Password
        }
        "key" if is_variable && before == "secret" => Announced::Password,
        "key" if SECRET_KEYS.has(before) => Announced::Credential,
        _ if ends_with(&["secret"]) => Announced::Credential,
        _ if word.strip_suffix("key").is_some_and(|start| SECRET_KEYS.has(start)) => {
            Announced::Credential
        }
        _ if ends_with(&["token"]) && is_variable => Announced::Credential,
        _ if ends_with(&["token"]) => Announced::Token,
        "credential" | "credentials" | "creds" | "dockerconfigjson" | "authorization" => {
            Announced::Token
        }
        "key" | "keys" | "tokens" | "secrets" | "auth" | "salt" | "pat" | "sig" | "signature" => {
            Announced::AnyKey
        }
        _ => return None,
    })
}

/// In lower case. `DBPassword2` has three.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(['_', '-']).filter(|part| !part.is_empty()) {
        let (bytes, mut start) = (part.as_bytes(), 0);
        for at in 1..=bytes.len() {
            let is_end = matches!(
                bytes[at - 1..],
                [b'a'..=b'z' | b'0'..=b'9', b'A'..=b'Z', ..]
                    | [_, b'A'..=b'Z', b'a'..=b'z', ..]
                    | [b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9', ..]
                    | [_]
            );
            if is_end {
                words.push(part[std::mem::replace(&mut start, at)..at].to_ascii_lowercase());
            }
        }
    }
    words
}
