//! Secrets that can be told by their shape, or by the fixed words around them.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    assignments::{NAME, is_placeholder},
    pattern::compile,
};

/// Tokens that begin with their vendor's mark.
const TOKENS: [&str; 25] = [
    r"gh[pousr]_[A-Za-z0-9]{20}\w*",
    r"github_pat_\w{20,}",
    r"gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,}(?:\.[\w-]+)*",
    // Anthropic, OpenAI and those who follow them.
    r"sk-[\w-]{20,}",
    // Stripe.
    r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    // Amazon.
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    // Google.
    r"AIza[\w-]{30,}",
    r"ya29\.[\w.-]{20,}[\w-]",
    r"GOCSPX-[\w-]{20,}",
    // Slack.
    r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{20,}",
    // Hugging Face, Groq, Replicate, xAI and Perplexity.
    r"(?:hf_|gsk_|r8_|xai-|pplx-)[A-Za-z0-9]{30,}",
    // SendGrid.
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    // DigitalOcean.
    r"do[opr]_v1_[a-f0-9]{40,}",
    r"dckr_pat_[\w-]{20,}",
    // Shopify.
    r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}",
    // Vault.
    r"hv[sbr]\.[\w-]{24,}",
    // Grafana.
    r"gl(?:c|sa)_[\w+/=]{30,}",
    // Linear, Notion and Supabase.
    r"(?:lin_api|ntn|sbp)_[A-Za-z0-9]{32,}",
    // Sentry.
    r"sntry[su]_[\w+/=]{30,}",
    // Tailscale.
    r"tskey-[a-z]+-[\w-]{20,}",
    // Atlassian.
    r"ATATT3[\w=-]{30,}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    // A JSON web token.
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}(?:\.[\w-]+)?",
];

/// These marks can also be the end of a word.
const AMBIGUOUS: [&str; 6] = ["sk", "rk", "AKIA", "ASIA", "SG", "hv"];

/// In each, the one group is the secret.
const SETTINGS: [&str; 4] = [
    r#"://[^\s:/?\#"'`<>]*:([^\s/"'`<>]+)@[\w\[$<{]"#,
    r#"(?i:authorization)\\?["']?\]?[ \t]*[:=,][ \t]*\\?["']?(?i:basic|bearer|token) +([\w.~+/-]{8,}=*)"#,
    r"Bearer ([\w.~+/-]{24,}=*)",
    r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})",
];

const KEY: &str = r"-----(?:BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----";

/// Most texts hold no secret, which one pass can tell.
static ANY: LazyLock<Regex> =
    LazyLock::new(|| compile(&[&TOKENS[..], &SETTINGS, &[KEY, NAME]].concat().join("|")));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| compile(&TOKENS.join("|")));
static SETTING: LazyLock<[Regex; 4]> = LazyLock::new(|| SETTINGS.map(compile));
static KEY_MARK: LazyLock<Regex> = LazyLock::new(|| compile(KEY));
static BASE64: LazyLock<Regex> = LazyLock::new(|| compile(r"[A-Za-z0-9+/]{16,}=*"));

/// Whether the text is worth a look, here or for assignments.
pub fn is_suspect(text: &str) -> bool {
    ANY.is_match(text.as_bytes())
}

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(token) = TOKEN.find_at(bytes, at) {
        at = token.end();
        let is_ambiguous = AMBIGUOUS.iter().any(|mark| text[token.range()].starts_with(mark));
        if is_ambiguous && is_inside_word(&bytes[..token.start()]) {
            // A token may still follow in the same run, but not so many that they take long.
            at = (token.start() + 3).max(at.saturating_sub(300));
        } else if is_random(&text[token.range()]) {
            found.push(token.range());
        }
    }
    for pattern in SETTING.iter().filter(|pattern| pattern.is_match(bytes)) {
        let secrets = pattern.captures_iter(bytes).filter_map(|groups| groups.get(1));
        let secrets = secrets.map(|secret| secret.range());
        found.extend(secrets.filter(|secret| !is_placeholder(&text[secret.clone()])));
    }
    private_keys(text, found);
}

/// As `sk-` is in `task-`. An escape such as `\n` or `%3D` is no part of a word.
fn is_inside_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', _] | [.., b'%', _, _] => false,
        // The end of a colour's sequence.
        [.., b'0'..=b'9' | b'[', b'm'] => false,
        [.., last] => last.is_ascii_alphanumeric(),
        [] => false,
    }
}

/// Unlike `sk-some-long-class-name`.
fn is_random(token: &str) -> bool {
    !token.starts_with("sk-")
        || token.starts_with("sk-ant-")
        || token.starts_with("sk-proj-")
        || token.split('-').any(|part| part.len() >= 20)
}

/// What lies between a key's marks. Output and diffs may hold only one of the two.
fn private_keys(text: &str, found: &mut Vec<Range<usize>>) {
    let mut marks = KEY_MARK.find_iter(text.as_bytes()).peekable();
    let mut free = 0;
    while let Some(mark) = marks.next() {
        let body = if mark.as_bytes().starts_with(b"-----BEGIN") {
            let next = marks.peek().map_or(text.len(), |next| next.start());
            let end = marks.next_if(|next| next.as_bytes().starts_with(b"-----END"));
            free = end.map_or(mark.end(), |end| end.end());
            key_after(text, mark.end()..next, end.is_some())
        } else {
            key_before(text, std::mem::replace(&mut free, mark.end())..mark.start())
        };
        found.extend(body);
    }
}

/// The most bytes between two lines of a key, for quotes, indents, line numbers or a file's name,
/// and the most before the first, for headers.
const MOST_BETWEEN: usize = 100;
const MOST_HEADERS: usize = 200;

fn runs(text: &str, within: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let offset = within.start;
    let runs = BASE64.find_iter(text[within.clone()].as_bytes());
    runs.map(move |run| offset + run.start()..offset + run.end())
}

fn key_after(text: &str, within: Range<usize>, is_closed: bool) -> Option<Range<usize>> {
    let mut runs = runs(text, &within);
    let mut key = runs.next().filter(|first| first.start - within.start <= MOST_HEADERS)?;
    // Code that only names the marks has long words too.
    let start = &text[key.clone()];
    if start.len() < 40 && !start.starts_with("MI") && !start.contains(|c: char| c.is_ascii_digit())
    {
        return None;
    }
    for run in runs {
        if run.start - key.end > MOST_BETWEEN {
            break;
        }
        key.end = run.end;
    }
    // The last line can be of any length.
    if is_closed && within.end - key.end <= MOST_BETWEEN {
        key.end = within.end;
    }
    Some(key)
}

fn key_before(text: &str, within: Range<usize>) -> Option<Range<usize>> {
    let mut start = within.end;
    let runs: Vec<_> = runs(text, &within).filter(|run| run.len() >= 40).collect();
    for run in runs.into_iter().rev() {
        if start - run.end > MOST_BETWEEN {
            break;
        }
        start = run.start;
    }
    (start < within.end).then_some(start..within.end)
}
