//! One scrape's samples, in Prometheus' text format.

use std::collections::BTreeMap;

use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use jiff::Timestamp;
use prometheus::proto::{Counter, Gauge, LabelPair, Metric, MetricFamily, MetricType};
use prometheus::{TEXT_FORMAT, TextEncoder};

/// In order of name: metrics-server looks for `container`, `namespace` and `pod` in that order.
pub type Labels<'a> = &'a [(&'a str, &'a str)];

#[derive(Default)]
pub struct Page(BTreeMap<String, MetricFamily>);

impl Page {
    /// Adds a sample: of a counter if its name ends in `_total`, else of a gauge.
    pub fn add(&mut self, name: &str, help: &str, labels: Labels, value: f64) {
        self.add_at(name, help, labels, value, None);
    }

    pub fn add_at(&mut self, name: &str, help: &str, labels: Labels, value: f64, taken: Option<Timestamp>) {
        let pair = |&(name, value): &(&str, &str)| {
            let mut pair = LabelPair::default();
            pair.set_name(name.into());
            pair.set_value(value.into());
            pair
        };
        let mut sample = Metric::from_label(labels.iter().map(pair).collect());
        sample.set_timestamp_ms(taken.map_or(0, Timestamp::as_millisecond));
        let family = self.0.entry(name.into()).or_default();
        family.set_name(name.into());
        family.set_help(help.into());
        if name.ends_with("_total") {
            let mut counter = Counter::default();
            counter.set_value(value);
            sample.set_counter(counter);
            family.set_field_type(MetricType::COUNTER);
        } else {
            let mut gauge = Gauge::default();
            gauge.set_value(value);
            sample.set_gauge(gauge);
            family.set_field_type(MetricType::GAUGE);
        }
        family.mut_metric().push(sample);
    }

    pub fn extend(&mut self, families: Vec<MetricFamily>) {
        self.0.extend(families.into_iter().map(|family| (family.name().into(), family)));
    }

    pub fn into_text(self) -> prometheus::Result<String> {
        TextEncoder.encode_to_string(&self.0.into_values().collect::<Vec<_>>())
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        match self.into_text() {
            Ok(text) => ([(CONTENT_TYPE, TEXT_FORMAT)], text).into_response(),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
        }
    }
}
