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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_bytes_come_back_and_a_cut_line_gives_no_others(
            text: Vec<u8>, time in 0..i64::MAX, is_piece: bool, cut in 0..150_usize
        ) {
            let time = Timestamp::from_nanosecond(time.into()).unwrap();
            let tag = if is_piece { "P" } else { "F" };
            let line = [format!("{time} stderr {tag} ").as_bytes(), &text, b"\n"].concat();
            let record = Record::parse(&line).unwrap();
            let expected = [&text[..], if is_piece { b"" } else { b"\n" }].concat();
            prop_assert_eq!((record.time, record.stream, record.text), (time, Stream::Stderr, &expected[..]));
            let shortened = Record::parse(&line[..cut.min(line.len())]);
            prop_assert!(shortened.is_none_or(|shortened| expected.starts_with(shortened.text)));
        }
    }
}
