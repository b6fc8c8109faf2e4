//! Most Codex models call tools from JavaScript. This finds those calls without running it.

/// A call of `tools.NAME(ARGUMENT)`.
pub struct ScriptCall {
    pub name: String,
    /// JSON, or empty if the argument is more than a literal.
    pub arguments: String,
}

pub fn calls(mut script: &str) -> Vec<ScriptCall> {
    let mut calls = Vec::new();
    while let Some(at) = script.find(['"', '\'', '`', 't']) {
        script = &script[at..];
        let Some(rest) = script.strip_prefix("tools.") else {
            script = string(script).map_or(&script[1..], |(_, rest)| rest);
            continue;
        };
        let (name, rest) = rest.split_at(word_length(rest));
        script = rest;
        if let Some(rest) = rest.trim_start().strip_prefix('(') {
            let (arguments, rest) = literal(rest).unwrap_or((String::new(), rest));
            calls.push(ScriptCall { name: name.to_owned(), arguments });
            script = rest;
        }
    }
    calls
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// The string literal at the start of `text` as JSON, and what follows it. One that never ends
/// takes the rest, so that no text is searched twice.
fn string(text: &str) -> Option<(String, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
    let mut escaped = false;
    let is_end = |c: char| {
        !std::mem::replace(&mut escaped, false) && {
            escaped = c == '\\';
            c == quote
        }
    };
    let (content, rest) = text[1..].split_once(is_end).unwrap_or((&text[1..], ""));
    Some((serde_json::to_string(&crate::json::unescape(content)).ok()?, rest))
}

/// A JavaScript literal up to the closing parenthesis as JSON, and what follows.
fn literal(mut text: &str) -> Option<(String, &str)> {
    let mut json = String::new();
    loop {
        text = text.trim_start();
        if let Some((string, rest)) = string(text) {
            json.push_str(&string);
            text = rest;
            continue;
        }
        let length = match text.chars().next()? {
            ')' => return Some((json.trim_end_matches(',').to_owned(), &text[1..])),
            '}' | ']' => {
                json.truncate(json.trim_end_matches(',').len());
                1
            }
            '{' | '[' | ':' | ',' | '-' | '.' => 1,
            _ => word_length(text),
        };
        let (token, rest) = text.split_at(length);
        match token {
            "" => return None,
            _ if word_length(token) == 0 => json.push_str(token),
            _ if rest.trim_start().starts_with(':') => json.push_str(&format!("\"{token}\"")),
            "true" | "false" | "null" => json.push_str(token),
            _ if token.starts_with(|c: char| c.is_ascii_digit()) => json.push_str(token),
            _ => return None,
        }
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_found_with_their_literal_arguments_but_not_inside_strings() {
        let script = r#"text("tools.no()"); await tools.a({cmd: 'say "\'hi"', n: -1.5, x: [true,],}); tools.b(patch)"#;
        let found: Vec<_> =
            calls(script).into_iter().map(|call| (call.name, call.arguments)).collect();
        let expected = [("a", r#"{"cmd":"say \"'hi\"","n":-1.5,"x":[true]}"#), ("b", "")];
        assert_eq!(found, expected.map(|(name, json)| (name.to_owned(), json.to_owned())));
    }
}
