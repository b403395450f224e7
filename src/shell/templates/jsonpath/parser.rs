//! Reads a JSONPath template.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{Comparison, Part, Path, Relation, Step};

const MAX_DEPTH: usize = 32;
const OPERATORS: [(&str, Relation); 6] = [
    ("==", Ordering::is_eq),
    ("!=", Ordering::is_ne),
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
];

pub fn parse(text: &str) -> Result<Vec<Part>> {
    let mut parser = Parser { rest: text };
    let parts = parser.parts(0);
    parts.with_context(|| format!("at character {}", text[..text.len() - parser.rest.len()].chars().count() + 1))
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Up to the `{end}` of the range that they are in, or to the end of the text.
    fn parts(&mut self, depth: usize) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        loop {
            let text = self.take_while(|next| next != '{');
            parts.extend((!text.is_empty()).then(|| Part::Print(vec![Step::Literal(text.into())])));
            if !self.eat("{") {
                return Ok(parts);
            }
            if self.eat("end") {
                ensure!(depth > 0, "there is no range to end");
                return self.expect("}").map(|()| parts);
            }
            let is_range = self.eat("range");
            let path = self.path(depth)?;
            self.expect("}")?;
            parts.push(if is_range { Part::Range(path, self.parts(depth + 1)?) } else { Part::Print(path) });
        }
    }

    fn path(&mut self, depth: usize) -> Result<Path> {
        ensure!(depth <= MAX_DEPTH, "ranges and filters may nest {MAX_DEPTH} levels deep");
        let mut path = Vec::new();
        loop {
            if self.eat("$") || self.eat("@") {
                continue;
            } else if self.eat("..") {
                path.push(Step::Descendants);
                path.extend(self.rest.starts_with(|next| is_in_word(next) || next == '*').then(|| self.field()));
            } else if self.eat(".") {
                path.push(self.field());
            } else if self.eat("[?(") {
                path.push(self.filter(depth + 1)?);
            } else if self.eat("[") {
                path.push(self.subscripts()?);
            } else if let Some(literal) = self.literal()? {
                path.push(Step::Literal(literal));
            } else {
                return Ok(path);
            }
        }
    }

    /// A backslash lets a name have a dot.
    fn field(&mut self) -> Step {
        let mut is_escaped = false;
        let name = self.take_while(|next| {
            let goes_on = is_escaped || !next.is_whitespace() && !".,[]$@{}()'=!<>".contains(next);
            is_escaped = !is_escaped && next == '\\';
            goes_on
        });
        if name == "*" { Step::Children } else { Step::Field(name.replace('\\', "")) }
    }

    fn filter(&mut self, depth: usize) -> Result<Step> {
        let path = self.path(depth)?;
        let comparison = match OPERATORS.into_iter().find(|(operator, _)| self.eat(operator)) {
            Some((_, holds)) => Some(Comparison { holds, with: self.path(depth)? }),
            None => None,
        };
        self.expect(")]").map(|()| Step::Filter(path, comparison))
    }

    fn subscripts(&mut self) -> Result<Step> {
        let mut paths = vec![self.subscript()?];
        while self.eat(",") {
            paths.push(self.subscript()?);
        }
        self.expect("]").map(|()| Step::Union(paths))
    }

    fn subscript(&mut self) -> Result<Path> {
        if self.eat("'") {
            let mut path = vec![self.field()];
            while self.eat(".") {
                path.push(self.field());
            }
            return self.expect("'").map(|()| path);
        }
        if self.eat("*") {
            return Ok(vec![Step::Slice { start: None, end: None, step: 1 }]);
        }
        let start = self.index()?;
        if !self.eat(":") {
            return Ok(vec![Step::Index(start.context("expected an index, a slice or a 'name'")?)]);
        }
        let end = self.index()?;
        let step = if self.eat(":") { self.index()?.unwrap_or(1) } else { 1 };
        ensure!(step > 0, "a slice's step must be above 0");
        Ok(vec![Step::Slice { start, end, step: step.cast_unsigned() }])
    }

    fn index(&mut self) -> Result<Option<isize>> {
        let digits = self.take_while(|next| next.is_ascii_digit() || next == '-');
        (!digits.is_empty()).then(|| digits.parse().with_context(|| format!("{digits} is not an index"))).transpose()
    }

    fn literal(&mut self) -> Result<Option<Value>> {
        if let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) {
            return self.quoted(quote).map(|text| Some(text.into()));
        }
        let is_number = self.rest.starts_with(|first: char| first.is_ascii_digit() || "+-".contains(first));
        let word = self.take_while(|next| is_in_word(next) || is_number && "+-.".contains(next));
        Ok(Some(match (word, word.parse::<bool>(), word.parse::<f64>()) {
            ("", ..) => return Ok(None),
            (_, Ok(truth), _) => truth.into(),
            (_, _, Ok(number)) if is_number => number.into(),
            _ => bail!("{word} means nothing here; for a field, write .{word}"),
        }))
    }

    /// With Go's escapes.
    fn quoted(&mut self, quote: &str) -> Result<String> {
        let mut text = String::new();
        loop {
            text += self.take_while(|next| next != '\\' && !quote.contains(next));
            let Some(escape) = self.rest.strip_prefix('\\') else { return self.expect(quote).map(|()| text) };
            let coded = |skip, end, radix| {
                Some((char::from_u32(u32::from_str_radix(escape.get(skip..end)?, radix).ok()?)?, end))
            };
            let meaning = escape.chars().next().and_then(|first| match first {
                'x' => coded(1, 3, 16),
                'u' => coded(1, 5, 16),
                'U' => coded(1, 9, 16),
                '0'..='7' => coded(0, 3, 8),
                _ => Some((char::from(b"\x07\x08\x0c\n\r\t\x0b\\'\""[r#"abfnrtv\'""#.find(first)?]), 1)),
            });
            let (character, length) = meaning.context("this is not an escape such as \\n")?;
            text.push(character);
            self.rest = &escape[length..];
        }
    }

    /// Takes `token` if it is next, and any blanks before it.
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start_matches(' ');
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        ensure!(self.eat(token), "expected {token}");
        Ok(())
    }

    fn take_while(&mut self, mut goes_on: impl FnMut(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|next| !goes_on(next)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
