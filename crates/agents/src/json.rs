//! Field types for wire structs that borrow, skip what they do not need, and accept anything.

mod scanner;
mod strings;

use std::{borrow::Cow, fmt, marker::PhantomData, ops::Deref};

use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::value::RawValue;

pub(crate) use self::scanner::MOST_DEPTH;
use self::scanner::scan;
pub use self::strings::{unescape, without_lone_surrogates};

/// Declares wire structs: every field is optional and borrows from the record. Read them with
/// [`parse`] or [`Json::parse`].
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
    #[inline]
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

    #[inline]
    pub fn is(self, text: &str) -> bool {
        // An escape is at most six times as long as what it stands for.
        (text.len()..=6 * text.len()).contains(&self.escaped().map_or(0, str::len))
            && self.text() == text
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
    #[inline]
    pub fn string(self) -> Option<Cow<'a, str>> {
        self.escaped().filter(|text| !text.is_empty()).map(unescape)
    }

    /// The string, or nothing.
    #[inline]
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
        self.0.iter().rfind(|member| member.0 == key).map(|member| member.1).unwrap_or_default()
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

/// What can be made from any value, if only as its default.
trait Lenient<'de>: Default {
    fn of_object<A: MapAccess<'de>>(map: A) -> Result<Self, A::Error>;

    fn of_array<A: SeqAccess<'de>>(mut seq: A) -> Result<Self, A::Error> {
        while seq.next_element::<IgnoredAny>()?.is_some() {}
        Ok(Self::default())
    }

    fn of_string(_: String) -> Self {
        Self::default()
    }
}

impl<'de, T: Deserialize<'de> + Default> Lenient<'de> for Object<T> {
    #[inline]
    fn of_object<A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Self)
    }
}

impl<'de, T: Deserialize<'de> + Default> Lenient<'de> for List<T> {
    fn of_object<A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        Ok(Self { items: vec![Object::of_object(map)?.0], text: None })
    }

    fn of_array<A: SeqAccess<'de>>(mut seq: A) -> Result<Self, A::Error> {
        let mut items = Vec::with_capacity(1);
        while let Some(Object(item)) = seq.next_element()? {
            items.push(item);
        }
        Ok(Self { items, text: None })
    }

    fn of_string(text: String) -> Self {
        Self { items: Vec::new(), text: Some(text) }
    }
}

struct AnyVisitor<T>(PhantomData<T>);

impl<'de, T: Lenient<'de>> Visitor<'de> for AnyVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::of_object(map)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<T, A::Error> {
        T::of_array(seq)
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(T::of_string(text.to_owned()))
    }

    fn visit_string<E>(self, text: String) -> Result<T, E> {
        Ok(T::of_string(text))
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Object<T> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyVisitor(PhantomData))
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyVisitor(PhantomData))
    }
}
