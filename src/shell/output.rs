//! `--output`: results for programs to read.

use anyhow::Result;
use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, Command};
use nodectl_cluster::yaml;
use serde_json::Value;

use super::terminal::print;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Yaml,
    Short,
}

impl Format {
    pub const DOCUMENTS: Formats = Formats(&[Self::Text, Self::Json, Self::Yaml]);

    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Yaml => "yaml",
            Self::Short => "short",
        }
    }

    /// Prints each of `documents`; or, for people, `text`.
    pub fn print(self, documents: &[Value], text: impl FnOnce() -> String) -> Result<()> {
        match self {
            Self::Text | Self::Short => text().lines().for_each(print),
            Self::Json => documents.iter().for_each(|document| print(format_args!("{document:#}"))),
            Self::Yaml => print_yaml(documents)?,
        }
        Ok(())
    }
}

pub fn to_yaml(documents: &[Value]) -> Result<String> {
    Ok(documents.iter().map(yaml::to_string).collect::<Result<Vec<_>, _>>()?.join("---\n"))
}

pub fn print_yaml(documents: &[Value]) -> Result<()> {
    to_yaml(documents).map(|text| text.lines().for_each(print))
}

/// The formats that one command has.
#[derive(Clone)]
pub struct Formats(pub &'static [Format]);

impl TypedValueParser for Formats {
    type Value = Format;

    fn parse_ref(&self, command: &Command, _: Option<&Arg>, given: &std::ffi::OsStr) -> Result<Format, clap::Error> {
        let given = if given.is_empty() { Format::Text.name().into() } else { given.to_string_lossy().to_lowercase() };
        let name = given.split('=').next().unwrap_or_default();
        self.0.iter().copied().find(|format| format.name() == given).ok_or_else(|| {
            let known: Vec<_> = self.0.iter().map(|format| format.name()).collect();
            let message = match name.contains("template") || name.starts_with("jsonpath") {
                true => format!("nodectl has no template formats such as {name}\nhelp: pipe --output=json into jq\n"),
                false => format!("{name:?} is not a format of this command\nhelp: use one of {}\n", known.join(", ")),
            };
            clap::Error::raw(ErrorKind::InvalidValue, message).with_cmd(command)
        })
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(|format| PossibleValue::new(format.name()))))
    }
}

/// The flags of kubeadm's commands that print a list.
#[derive(clap::Args)]
pub struct Listing {
    /// How to print the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = Format::DOCUMENTS)]
    pub output: Format,
    /// Refused, as nodectl has no template formats
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = no_templates)]
    allow_missing_template_keys: Option<bool>,
    /// As in kubeadm, these documents have no managed fields to show or hide
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    show_managed_fields: Option<bool>,
}

fn no_templates(_: &str) -> Result<bool, &'static str> {
    Err("it belongs to the template formats, which nodectl does not have")
}

/// `fields` as a document of kubeadm's output API.
pub fn document(kind: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = "output.kubeadm.k8s.io/v1alpha3".into();
    fields["kind"] = kind.into();
    fields
}

/// Rows in columns, three spaces apart.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = [heading.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:<width$}   ")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}

/// A span in its largest unit.
pub fn roughly(seconds: i64) -> String {
    let units = [("y", 365 * 86_400), ("d", 86_400), ("h", 3600), ("m", 60), ("s", 1)];
    let unit = units.into_iter().find(|&(_, size)| seconds >= size);
    unit.map_or_else(|| "<invalid>".into(), |(name, size)| format!("{}{name}", seconds / size))
}

/// A span as kubectl shows ages: to two or three figures.
pub fn closely(seconds: i64) -> String {
    let [second, minute, hour, day, year] = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400), ("y", 365 * 86_400)];
    let below = |count: i64, (_, size): (&str, i64)| seconds < count * size;
    let ((name, size), finer) = match seconds {
        ..0 => return "<invalid>".into(),
        _ if below(2, minute) => (second, None),
        _ if below(3, hour) => (minute, below(10, minute).then_some(second)),
        _ if below(2, day) => (hour, below(8, hour).then_some(minute)),
        _ if below(2, year) => (day, below(8, day).then_some(hour)),
        _ => (year, below(8, year).then_some(day)),
    };
    let rest = finer.map(|(name, finer)| (seconds % size / finer, name)).filter(|&(count, _)| count > 0);
    format!("{}{name}{}", seconds / size, rest.map(|(count, name)| format!("{count}{name}")).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_has_a_second_unit_only_while_that_matters() {
        let spans = [-5, 119, 150, 7200, 30 * 3600, 50 * 3600, 400 * 86_400, 1249 * 86_400, 3649 * 86_400];
        assert_eq!(spans.map(closely), ["<invalid>", "119s", "2m30s", "120m", "30h", "2d2h", "400d", "3y154d", "9y"]);
    }
}
