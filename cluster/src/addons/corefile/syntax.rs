//! Reads a Corefile as CoreDNS does, and remembers where each word lies.

use std::iter::Peekable;
use std::ops::Range;
use std::vec;

use crate::fault::Fault;

/// Far beyond any real Corefile, and far short of the stack's end.
const MAX_DEPTH: usize = 32;

pub struct Word<'a> {
    /// With its quotes, if it has any.
    pub written: &'a str,
    /// What CoreDNS compares with a keyword.
    pub text: &'a str,
    pub span: Range<usize>,
    pub line: usize,
    begins_line: bool,
}

/// A server, a snippet, a plugin or an option: they all have one shape.
pub struct Directive<'a> {
    pub name: Word<'a>,
    pub arguments: Vec<Word<'a>>,
    pub children: Vec<Directive<'a>>,
    pub braces: Option<[Word<'a>; 2]>,
}

impl Directive<'_> {
    pub fn span(&self) -> Range<usize> {
        let last = self.braces.as_ref().map(|[_, close]| close).or(self.arguments.last()).unwrap_or(&self.name);
        self.name.span.start..last.span.end
    }

    /// The name that this defines, if it is a snippet.
    pub fn snippet(&self) -> Option<&str> {
        self.name.text.strip_prefix('(')?.strip_suffix(')').filter(|_| self.arguments.is_empty())
    }
}

impl Word<'_> {
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(message).at(format!("Corefile:{}", self.line))
    }

    fn malformed(&self, why: &str, help: &str) -> Fault {
        self.fault(format!("the Corefile does not parse: {why}")).help(help)
    }
}

type Words<'a> = Peekable<vec::IntoIter<Word<'a>>>;

/// The servers, snippets and imports of a Corefile.
pub fn parse(source: &str) -> Result<Vec<Directive<'_>>, Fault> {
    let mut words = split(source)?.into_iter().peekable();
    let mut found = Vec::new();
    while let Some(name) = words.next() {
        let mut top = directive(name, &mut words, 0)?;
        if top.braces.is_none() && top.name.text != "import" {
            // A server may go without braces, up to the file's end or a `}`. That is why CoreDNS takes `.:53{`.
            while let Some(name) = words.next().filter(|word| word.text != "}") {
                top.children.push(directive(name, &mut words, 1)?);
            }
        }
        if let Some([_, close]) = &top.braces
            && !(close.begins_line || top.children.is_empty() || top.snippet().is_some())
        {
            return Err(close.malformed("a server's } follows a plugin on its line", "give it a line of its own"));
        }
        found.push(top);
    }
    Ok(found)
}

fn directive<'a>(name: Word<'a>, words: &mut Words<'a>, depth: usize) -> Result<Directive<'a>, Fault> {
    match name.text {
        "}" => return Err(name.malformed("this } closes nothing", "remove it, or put a space before its {")),
        "{" => return Err(name.malformed("this { belongs to nothing", "put a zone or a plugin before it")),
        _ if depth > MAX_DEPTH => return Err(name.malformed("its blocks lie too deep", "close each { with a }")),
        _ => {}
    }
    let mut found = Directive { name, arguments: Vec::new(), children: Vec::new(), braces: None };
    loop {
        // A comma carries a server's zones on to the next line.
        let goes_on = depth == 0 && found.arguments.last().unwrap_or(&found.name).text.ends_with(',');
        match words.next_if(|word| !matches!(word.text, "{" | "}") && (goes_on || !word.begins_line)) {
            Some(word) => found.arguments.push(word),
            None => break,
        }
    }
    let Some(open) = words.next_if(|word| word.text == "{") else { return Ok(found) };
    loop {
        match words.next() {
            None => return Err(open.malformed("this { is never closed", "add its }, with a space before it")),
            Some(close) if close.text == "}" => return Ok(Directive { braces: Some([open, close]), ..found }),
            Some(name) if depth == 0 && !name.begins_line && !found.children.is_empty() => {
                return Err(name.malformed("two plugins share this line", "give each a line of its own"));
            }
            Some(name) => found.children.push(directive(name, words, depth + 1)?),
        }
    }
}

fn split(source: &str) -> Result<Vec<Word<'_>>, Fault> {
    let mut words = Vec::new();
    let mut rest = source.strip_prefix('\u{feff}').unwrap_or(source);
    let (mut line, mut begins_line) = (1, true);
    while let Some(first) = rest.chars().next() {
        let start = source.len() - rest.len();
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' => quoted_length(rest).ok_or_else(|| {
                let quote = Word { written: "\"", text: "", span: start..start + 1, line, begins_line };
                quote.malformed("this quote is never closed", "add the closing \"")
            })?,
            _ if first.is_whitespace() => first.len_utf8(),
            _ => rest.find(|next: char| next.is_whitespace() || next == '#').unwrap_or(rest.len()),
        };
        let written;
        (written, rest) = rest.split_at(length);
        if first != '#' && !first.is_whitespace() {
            let text = if first == '"' { &written[1..length - 1] } else { written };
            words.push(Word { written, text, span: start..start + length, line, begins_line });
            begins_line = false;
        }
        line += written.matches('\n').count();
        begins_line |= first == '\n';
    }
    Ok(words)
}

/// Of the quoted word with which `text` begins, both quotes included.
fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}
