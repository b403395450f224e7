//! Fills typed documents from a YAML tree the way Go's decoder does, and finds every mistake in one go.
//!
//! As in Go, a field that is null or empty text takes its default. Serde stops at its first error, so the reader notes
//! the field, leaves it out and starts again. It never quotes a value of the wrong type, which may be a secret.

use std::cell::RefCell;
use std::fmt;

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Expected, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor,
};
use serde_json::Value;

use super::tree::{Content, Node};
use crate::fault::{Fault, Faults};

/// So many faults of one sort are told of a document.
pub const MAX_ERRORS: usize = 50;

/// A fault, and the path of its field.
pub type Problem = (String, Fault);

pub struct Reading<T> {
    /// With defaults in place of the faulty fields.
    pub value: Option<T>,
    pub errors: Vec<Problem>,
    pub unknown: Vec<Problem>,
}

pub fn read<T: DeserializeOwned>(kind: &str, root: &Node) -> Reading<T> {
    let mut errors: Vec<Problem> = Vec::new();
    let mut left_out = Vec::new();
    loop {
        let attempt = Attempt { kind, left_out: &left_out, unknown: RefCell::default() };
        let result = T::deserialize(Reader { node: root, path: String::new(), attempt: &attempt });
        let unknown = abridged(attempt.unknown.into_inner());
        let Error { fault, path, missing } = match result {
            Ok(value) => return Reading { value: Some(value), errors, unknown },
            Err(error) => *error.0,
        };
        let path = path.unwrap_or_default();
        if !missing.is_some_and(|field| left_out.contains(&join(&path, field))) {
            errors.push((path.clone(), fault.about(if path.is_empty() { kind } else { &path })));
        }
        if path.is_empty() || left_out.len() == MAX_ERRORS {
            return Reading { value: None, errors, unknown };
        }
        left_out.push(path);
    }
}

/// The first of these problems, and a word that there are more.
pub fn abridged(mut problems: Vec<Problem>) -> Vec<Problem> {
    if let Some((path, _)) = problems.get(MAX_ERRORS).cloned() {
        problems.truncate(MAX_ERRORS);
        problems.push((path, Fault::new(format!("there are more like these; only the first {MAX_ERRORS} are shown"))));
    }
    problems
}

/// A value that must be a `T` and nothing more.
pub fn read_value<T: DeserializeOwned>(kind: &str, value: Value) -> Result<T, Faults> {
    let (value, unknown) = read_leniently(kind, value)?;
    Faults(unknown).into_result().map(|()| value)
}

/// A value as a `T`, and a fault for each of its fields that a `T` does not have.
pub fn read_leniently<T: DeserializeOwned>(kind: &str, value: Value) -> Result<(T, Vec<Fault>), Faults> {
    let Reading { value, errors, unknown } = read(kind, &value.into());
    let faults = |problems: Vec<Problem>| problems.into_iter().map(|(_, fault)| fault).collect();
    match value {
        Some(value) if errors.is_empty() => Ok((value, faults(unknown))),
        _ => Err(Faults(faults(errors))),
    }
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

struct Attempt<'a> {
    kind: &'a str,
    left_out: &'a [String],
    unknown: RefCell<Vec<Problem>>,
}

#[derive(Debug)]
struct Error {
    fault: Fault,
    path: Option<String>,
    missing: Option<&'static str>,
}

#[derive(Debug)]
struct Failure(Box<Error>);

impl Failure {
    /// The innermost path wins.
    fn at(mut self, path: String) -> Self {
        self.0.path.get_or_insert(path);
        self
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self(Box::new(Error { fault, path: None, missing: None }))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fault.fmt(f)
    }
}

impl std::error::Error for Failure {}

impl de::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Fault::from_text(&message.to_string()).into()
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Bool(_) => "true or false",
            Unexpected::Unsigned(_) | Unexpected::Signed(_) | Unexpected::Float(_) => "a number",
            Unexpected::Seq => "a list",
            Unexpected::Map => "a map",
            Unexpected::Unit => "nothing",
            _ => "text",
        };
        Fault::new(format!("expected {}, found {found}", plainly(expected))).into()
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        match found {
            Unexpected::Unsigned(number) => Self::custom(format!("{number} is not {}", plainly(expected))),
            Unexpected::Signed(number) => Self::custom(format!("{number} is not {}", plainly(expected))),
            _ => Self::custom(format!("expected {}", plainly(expected))),
        }
    }

    fn unknown_variant(given: &str, known: &'static [&'static str]) -> Self {
        Fault::new(format!("{given:?} is not a possible value")).suggest(given, known.iter().copied()).into()
    }

    fn missing_field(field: &'static str) -> Self {
        Self(Box::new(Error { fault: Fault::new(format!("{field} is missing")), path: None, missing: Some(field) }))
    }
}

/// What serde expects, in the words of someone who writes YAML.
fn plainly(expected: &dyn Expected) -> String {
    match expected.to_string().as_str() {
        "u16" => "a port from 1 to 65535".into(),
        "a sequence" => "a list".into(),
        "a string" => "text".into(),
        "a boolean" => "true or false".into(),
        "i32" | "i64" | "u64" => "a whole number".into(),
        structure if structure.starts_with("struct ") => "a map of fields".into(),
        other => other.into(),
    }
}

struct Reader<'a> {
    node: &'a Node,
    path: String,
    attempt: &'a Attempt<'a>,
}

impl<'a> Reader<'a> {
    fn child(&self, node: &'a Node, path: String) -> Option<Self> {
        (!self.attempt.left_out.contains(&path)).then_some(Self { node, path, attempt: self.attempt })
    }

    fn entries(&self, entries: impl Iterator<Item = &'a (String, Node)>) -> Entries<'a> {
        let children = entries.filter_map(|(key, node)| Some((key.as_str(), self.child(node, join(&self.path, key))?)));
        Entries { rest: children.collect::<Vec<_>>().into_iter(), current: None }
    }

    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Failure> {
        let path = self.path.clone();
        seed.deserialize(self).map_err(|failure| failure.at(path))
    }
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match &self.node.content {
            Content::Null => visitor.visit_unit(),
            Content::Scalar { value: Value::Bool(value), .. } => visitor.visit_bool(*value),
            Content::Scalar { value: Value::Number(number), .. } => match number.as_i64() {
                Some(number) => visitor.visit_i64(number),
                None => visitor.visit_f64(number.as_f64().unwrap_or(f64::NAN)),
            },
            Content::Scalar { text, .. } => visitor.visit_str(text),
            Content::List(items) => {
                let item = |(index, node)| self.child(node, format!("{}[{index}]", self.path));
                visitor.visit_seq(Items(items.iter().enumerate().filter_map(item)))
            }
            Content::Map(entries) => visitor.visit_map(self.entries(entries.iter())),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        // A number passes for text only where its spelling is known: `1.10` must not become `1.1`.
        match self.node.text().filter(|_| self.node.position.is_some()) {
            Some(text) => visitor.visit_str(text),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        if matches!(self.node.content, Content::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Failure> {
        match self.node.text().filter(|_| name == "Quantity") {
            Some(amount) => visitor.visit_newtype_struct(amount.into_deserializer()),
            None => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Failure> {
        match self.node.text() {
            Some(text) => visitor.visit_enum(text.into_deserializer()),
            None => Err(Fault::new("expected a single word").into()),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: &[&str], visitor: V) -> Result<V::Value, Failure> {
        let entries = match &self.node.content {
            Content::Map(entries) => entries,
            // Serde would fill the fields from a list, by position.
            Content::List(_) => return Err(de::Error::invalid_type(Unexpected::Seq, &visitor)),
            _ => return self.deserialize_any(visitor),
        };
        // Kubernetes' own types leave these two out of their lists of fields.
        let is_known =
            |key: &str| fields.contains(&key) || self.path.is_empty() && matches!(key, "apiVersion" | "kind");
        let room = (MAX_ERRORS + 1).saturating_sub(self.attempt.unknown.borrow().len());
        for (key, _) in entries.iter().filter(|(key, _)| !is_known(key)).take(room) {
            let path = join(&self.path, key);
            // Without a blank after its colon, a key takes in its value, which may be a secret.
            let shown = join(&self.path, key.split_inclusive([':', '=', ' ']).next().unwrap_or_default().trim_end());
            let fault = Fault::new(format!("{shown} is not a field of {}", self.attempt.kind));
            self.attempt.unknown.borrow_mut().push((path, fault.suggest(key, fields.iter().copied())));
        }
        let is_set = |node: &Node| !matches!(node.content, Content::Null) && node.text() != Some("");
        visitor.visit_map(self.entries(entries.iter().filter(|(key, node)| is_known(key) && is_set(node))))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier ignored_any
    }
}

struct Items<I>(I);

impl<'de, 'a, I: Iterator<Item = Reader<'a>>> SeqAccess<'de> for Items<I> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Failure> {
        self.0.next().map(|item| item.read(seed)).transpose()
    }
}

struct Entries<'a> {
    rest: std::vec::IntoIter<(&'a str, Reader<'a>)>,
    current: Option<Reader<'a>>,
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Failure> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        let path = value.path.clone();
        self.current = Some(value);
        seed.deserialize(key.into_deserializer()).map(Some).map_err(|failure: Failure| failure.at(path))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Failure> {
        self.current.take().ok_or_else(|| Fault::new("a value was asked for before its key"))?.read(seed)
    }
}
