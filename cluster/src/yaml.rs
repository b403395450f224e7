//! YAML, read and written so that Go's programs take it for the same values.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_saphyr::{Options, UserMessageFormatter};

use crate::fault::Fault;

pub(crate) const MAX_DEPTH: usize = 64;
/// These two count what aliases stand for.
const MAX_VALUES: usize = 250_000;
const MAX_TEXT_BYTES: usize = 16 << 20;

/// The text of a file, which a byte-order mark may declare to be UTF-16.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        _ => Err(Fault::new("the file is not UTF-8 text").help("save it as UTF-8")),
    }
}

pub fn from_str<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    serde_saphyr::from_str_with_options(text, options()).map_err(|error| fault(&error))
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    from_str(&decode(bytes)?)
}

/// Every document that is not empty.
pub fn documents<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, Fault> {
    serde_saphyr::from_multiple_with_options(text, options()).map_err(|error| fault(&error))
}

/// The value with its keys in alphabetical order, as Kubernetes' own tools write them.
pub fn to_string(value: &impl Serialize) -> Result<String, Fault> {
    let unwritable = |error: &dyn std::error::Error| Fault::new(format!("cannot write YAML: {error}"));
    let mut sorted = serde_json::to_value(value).map_err(|error| unwritable(&error))?;
    sorted.sort_all_objects();
    // Scripts grep and sed these files, so a long value stays on its line.
    let style = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    serde_saphyr::to_string_with_options(&sorted, style).map_err(|error| unwritable(&error))
}

fn options() -> Options {
    let budget =
        serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: MAX_VALUES, max_total_scalar_bytes: MAX_TEXT_BYTES };
    // Without the first, `0644` is read as a decimal number. A snippet could show a secret.
    serde_saphyr::options! { legacy_octal_numbers: true, with_snippet: false, budget: budget }
}

fn fault(error: &serde_saphyr::Error) -> Fault {
    let fault = Fault::new(error.render_with_formatter(&UserMessageFormatter));
    match fault.message.contains("too large or too complex") {
        true => {
            fault.help("YAML may have 250,000 keys and values, 64 levels and 16 MiB of text, with its aliases expanded")
        }
        false => fault,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn text_that_looks_like_something_else_stays_text() {
        let long = "word ".repeat(40);
        let value = json!(["yes", "on", "0644", "1e3", "null", "", "a: b", "# c", "two\nlines\n", " x", long]);
        assert_eq!(from_str::<Value>(&to_string(&value).unwrap()).unwrap(), value);
        assert_eq!(to_string(&json!({"b": "on", "a": long.trim()})).unwrap().lines().last(), Some(r#"b: "on""#));
    }

    #[test]
    fn aliases_and_depth_have_limits() {
        let long_text = format!("- &a {}\n{}", "a".repeat(1 << 20), "- *a\n".repeat(20));
        let level = |n: usize| format!("- &l{n} {}*l{}{}\n", "[".repeat(40), n - 1, "]".repeat(40));
        let deep_by_aliases = format!("- &l0 a\n{}", (1..5).map(level).collect::<String>());
        for text in [long_text, deep_by_aliases, format!("{}a", "- ".repeat(100))] {
            let fault = from_str::<Value>(&text).map(drop).unwrap_err();
            assert!(fault.to_string().contains("64 levels"), "{fault}");
        }
    }

    #[test]
    fn a_leading_zero_means_octal() {
        assert_eq!(from_str::<Value>("mode: 0644").unwrap(), json!({"mode": 0o644}));
    }

    #[test]
    fn a_byte_order_mark_decides_the_encoding() {
        assert_eq!(decode(b"\xff\xfea\0:\0").unwrap(), "a:");
        assert_eq!(decode(b"\xef\xbb\xbfa:").unwrap(), "a:");
        assert!(decode(b"caf\xe9").is_err());
    }
}
