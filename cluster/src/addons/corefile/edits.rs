//! Changes to a text that leave every other byte alone. The same edit twice is one edit.

use std::collections::BTreeMap;
use std::ops::Range;

const BLANKS: [char; 2] = [' ', '\t'];

pub struct Edits<'a> {
    source: &'a str,
    is_cut: Vec<bool>,
    /// Text to put before the byte at each offset.
    inserted: BTreeMap<usize, String>,
    /// Whole lines to put after the line that ends at each offset, even if that line goes.
    appended: BTreeMap<usize, String>,
}

impl<'a> Edits<'a> {
    pub fn of(source: &'a str) -> Self {
        Self { source, is_cut: vec![false; source.len()], inserted: BTreeMap::new(), appended: BTreeMap::new() }
    }

    pub fn replace(&mut self, span: Range<usize>, text: &str) {
        self.inserted.insert(span.start, text.into());
        self.is_cut[span].fill(true);
    }

    /// Takes the blanks on one side too, but never the indentation, which a comment may still need.
    pub fn remove(&mut self, span: Range<usize>) {
        let before = self.source[..span.start].trim_end_matches(BLANKS);
        let after = self.source[span.end..].trim_start_matches(BLANKS);
        let wider = match before.ends_with('\n') {
            true => span.start..self.source.len() - after.len(),
            false => before.len()..span.end,
        };
        self.is_cut[wider].fill(true);
    }

    pub fn is_gone(&self, span: Range<usize>) -> bool {
        !self.inserted.contains_key(&span.start) && !self.is_cut[span].contains(&false)
    }

    /// The blanks with which the line of `offset` begins.
    pub fn indentation(&self, offset: usize) -> &'a str {
        let line = self.source[..offset].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches(BLANKS).len()]
    }

    /// Adds lines after the word that ends at `offset`, and after its comment.
    pub fn add_lines(&mut self, offset: usize, lines: &[String]) {
        let newline = if self.source.contains("\r\n") { "\r\n" } else { "\n" };
        let text = lines.join(newline) + newline;
        match self.source[offset..].split_once('\n') {
            Some((rest, _)) if rest.trim().is_empty() || rest.trim().starts_with('#') => {
                self.appended.insert(offset + rest.len() + 1, text)
            }
            _ => self.inserted.insert(offset, format!("{newline}{text}")),
        };
    }

    /// A line that the edits leave blank goes altogether.
    pub fn apply(&self) -> String {
        let (mut result, mut line, mut start) = (String::new(), String::new(), 0);
        for (at, character) in self.source.char_indices() {
            line.extend(self.inserted.get(&at).map(String::as_str));
            line.extend((!self.is_cut[at]).then_some(character));
            let end = at + character.len_utf8();
            if character == '\n' && !self.is_cut[at] || end == self.source.len() {
                if line == self.source[start..end] || !line.trim().is_empty() {
                    result += &line;
                }
                result.extend(self.appended.get(&end).map(String::as_str));
                line.clear();
                start = end;
            }
        }
        result.extend(self.inserted.get(&start).map(String::as_str));
        result
    }
}
