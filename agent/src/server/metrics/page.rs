//! One scrape's samples, in Prometheus' text format. A full node has twenty thousand, so they are written as they come.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt::Write as _;
use std::io::{self, Write};

use axum::extract::FromRequestParts;
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use http::StatusCode;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE};
use http::request::Parts;
use jiff::Timestamp;
use prometheus::{TEXT_FORMAT, TextEncoder};

/// In order of name: metrics-server looks for `container`, `namespace` and `pod` in that order.
pub type Labels<'a> = &'a [(&'a str, &'a str)];

#[derive(Default)]
pub struct Page {
    /// The text of each family that may get more samples.
    open: BTreeMap<String, String>,
    plain: Vec<u8>,
    /// In place of `plain`, for a client that takes it.
    compressed: Option<GzEncoder<Vec<u8>>>,
}

/// The samples of one name.
pub struct Family<'a> {
    name: &'a str,
    text: &'a mut String,
}

impl Page {
    pub fn add(&mut self, name: &str, help: &str, labels: Labels, value: f64) {
        self.add_at(name, help, labels, value, None);
    }

    pub fn add_at(&mut self, name: &str, help: &str, labels: Labels, value: f64, taken: Option<Timestamp>) {
        self.family(name, help).add(&[&written(labels)], value, taken);
    }

    /// It is of counters if its name ends in `_total`, else of gauges.
    pub fn family<'a>(&'a mut self, name: &'a str, help: &str) -> Family<'a> {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let heading = || format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
        Family { name, text: self.open.entry(name.into()).or_insert_with(heading) }
    }

    /// Adds what the agent has counted under the names that are wanted.
    pub fn add_counted(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for family in prometheus::gather().into_iter().filter(|family| is_wanted(family.name())) {
            let name = family.name().into();
            self.open.extend(TextEncoder.encode_to_string(&[family]).map(|text| (name, text)));
        }
    }

    /// Says that the families so far get no more samples, which frees their text.
    pub fn close_families(&mut self) -> io::Result<()> {
        let sink: &mut dyn Write =
            if let Some(compressed) = &mut self.compressed { compressed } else { &mut self.plain };
        std::mem::take(&mut self.open).values().try_for_each(|text| sink.write_all(text.as_bytes()))
    }

    fn finish(mut self) -> io::Result<Response> {
        self.close_families()?;
        let kind = (CONTENT_TYPE, TEXT_FORMAT);
        Ok(match self.compressed {
            Some(compressed) => ([kind, (CONTENT_ENCODING, "gzip")], compressed.finish()?).into_response(),
            None => ([kind], self.plain).into_response(),
        })
    }
}

impl Family<'_> {
    /// Each of `labels` is what [`written`] gives.
    pub fn add(&mut self, labels: &[&str], value: f64, taken: Option<Timestamp>) {
        let (text, mut before) = (&mut *self.text, '{');
        text.push_str(self.name);
        for part in labels.iter().filter(|part| !part.is_empty()) {
            text.push(std::mem::replace(&mut before, ','));
            text.push_str(part);
        }
        text.extend((before == ',').then_some('}'));
        // Most are whole, and those are far cheaper to write.
        let whole = value as u64;
        if whole as f64 == value { write!(text, " {whole}") } else { write!(text, " {value}") }.ok();
        taken.map(|taken| write!(text, " {}", taken.as_millisecond()));
        text.push('\n');
    }
}

/// As they stand between the braces.
pub fn written(labels: Labels) -> String {
    let escaped = |value: &str| value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    labels.iter().map(|(name, value)| format!("{name}=\"{}\"", escaped(value))).collect::<Vec<_>>().join(",")
}

impl<S: Sync> FromRequestParts<S> for Page {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let accepted = request.headers.get(ACCEPT_ENCODING).and_then(|it| it.to_str().ok()).unwrap_or_default();
        let takes_gzip = accepted.split(',').any(|encoding| encoding.trim() == "gzip");
        Ok(Self { compressed: takes_gzip.then(|| GzEncoder::new(Vec::new(), Compression::fast())), ..Self::default() })
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        self.finish().unwrap_or_else(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_stays_together_and_a_label_stays_text() {
        let mut page = Page::default();
        page.add("b_total", "B", &[("x", "a\"}\n\\")], 1.0);
        page.add("a", "A", &[], -0.5);
        page.add_at("b_total", "B", &[("x", ""), ("z", "1")], 2.0, Timestamp::from_second(3).ok());
        page.close_families().unwrap();
        let expected = r#"# HELP a A
# TYPE a gauge
a -0.5
# HELP b_total B
# TYPE b_total counter
b_total{x="a\"}\n\\"} 1
b_total{x="",z="1"} 2 3000
"#;
        assert_eq!(String::from_utf8(page.plain).unwrap(), expected);
    }
}
