//! A deserializer for wire structs, which spends as little as it can on what they skip.
//!
//! Most bytes of a log are in strings that are never drawn, so it only looks for where a string
//! ends. It checks the structure around them as strictly as any parser.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor},
    forward_to_deserialize_any,
};

use super::strings::{self, unescape};

pub const MOST_DEPTH: usize = 128;

/// Each costs another pass over the record.
const MOST_SYNONYMS: usize = 32;

/// It has no details. [`parse`](super::parse) asks serde_json for those.
#[derive(Debug, PartialEq, Eq)]
pub enum Invalid {
    Syntax,
    /// An object names a field twice, perhaps in two spellings.
    Repeat,
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("not valid JSON")
    }
}

impl std::error::Error for Invalid {}

impl de::Error for Invalid {
    fn custom<T>(_: T) -> Self {
        Self::Syntax
    }

    fn duplicate_field(_: &'static str) -> Self {
        Self::Repeat
    }
}

type Scanned<T> = Result<T, Invalid>;

pub fn scan<'a, T: Deserialize<'a>>(text: &'a str) -> Scanned<T> {
    match Scanner::new(text).whole() {
        Err(Invalid::Repeat) => scan_with_repeats(text),
        result => result,
    }
}

/// Of equal keys the last counts, as in JavaScript. Of two spellings it is the first with a value.
#[cold]
fn scan_with_repeats<'a, T: Deserialize<'a>>(text: &'a str) -> Scanned<T> {
    let mut scanner = Scanner::new(text);
    scanner.find_superseded()?;
    for _ in 0..MOST_SYNONYMS {
        scanner = Scanner { superseded: scanner.superseded, ..Scanner::new(text) };
        match scanner.whole() {
            Err(Invalid::Repeat) => scanner.superseded.insert(scanner.last_key),
            result => return result,
        };
    }
    Err(Invalid::Repeat)
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// Whether an array or an object has just been opened.
    is_first: bool,
    /// Where the last key began that was handed over, and where those do that are not to be.
    last_key: usize,
    superseded: BTreeSet<usize>,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }

    #[inline]
    fn whole<T: Deserialize<'a>>(&mut self) -> Scanned<T> {
        let value = T::deserialize(&mut *self)?;
        if self.peek().is_err() { Ok(value) } else { Err(Invalid::Syntax) }
    }

    /// Skips a value, and notes its members that are `null` or whose key comes again.
    fn find_superseded(&mut self) -> Scanned<()> {
        if !matches!(self.peek()?, b'{' | b'[') {
            return self.skip();
        }
        let (close, mut keys) = (self.open()?, BTreeMap::new());
        while self.has_next(close)? {
            if close == b'}' {
                let start = self.peek().map(|_| self.at)?;
                let earlier = keys.insert(self.contents()?, start);
                self.expect(b':')?;
                let is_null = self.peek()? == b'n';
                self.superseded.extend(earlier.into_iter().chain(is_null.then_some(start)));
            }
            self.find_superseded()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn skip_member(&mut self) -> Scanned<()> {
        self.skip_string()?;
        self.expect(b':')?;
        self.skip()
    }

    /// The next byte that is not white space.
    #[inline]
    fn peek(&mut self) -> Scanned<u8> {
        loop {
            let byte = *self.text.as_bytes().get(self.at).ok_or(Invalid::Syntax)?;
            if byte > b' ' || !byte.is_ascii_whitespace() {
                return Ok(byte);
            }
            self.at += 1;
        }
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Scanned<()> {
        if self.peek()? != byte {
            return Err(Invalid::Syntax);
        }
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Scanned<()> {
        self.expect(b'"')?;
        self.at = strings::end(self.text.as_bytes(), self.at).ok_or(Invalid::Syntax)?;
        Ok(())
    }

    fn skip_word(&mut self) -> Scanned<()> {
        let rest = &self.text.as_bytes()[self.at..];
        let is_numeric =
            |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        self.at += match rest {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                rest.iter().take_while(is_numeric).count()
            }
            _ => return Err(Invalid::Syntax),
        };
        Ok(())
    }

    #[inline]
    fn skip(&mut self) -> Scanned<()> {
        match self.peek()? {
            b'"' => self.skip_string(),
            b'{' | b'[' => self.skip_nested(),
            _ => self.skip_word(),
        }
    }

    fn skip_nested(&mut self) -> Scanned<()> {
        let close = self.open()?;
        while self.has_next(close)? {
            if close == b'}' {
                self.skip_member()?;
            } else {
                self.skip()?;
            }
        }
        Ok(())
    }

    /// Enters an array or an object, and returns the bracket that closes it.
    #[inline]
    fn open(&mut self) -> Scanned<u8> {
        let close = if self.peek()? == b'{' { b'}' } else { b']' };
        (self.at, self.depth, self.is_first) = (self.at + 1, self.depth + 1, true);
        if self.depth > MOST_DEPTH { Err(Invalid::Syntax) } else { Ok(close) }
    }

    /// Moves to the next element or member, or else past the end.
    #[inline]
    fn has_next(&mut self, close: u8) -> Scanned<bool> {
        let is_first = std::mem::take(&mut self.is_first);
        if self.peek()? == close {
            (self.at, self.depth) = (self.at + 1, self.depth - 1);
            return Ok(false);
        }
        if !is_first {
            self.expect(b',')?;
        }
        Ok(true)
    }

    /// The next value as it is written.
    #[inline]
    fn raw(&mut self) -> Scanned<&'a str> {
        self.peek()?;
        let start = self.at;
        self.skip()?;
        self.text.get(start..self.at).ok_or(Invalid::Syntax)
    }

    /// The next string without its quotes, and still escaped.
    #[inline]
    fn contents(&mut self) -> Scanned<&'a str> {
        self.peek()?;
        let start = self.at + 1;
        self.skip_string()?;
        self.text.get(start..self.at - 1).ok_or(Invalid::Syntax)
    }
}

impl<'de> Deserializer<'de> for &mut Scanner<'de> {
    type Error = Invalid;

    /// A number or a boolean is visited as a unit: wire structs take those as [`Json`](super::Json).
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Scanned<V::Value> {
        match self.peek()? {
            b'"' => visitor.visit_string(unescape(self.contents()?).into_owned()),
            b'{' => self.open().and_then(|_| visitor.visit_map(self)),
            b'[' => self.open().and_then(|_| visitor.visit_seq(self)),
            _ => self.skip_word().and_then(|()| visitor.visit_unit()),
        }
    }

    /// Gives the value as it is written.
    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Scanned<V::Value> {
        visitor.visit_borrowed_str(self.raw()?)
    }

    /// Fields have plain names, which no writer of JSON escapes.
    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Scanned<V::Value> {
        visitor.visit_borrowed_str(self.contents()?)
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Scanned<V::Value> {
        self.skip().and_then(|()| visitor.visit_unit())
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct seq tuple tuple_struct map struct enum
    }
}

impl<'de> MapAccess<'de> for Scanner<'de> {
    type Error = Invalid;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Scanned<Option<K::Value>> {
        while self.has_next(b'}')? {
            if self.peek()? != b'"' {
                return Err(Invalid::Syntax);
            }
            if self.superseded.is_empty() || !self.superseded.contains(&self.at) {
                self.last_key = self.at;
                return seed.deserialize(self).map(Some);
            }
            self.skip_member()?;
        }
        Ok(None)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Scanned<V::Value> {
        self.expect(b':')?;
        seed.deserialize(self)
    }
}

impl<'de> SeqAccess<'de> for Scanner<'de> {
    type Error = Invalid;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Scanned<Option<T::Value>> {
        self.has_next(b']')?.then(|| seed.deserialize(self)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::Value;

    use super::*;
    use crate::json::{Json, Object, wire};

    fn value() -> impl Strategy<Value = Value> {
        let text = || r#"[a"\\é\n{\]:,]{0,150}"#;
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i32>().prop_map(Value::from),
            Just(Value::from(-1.5e300)),
            text().prop_map(Value::from),
        ];
        leaf.prop_recursive(4, 30, 5, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_finds_the_same_values_as_serde_json(values in prop::collection::vec(value(), 0..4), is_indented: bool) {
            let list = Value::from(values.clone());
            let text = if is_indented { format!("{list:#}") } else { list.to_string() };
            let found = scan::<Vec<Json>>(&text).unwrap();
            let parse = |json: Json| serde_json::from_str(json.raw()).unwrap_or(Value::Null);
            prop_assert_eq!(found.into_iter().map(parse).collect::<Vec<Value>>(), values);
        }

        #[test]
        fn a_record_that_is_cut_is_invalid_also_with_another_after_it(value in value(), cut: prop::sample::Index) {
            let whole = serde_json::json!({"key": value}).to_string();
            let start = &whole[..whole.floor_char_boundary(1 + cut.index(whole.len() - 1))];
            prop_assert!(scan::<Json>(start).is_err());
            let joined = format!("{start}{whole}");
            prop_assert!(scan::<Json>(&joined).is_err());
        }
    }

    #[test]
    fn a_field_that_is_named_twice_costs_nothing_else() {
        wire! {
            struct Outer {
                inner: Object<Inner<'a>>,
            }
            struct Inner {
                #[serde(alias = "exitCode")]
                exit_code: Json<'a>,
                command: Json<'a>,
            }
        }
        for codes in [r#""exit_code":2,"exitCode":2"#, r#""exit_code":null, "exitCode":2"#] {
            let text = format!(r#"{{"inner":{{"command":"ls",{codes},"command":"rm"}}}}"#);
            let Outer { inner } = scan(&text).unwrap();
            assert_eq!((inner.exit_code.int(), &*inner.command.text()), (Some(2), "rm"));
        }
    }

    #[test]
    fn wrong_structure_is_invalid() {
        let deep = "[".repeat(129) + &"]".repeat(129);
        for text in
            ["[1,]", "[,1]", "[1 2]", "[1}", r#"{"a"}"#, "{1:2}", "[nul]", "[-]", "1 2", &deep]
        {
            assert!(scan::<Json>(text).is_err(), "{text}");
        }
    }
}
