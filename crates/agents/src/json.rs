//! Field types for wire structs that borrow, skip what they do not need, and accept anything.

mod scanner;

use std::{borrow::Cow, fmt, marker::PhantomData, ops::Deref};

use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::value::RawValue;

use self::scanner::scan;

/// Declares wire structs: every field is optional and borrows from the record.
#[doc(hidden)]
#[macro_export]
macro_rules! wire {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident { $($fields:tt)* })*) => {$(
        #[derive(Default, serde::Deserialize)]
        #[serde(default, bound(deserialize = "'de: 'a"))]
        $(#[$meta])*
        $vis struct $name<'a> { $($fields)* }
    )*};
}
pub use crate::wire;

/// A record as a wire struct.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    scan(text).map_err(|why| match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) => Error::custom(why),
        Err(error) => error,
    })
}

/// A value that has been skipped over, and is parsed only on demand. `null` counts as absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Json<'a>(&'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct RawVisitor;
        impl<'de> Visitor<'de> for RawVisitor {
            type Value = &'de str;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("any value")
            }
            /// From the scanner.
            fn visit_borrowed_str<E>(self, raw: &'de str) -> Result<&'de str, E> {
                Ok(raw)
            }
            /// From serde_json.
            fn visit_newtype_struct<D: Deserializer<'de>>(
                self,
                inner: D,
            ) -> Result<&'de str, D::Error> {
                <&RawValue>::deserialize(inner).map(RawValue::get)
            }
        }
        deserializer.deserialize_newtype_struct("Json", RawVisitor).map(Self::new)
    }
}

impl<'a> Json<'a> {
    pub fn new(raw: &'a str) -> Self {
        Self(if raw == "null" { "" } else { raw })
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn exists(self) -> bool {
        !self.0.is_empty()
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    /// Absent, or a string, object or array with nothing in it.
    pub fn is_empty(self) -> bool {
        let inner = self.0.get(1..).unwrap_or_default();
        !self.exists()
            || self.0 == "\"\""
            || (!self.is_string() && matches!(inner.trim_start(), "}" | "]"))
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is(self, text: &str) -> bool {
        let escaped = self.escaped().unwrap_or_default();
        // Escapes only make it longer.
        if escaped.len() <= text.len() {
            escaped == text && !text.contains('\\')
        } else {
            has_escape(escaped) && unescape(escaped) == text
        }
    }

    /// A whole number, also if it is written as `1.0` or `"1"`.
    pub fn int(self) -> Option<i64> {
        let digits = self.escaped().unwrap_or(self.0);
        digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
    }

    fn escaped(self) -> Option<&'a str> {
        self.0.strip_prefix('"')?.strip_suffix('"')
    }

    /// The string, if it is one and is not empty.
    pub fn string(self) -> Option<Cow<'a, str>> {
        self.escaped().filter(|text| !text.is_empty()).map(unescape)
    }

    /// The string, or nothing.
    pub fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or_default()
    }

    /// A string's text, or any other value as it is written.
    pub fn scalar(self) -> Cow<'a, str> {
        self.escaped().map_or(Cow::Borrowed(self.0), unescape)
    }

    /// About the first 400 bytes of a string, without touching the rest.
    pub fn head(self) -> Cow<'a, str> {
        let text = self.escaped().unwrap_or_default();
        unescape(&text[..text.floor_char_boundary(400)])
    }

    /// About the last 400 bytes of a string. The first few may be garbled.
    pub fn tail(self) -> Cow<'a, str> {
        let text = self.escaped().unwrap_or_default();
        unescape(&text[text.floor_char_boundary(text.len().saturating_sub(400))..])
    }

    /// The object as a wire struct. Anything else gives a struct with every field absent.
    pub fn parse<T: Deserialize<'a> + Default>(self) -> T {
        if self.is_object() { scan(self.0).unwrap_or_default() } else { T::default() }
    }

    /// The elements of an array.
    pub fn items(self) -> Vec<Self> {
        if self.is_array() { scan(self.0).unwrap_or_default() } else { Vec::new() }
    }

    /// The objects in an array, or the one object that stands in its place.
    pub fn list<T: Deserialize<'a> + Default>(self) -> Vec<T> {
        if self.is_array() || self.is_object() {
            scan::<List<T>>(self.0).unwrap_or_default().items
        } else {
            Vec::new()
        }
    }

    /// The members of an object, in order.
    pub fn entries(self) -> Vec<(Cow<'a, str>, Self)> {
        self.parse::<Members>().0
    }
}

/// An object whose keys are not known beforehand, parsed in the same pass as its parent.
#[derive(Default)]
pub struct Members<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Members<'a> {
    pub fn get(&self, key: &str) -> Json<'a> {
        self.0.iter().find(|member| member.0 == key).map(|member| member.1).unwrap_or_default()
    }

    pub fn values(&self) -> impl Iterator<Item = Json<'a>> {
        self.0.iter().map(|member| member.1)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|member| &*member.0)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).exists()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Members<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct MembersVisitor;
        impl<'de> Visitor<'de> for MembersVisitor {
            type Value = Members<'de>;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }
            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some((key, value)) = map.next_entry::<Json, Json>()? {
                    members.push((key.text(), value));
                }
                Ok(Members(members))
            }
        }
        deserializer.deserialize_map(MembersVisitor)
    }
}

/// Most texts are a few bytes long, too few for a vectorised search to pay.
fn has_escape(text: &str) -> bool {
    if text.len() < 32 {
        text.bytes().fold(false, |has, byte| has | (byte == b'\\'))
    } else {
        memchr::memchr(b'\\', text.as_bytes()).is_some()
    }
}

/// Unlike serde_json's, this turns half a surrogate pair into U+FFFD, and accepts a cut-off escape.
pub fn unescape(mut text: &str) -> Cow<'_, str> {
    let backslash = |text: &str| memchr::memchr(b'\\', text.as_bytes());
    if !has_escape(text) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len());
    while let Some(at) = backslash(text) {
        out.push_str(&text[..at]);
        text = &text[at..];
        let (c, length) = match text[1..].chars().next() {
            None => return Cow::Owned(out),
            Some('n') => ('\n', 2),
            Some('t') => ('\t', 2),
            Some('r') => ('\r', 2),
            Some('b') => ('\x08', 2),
            Some('f') => ('\x0c', 2),
            Some('u') => code_point(text)
                .map_or(('\u{fffd}', 2), |(c, length)| (c.unwrap_or('\u{fffd}'), length)),
            Some(other) => (other, 1 + other.len_utf8()),
        };
        out.push(c);
        text = &text[length..];
    }
    out.push_str(text);
    Cow::Owned(out)
}

/// What the `\u` escape at the start of `text` stands for, and its length. No character means that
/// it is half a surrogate pair.
fn code_point(text: &str) -> Option<(Option<char>, usize)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let decoded = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok();
    Some((decoded, 6 * decoded.map_or(1, char::len_utf16)))
}

/// The record with U+FFFD for each half of a surrogate pair, if it has any.
pub fn without_lone_surrogates(record: &str) -> Option<String> {
    let (mut repaired, mut at) = (None::<String>, 0);
    while let Some(skip) = memchr::memchr(b'\\', record.as_bytes().get(at..).unwrap_or_default()) {
        at += skip;
        let escape = code_point(&record[at..]);
        if let Some((None, _)) = escape {
            repaired.get_or_insert_with(|| record.to_owned()).replace_range(at..at + 6, "\\ufffd");
        }
        at += escape.map_or(2, |escape| escape.1);
    }
    repaired
}

/// A nested wire struct, parsed in the same pass as its parent.
#[derive(Default)]
pub struct Object<T>(T);

impl<T> Deref for Object<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

/// Nested wire structs, parsed in the same pass as their parent, or a string in their place.
#[derive(Default)]
pub struct List<T> {
    pub items: Vec<T>,
    pub text: Option<String>,
}

enum Any<T> {
    One(T),
    Many(Vec<T>),
    Text(String),
    Other,
}

struct AnyVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for AnyVisitor<T> {
    type Value = Any<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Any<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Any::One)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Any<T>, A::Error> {
        let mut items = Vec::with_capacity(1);
        while let Some(Object(item)) = seq.next_element()? {
            items.push(item);
        }
        Ok(Any::Many(items))
    }

    fn visit_str<E>(self, text: &str) -> Result<Any<T>, E> {
        Ok(Any::Text(text.to_owned()))
    }

    fn visit_string<E>(self, text: String) -> Result<Any<T>, E> {
        Ok(Any::Text(text))
    }

    fn visit_unit<E>(self) -> Result<Any<T>, E> {
        Ok(Any::Other)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Any<T>, E> {
        Ok(Any::Other)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Any<T>, E> {
        Ok(Any::Other)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Any<T>, E> {
        Ok(Any::Other)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Any<T>, E> {
        Ok(Any::Other)
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match deserializer.deserialize_any(AnyVisitor(PhantomData))? {
            Any::One(value) => Self(value),
            _ => Self::default(),
        })
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match deserializer.deserialize_any(AnyVisitor(PhantomData))? {
            Any::One(item) => Self { items: vec![item], text: None },
            Any::Many(items) => Self { items, text: None },
            Any::Text(text) => Self { items: Vec::new(), text: Some(text) },
            Any::Other => Self::default(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_becomes_the_replacement_character() {
        assert_eq!(
            unescape(r"a\ud83d b \ud83d\ude00 \udc00\u00e9\n"),
            "a\u{fffd} b 😀 \u{fffd}é\n"
        );
        assert_eq!(without_lone_surrogates(r#""\\ud83d \ud83d\ude00""#), None);
        assert_eq!(without_lone_surrogates(r#""\ud83d!""#).as_deref(), Some(r#""\ufffd!""#));
    }
}
