//! A YAML document that remembers where each of its values stands and how it was spelt.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{Location, Spanned};

use crate::fault::Fault;
use crate::yaml;

#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    /// Line and column: for an entry of a map, those of its key.
    pub position: Option<(u64, u64)>,
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    /// `text` is as it was typed, so that `1.10` is not `1.1` where text is wanted.
    Scalar {
        value: Value,
        text: String,
    },
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    /// The documents of a file, without the empty ones.
    pub fn parse(text: &str) -> Result<Vec<Self>, Fault> {
        let documents = yaml::documents::<Spanned<Parsed>>(text)?;
        let nodes = documents.into_iter().map(|document| Self::from_parsed(document, text));
        Ok(nodes.filter(|node| !matches!(node.content, Content::Null)).collect())
    }

    fn from_parsed(parsed: Spanned<Parsed>, source: &str) -> Self {
        let content = match parsed.value {
            Parsed::Scalar(Value::Null) => Content::Null,
            Parsed::Scalar(value) => {
                let text = value.as_str().or_else(|| spelling(parsed.defined, source));
                Content::Scalar { text: text.map_or_else(|| value.to_string(), String::from), value }
            }
            Parsed::List(items) => {
                Content::List(items.into_iter().map(|item| Self::from_parsed(item, source)).collect())
            }
            Parsed::Map(entries) => {
                let entry = |(key, value): (Spanned<String>, _)| {
                    (key.value, Self { position: position(key.referenced), ..Self::from_parsed(value, source) })
                };
                Content::Map(entries.into_iter().map(entry).collect())
            }
        };
        Self { content, position: position(parsed.referenced) }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The node at a path of keys, such as `etcd.local`.
    pub fn get_mut(&mut self, path: &str) -> Option<&mut Self> {
        path.split('.').try_fold(self, |node, key| match &mut node.content {
            Content::Map(entries) => entries.iter_mut().find(|(name, _)| name == key).map(|(_, child)| child),
            _ => None,
        })
    }

    /// Takes out the node at a path of keys.
    pub fn take(&mut self, path: &str) -> Option<Self> {
        let (parent, key) = match path.rsplit_once('.') {
            Some((parent, key)) => (self.get_mut(parent)?, key),
            None => (self, path),
        };
        let Content::Map(entries) = &mut parent.content else { return None };
        let index = entries.iter().position(|(name, _)| name == key)?;
        Some(entries.remove(index).1)
    }

    /// The position of a field such as `apiServer.extraArgs[1].name`, or of its nearest parent that is written out.
    pub fn locate(&self, path: &str) -> Option<(u64, u64)> {
        let mut node = self;
        for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            let child = match &node.content {
                Content::Map(entries) => entries.iter().find(|(name, _)| name == step).map(|(_, child)| child),
                Content::List(items) => step.parse().ok().and_then(|index: usize| items.get(index)),
                _ => None,
            };
            let Some(child) = child else { break };
            node = child;
        }
        node.position
    }

    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Scalar { value, .. } => value.clone(),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(entries) => entries.iter().map(|(key, child)| (key.clone(), child.to_value())).collect(),
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        let content = match value {
            Value::Null => Content::Null,
            Value::Array(items) => Content::List(items.into_iter().map(Self::from).collect()),
            Value::Object(entries) => {
                Content::Map(entries.into_iter().map(|(key, value)| (key, value.into())).collect())
            }
            value => Content::Scalar { text: value.as_str().map_or_else(|| value.to_string(), String::from), value },
        };
        Self { content, position: None }
    }
}

fn position(location: Location) -> Option<(u64, u64)> {
    (location.line() > 0).then(|| (location.line(), location.column()))
}

fn spelling(location: Location, source: &str) -> Option<&str> {
    let start = usize::try_from(location.span().byte_offset()?).ok()?;
    source.get(start..start + usize::try_from(location.span().byte_len()?).ok()?)
}

enum Parsed {
    Scalar(Value),
    List(Vec<Spanned<Parsed>>),
    Map(Vec<(Spanned<String>, Spanned<Parsed>)>),
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Parsed, E> {
            Ok(Parsed::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Parsed;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Parsed, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Parsed::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Parsed, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Parsed::Map)
    }
}
