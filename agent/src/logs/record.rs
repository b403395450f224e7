//! One line of a CRI log file: `TIME STREAM TAG TEXT`. The tag `P` marks a piece of a longer line.

use jiff::Timestamp;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub struct Record<'a> {
    pub time: Timestamp,
    pub stream: Stream,
    /// With its newline, if it ends a line.
    pub text: &'a [u8],
}

impl<'a> Record<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let mut fields = line.splitn(4, |&byte| byte == b' ');
        let (time, stream, tags, text) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
        let text = if tags.starts_with(b"P") { text.strip_suffix(b"\n").unwrap_or(text) } else { text };
        let stream = if stream == b"stderr" { Stream::Stderr } else { Stream::Stdout };
        Some(Self { time: str::from_utf8(time).ok()?.parse().ok()?, stream, text })
    }
}
