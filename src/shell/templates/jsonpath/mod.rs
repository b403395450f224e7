//! Kubernetes' own dialect of JSONPath: text with expressions in braces, and `{range ...}` to `{end}`.

mod parser;

use std::cmp::Ordering;
use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Serializer, Value};

const MAX_VISITS: usize = 1_000_000;

#[derive(Clone)]
pub struct JsonPath(Vec<Part>);

#[derive(Clone)]
enum Part {
    Print(Path),
    Range(Path, Vec<Part>),
}

/// Each step takes the values that the one before it has found.
type Path = Vec<Step>;

#[derive(Clone)]
enum Step {
    Literal(Value),
    Field(String),
    Children,
    Descendants,
    Index(isize),
    Slice { start: Option<isize>, end: Option<isize>, step: usize },
    Union(Vec<Path>),
    Filter(Path, Option<Comparison>),
}

type Relation = fn(Ordering) -> bool;

#[derive(Clone)]
struct Comparison {
    holds: Relation,
    with: Path,
}

impl JsonPath {
    pub fn parse(text: &str) -> Result<Self> {
        parser::parse(text).map(Self)
    }

    pub fn render(&self, document: &Value, allows_missing: bool, as_json: bool, output: &mut impl Write) -> Result<()> {
        let mut print = |found: &[&Value]| {
            let text = match as_json {
                true => indented(found)?,
                false => found.iter().copied().map(plain).collect::<Vec<_>>().join(" "),
            };
            Ok(output.write_str(&text)?)
        };
        Search { allows_missing, visits: 0 }.run(&self.0, document, &mut print)
    }
}

struct Search {
    allows_missing: bool,
    visits: usize,
}

impl Search {
    fn run(&mut self, parts: &[Part], current: &Value, print: &mut impl FnMut(&[&Value]) -> Result<()>) -> Result<()> {
        parts.iter().try_for_each(|part| match part {
            Part::Print(path) => print(&self.follow(path, &[current])?),
            Part::Range(path, body) => {
                self.follow(path, &[current])?.into_iter().try_for_each(|each| self.run(body, each, print))
            }
        })
    }

    fn follow<'a>(&mut self, path: &'a [Step], start: &[&'a Value]) -> Result<Vec<&'a Value>> {
        self.visit(start.len())?;
        path.iter().try_fold(start.to_vec(), |values, step| {
            let mut found = Vec::new();
            match step {
                Step::Union(paths) => {
                    for path in paths {
                        found.extend(self.follow(path, &values)?);
                    }
                }
                _ => {
                    for value in &values {
                        let more = self.take(step, value)?;
                        self.visit(more.len() + 1)?;
                        found.extend(more);
                    }
                }
            }
            if let Step::Field(name) = step {
                ensure!(self.allows_missing || values.is_empty() || !found.is_empty(), "{name} is not found");
            }
            Ok(found)
        })
    }

    fn take<'a>(&mut self, step: &'a Step, value: &'a Value) -> Result<Vec<&'a Value>> {
        let list = || match value {
            Value::Null => Ok(&[][..]),
            _ => value.as_array().map(Vec::as_slice).context("what stands before [ is not a list"),
        };
        let position = |index: isize, list: &[Value], last: usize| {
            let position = if index < 0 { list.len().checked_add_signed(index) } else { Some(index.cast_unsigned()) };
            let beyond = || format!("the index {index} is outside a list of {} entries", list.len());
            position.filter(|&position| position < last).with_context(beyond)
        };
        Ok(match step {
            Step::Literal(literal) => vec![literal],
            Step::Field(name) => value.get(name).into_iter().collect(),
            Step::Children => children(value),
            Step::Descendants => descendants(value),
            Step::Index(_) if value.is_null() => Vec::new(),
            Step::Index(index) => vec![&list()?[position(*index, list()?, list()?.len())?]],
            Step::Slice { start, end, step } => {
                let list = list()?;
                let bound = |given: Option<isize>, or| given.map_or(Ok(or), |at| position(at, list, list.len() + 1));
                let slice = list.get(bound(*start, 0)?..bound(*end, list.len())?);
                slice.context("a slice ends before it starts")?.iter().step_by(*step).collect()
            }
            Step::Union(_) => self.follow(std::slice::from_ref(step), &[value])?,
            Step::Filter(path, comparison) => {
                let admit = |item| Ok(self.admits(path, comparison.as_ref(), item)?.then_some(item));
                list()?.iter().map(admit).filter_map(Result::transpose).collect::<Result<_>>()?
            }
        })
    }

    fn admits(&mut self, path: &[Step], comparison: Option<&Comparison>, item: &Value) -> Result<bool> {
        let left = self.follow(path, &[item]);
        let Some(Comparison { holds, with }) = comparison else {
            return self.visit(0).map(|()| left.is_ok_and(|found| !found.is_empty()));
        };
        let order = match (&left?[..], &self.follow(with, &[item])?[..]) {
            ([], _) | (_, []) => return Ok(false),
            ([Value::String(left)], [Value::String(right)]) => left.partial_cmp(right),
            ([Value::Bool(left)], [Value::Bool(right)]) => left.partial_cmp(right),
            ([Value::Number(left)], [Value::Number(right)]) => left.as_f64().partial_cmp(&right.as_f64()),
            ([_], [_]) => bail!("a filter cannot compare values of these types"),
            _ => bail!("a filter cannot compare more than one value with another"),
        };
        Ok(order.is_some_and(holds))
    }

    fn visit(&mut self, values: usize) -> Result<()> {
        self.visits += values;
        ensure!(self.visits <= MAX_VISITS, "it goes through more than 1,000,000 values");
        Ok(())
    }
}

fn children(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(fields) => fields.values().collect(),
        _ => Vec::new(),
    }
}

/// A value and all within it.
fn descendants(value: &Value) -> Vec<&Value> {
    [value].into_iter().chain(children(value).into_iter().flat_map(descendants)).collect()
}

fn plain(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::String(text), _) => text.clone(),
        // To kubeadm every number here is a float, which Go writes with an exponent from a million on.
        (_, Some(number)) if number.abs() >= 1e6 => {
            let text = format!("{number:e}");
            text.split_once('e').map_or(text.clone(), |(digits, exponent)| format!("{digits}e+{exponent:0>2}"))
        }
        (_, Some(number)) => number.to_string(),
        _ => escaped(&value.to_string()),
    }
}

fn indented(values: &[&Value]) -> Result<String> {
    let mut json = Vec::new();
    values.serialize(&mut Serializer::with_formatter(&mut json, PrettyFormatter::with_indent(b"    ")))?;
    Ok(escaped(&String::from_utf8(json)?) + "\n")
}

/// Go's JSON is safe to put into HTML.
fn escaped(json: &str) -> String {
    json.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026")
}
