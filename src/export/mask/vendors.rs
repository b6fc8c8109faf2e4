//! Tokens that begin with their vendor's mark.

use std::{ops::Range, sync::OnceLock};

use regex::bytes::Regex;

use super::pattern::compile;

/// Marks with `|` between them, and the pattern of what follows.
const TOKENS: &[(&str, &str)] = &[
    // GitHub and GitLab.
    ("ghp_|gho_|ghu_|ghs_|ghr_", r"[A-Za-z0-9]{20}\w*"),
    ("github_pat_", r"\w{20,}"),
    ("glpat-|gldt-|glrt-|glptt-|glcbt-|gloas-", r"[\w-]{20,}(?:\.[\w-]+)*"),
    // Anthropic, OpenAI and those who follow them.
    ("sk-", r"[\w-]{20,}"),
    // Stripe and Square.
    ("sk_live_|sk_test_|rk_live_|rk_test_|whsec_", "[A-Za-z0-9]{16,}"),
    ("sq0atp-|sq0csp-", r"[\w-]{22,}"),
    // Amazon.
    ("AKIA|ASIA", r"[A-Z0-9]{16}\b"),
    // Google.
    ("AIza", r"[\w-]{30,}"),
    ("ya29.", r"[\w.-]{20,}[\w-]"),
    ("GOCSPX-|1//0", r"[\w-]{20,}"),
    // Slack.
    ("xoxa-|xoxb-|xoxc-|xoxe-|xoxp-|xoxr-|xoxs-|xapp-", "[A-Za-z0-9-]{10,}"),
    // Registries of packages and images.
    ("npm_|rubygems_", "[A-Za-z0-9]{30,}"),
    ("pypi-AgE|dckr_pat_", r"[\w-]{20,}"),
    // Hugging Face, Groq, Replicate, xAI, Perplexity and Tavily.
    ("hf_|gsk_|r8_|xai-|pplx-|tvly-|tvly-dev-", "[A-Za-z0-9]{30,}"),
    // SendGrid.
    ("SG.", r"[\w-]{16,}\.[\w-]{16,}"),
    // DigitalOcean, Shopify, Databricks and Pulumi.
    ("doo_v1_|dop_v1_|dor_v1_|shpat_|shpca_|shppa_|shpss_|dapi|pul-", r"[a-fA-F0-9]{32}\w*"),
    // Vault.
    ("hvs.|hvb.|hvr.", r"[\w-]{24,}"),
    // Grafana and Sentry.
    ("glc_|glsa_|sntrys_|sntryu_", r"[\w+/=]{30,}"),
    // Linear, Notion, Supabase and Netlify.
    ("lin_api_|ntn_|sbp_|nfp_", "[A-Za-z0-9]{32,}"),
    // Postman, Figma and Atlassian.
    ("PMAK-|figd_|ATATT3", r"[\w=-]{30,}"),
    // Doppler, NVIDIA and Supabase.
    ("dp.pt.|dp.sa.|dp.st.|nvapi-|sb_secret_", r"[\w.-]{24,}[\w-]"),
    // Tailscale.
    ("tskey-", r"[a-z]+-[\w-]{20,}"),
    ("AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    // A JSON web token.
    ("eyJ", r"[\w-]{8,}\.eyJ[\w-]{8,}(?:\.[\w-]+)?"),
];

/// These marks can also be the end of a word.
const AMBIGUOUS: [&str; 9] = ["sk", "rk", "AKIA", "ASIA", "SG", "hv", "hf", "r8", "1//"];

static PATTERNS: [OnceLock<Regex>; TOKENS.len()] = [const { OnceLock::new() }; TOKENS.len()];

pub fn cues() -> impl ExactSizeIterator<Item = &'static str> {
    TOKENS.iter().map(|(marks, _)| *marks)
}

/// Searches for the tokens that have this index among the [`cues`].
pub fn find(index: usize, text: &str, found: &mut Vec<Range<usize>>) {
    let (marks, rest) = TOKENS[index];
    let pattern = PATTERNS[index]
        .get_or_init(|| compile(&format!("(?:{}){rest}", marks.replace('.', r"\."))));
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(token) = pattern.find_at(bytes, at) {
        at = token.end();
        let is_ambiguous = AMBIGUOUS.iter().any(|mark| text[token.range()].starts_with(mark));
        if is_ambiguous && is_inside_word(&bytes[..token.start()]) {
            // A token may still follow in the same run, but not so many that they take long.
            at = (token.start() + 3).max(at.saturating_sub(300));
        } else if !is_class_name(&text[token.range()]) {
            found.push(token.range());
        }
    }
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

/// Such as `sk-some-long-class-name`.
fn is_class_name(token: &str) -> bool {
    token.starts_with("sk-")
        && !token.starts_with("sk-ant-")
        && !token.starts_with("sk-proj-")
        && token.split('-').all(|part| part.len() < 20)
}
