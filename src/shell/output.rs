//! `--output`: results for programs to read.

use std::ffi::OsStr;

use anyhow::Result;
use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, Command};
use nodectl_cluster::yaml;
use serde_json::Value;

use super::flag_table::boolean;
use super::templates::{self, Template};
use super::terminal::{print, print_verbatim};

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
            Self::Json => documents.iter().for_each(|document| print_verbatim(format_args!("{document:#}\n"))),
            Self::Yaml => print_yaml(documents)?,
        }
        Ok(())
    }
}

pub fn to_yaml(documents: &[Value]) -> Result<String> {
    Ok(documents.iter().map(yaml::to_string).collect::<Result<Vec<_>, _>>()?.join("---\n"))
}

pub fn print_yaml(documents: &[Value]) -> Result<()> {
    to_yaml(documents).map(print_verbatim)
}

/// The formats that one command has.
#[derive(Clone)]
pub struct Formats(pub &'static [Format]);

impl TypedValueParser for Formats {
    type Value = Format;

    fn parse_ref(&self, command: &Command, _: Option<&Arg>, given: &OsStr) -> Result<Format, clap::Error> {
        self.find(given).ok_or_else(|| unknown_format(command, given, self.names()))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.names().map(PossibleValue::new)))
    }
}

impl Formats {
    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.0.iter().map(|format| format.name())
    }

    fn find(&self, given: &OsStr) -> Option<Format> {
        let given = if given.is_empty() { Format::Text.name().as_ref() } else { given };
        self.0.iter().copied().find(|format| given.eq_ignore_ascii_case(format.name()))
    }
}

fn unknown_format(command: &Command, given: &OsStr, known: impl Iterator<Item = &'static str>) -> clap::Error {
    let (given, known) = (given.to_string_lossy(), known.collect::<Vec<_>>().join(", "));
    let name = given.split('=').next().unwrap_or_default();
    invalid(command, &format!("{name:?} is not a format of this command\nhelp: use one of {known}"))
}

fn invalid(command: &Command, message: &str) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, format!("{message}\n")).with_cmd(command)
}

/// The flags of kubeadm's commands that print a list.
#[derive(clap::Args)]
pub struct Listing {
    #[command(flatten)]
    pub output: Printer,
    /// As in kubeadm, these documents have no managed fields to show or hide
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    show_managed_fields: Option<bool>,
}

#[derive(clap::Args)]
pub struct Printer {
    /// How to print the result; a template or its file follows an =, as in jsonpath={.kind}
    #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = Layouts)]
    output: Layout,
    /// Let a template name a field that is not there [default: true]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[arg(value_parser = boolean)]
    allow_missing_template_keys: Option<bool>,
}

#[derive(Clone)]
enum Layout {
    Fixed(Format),
    Template(Template),
}

impl Printer {
    /// As [`Format::print`].
    pub fn print(&self, documents: &[Value], text: impl FnOnce() -> String) -> Result<()> {
        match &self.output {
            Layout::Fixed(format) => format.print(documents, text),
            Layout::Template(template) => {
                template.render(documents, self.allow_missing_template_keys != Some(false)).map(print_verbatim)
            }
        }
    }
}

impl PartialEq<Format> for Printer {
    fn eq(&self, format: &Format) -> bool {
        matches!(self.output, Layout::Fixed(own) if own == *format)
    }
}

#[derive(Clone)]
struct Layouts;

impl Layouts {
    fn names() -> impl Iterator<Item = &'static str> {
        Format::DOCUMENTS.names().chain(templates::FORMATS)
    }
}

impl TypedValueParser for Layouts {
    type Value = Layout;

    fn parse_ref(&self, command: &Command, _: Option<&Arg>, given: &OsStr) -> Result<Layout, clap::Error> {
        let text = given.to_string_lossy();
        let (name, argument) = text.split_once('=').unwrap_or((&text, ""));
        if templates::FORMATS.contains(&name) {
            let template = Template::new(name, argument).map(Layout::Template);
            return template.map_err(|error| invalid(command, &format!("--output={name}: {error:#}")));
        }
        Format::DOCUMENTS.find(given).map(Layout::Fixed).ok_or_else(|| unknown_format(command, given, Self::names()))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Self::names().map(PossibleValue::new)))
    }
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
