//! An agent that was killed in the middle of a record goes on in the same line when it is resumed.

use serde::de::IgnoredAny;

use crate::json::{Json, Members};

/// Each takes a pass over the line.
const MOST_GLUED: usize = 8;

/// The whole records at the end of a line that begins with a cut one, in their order.
///
/// After a cut at a place where a value is due, the next record looks like a part of the cut one.
/// It then counts only if it begins like the line and `is_record` agrees.
pub fn glued_records(line: &str, is_record: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut records, mut rest) = (Vec::new(), line);
    while records.len() < MOST_GLUED
        && !rest.contains('\n')
        && let Some(start @ 1..) = last_object_start(rest.as_bytes())
        && let Some(Err(fault)) =
            serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>().find(Result::is_err)
    {
        let (before, last) = rest.split_at(start);
        let may_be_part = fault.is_eof() || before.ends_with("\":") || before.ends_with('[');
        let is_whole = serde_json::from_str::<IgnoredAny>(last).is_ok()
            && Json::new(last).parse::<Members>().keys().next().is_some();
        if !is_whole || (may_be_part && !(begins_alike(before, last) && is_record(last))) {
            break;
        }
        records.insert(0, last);
        rest = before;
    }
    records
}

/// Whether both have the same first key, as far as the cut one has any.
fn begins_alike(cut: &str, whole: &str) -> bool {
    let key = &whole[..whole.find(':').unwrap_or(0)];
    cut.starts_with(key) || key.starts_with(cut)
}

/// Where the object begins with which `text` ends, found by reading backwards.
fn last_object_start(text: &[u8]) -> Option<usize> {
    if !text.ends_with(b"}") {
        return None;
    }
    let (mut depth, mut in_string) = (0_usize, false);
    for (at, byte) in text.iter().enumerate().rev() {
        match byte {
            b'"' => {
                let backslashes = text[..at].iter().rev().take_while(|byte| **byte == b'\\');
                in_string ^= backslashes.count() % 2 == 0;
            }
            _ if in_string => {}
            b'}' => depth += 1,
            b'{' if depth <= 1 => return Some(at),
            b'{' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORD: &str =
        r#"{"type":"a","data":{"text":"} \" {\\","list":[{"type":"b"},{}]},"id":"é"}"#;

    fn is_record(text: &str) -> bool {
        text.contains("\"id\"")
    }

    #[test]
    fn whole_records_are_found_wherever_the_one_before_was_cut() {
        for (cut, _) in RECORD.char_indices().skip(1) {
            let line = format!("{}{RECORD}{RECORD}", &RECORD[..cut]);
            assert_eq!(glued_records(&line, is_record), [RECORD; 2], "{line}");
        }
    }

    #[test]
    fn no_part_of_a_cut_record_passes_for_a_whole_one() {
        for (cut, _) in RECORD.char_indices() {
            assert_eq!(glued_records(&RECORD[..cut], is_record), [""; 0]);
        }
    }
}
