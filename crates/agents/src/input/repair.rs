//! Mends the faults of a record that can be mended.

use serde_json::value::RawValue;

use super::Record;
use crate::json;

/// Runs `decode` on a record. If that fails, it tries the two faults that can be mended: half a
/// surrogate pair, and several records on one line.
pub fn repairing(
    record: Record,
    decode: &mut dyn FnMut(Record) -> serde_json::Result<()>,
) -> serde_json::Result<()> {
    let Err(error) = decode(record) else { return Ok(()) };
    let repaired = json::without_lone_surrogates(record.text);
    let text = repaired.as_deref().unwrap_or(record.text);
    let mut parts = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    match parts.next() {
        Some(Ok(first)) if repaired.is_some() || first.get().len() < text.len() => {
            decode(Record::detached(first.get(), record.line))?;
            parts.try_for_each(|part| decode(Record::detached(part?.get(), record.line)))
        }
        _ => Err(error),
    }
}
