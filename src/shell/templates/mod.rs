//! The output formats that take a template, such as `jsonpath={.token}`.

mod go;
mod jsonpath;

use std::fmt;

use anyhow::{Context, Result, ensure};
use nodectl_cluster::yaml;
use nodectl_host::files;
use serde_json::Value;

use self::jsonpath::JsonPath;

const MAX_OUTPUT_BYTES: usize = 16 << 20;

pub const FORMATS: [&str; 7] =
    ["go-template", "go-template-file", "template", "templatefile", "jsonpath", "jsonpath-as-json", "jsonpath-file"];

#[derive(Clone)]
pub enum Template {
    Go(String),
    JsonPath { template: JsonPath, as_json: bool },
}

impl Template {
    /// `format` is one of [`FORMATS`], and `argument` is what follows its `=`.
    pub fn new(format: &str, argument: &str) -> Result<Self> {
        let is_file = format.ends_with("file");
        ensure!(!argument.is_empty(), "write it as {format}={}", if is_file { "FILE" } else { "TEMPLATE" });
        let read = || anyhow::Ok(yaml::decode(&files::read(argument)?)?.into_owned());
        let text = if is_file { read().with_context(|| format!("cannot read {argument}"))? } else { argument.into() };
        Ok(match format.starts_with("jsonpath") {
            true => Self::JsonPath { template: JsonPath::parse(&text)?, as_json: format.ends_with("as-json") },
            false => go::parse(&text).map(|_| Self::Go(text))?,
        })
    }

    /// The template filled in with each of `documents`, with nothing in between.
    pub fn render(&self, documents: &[Value], allows_missing: bool) -> Result<String> {
        let mut output = Output::default();
        let outcome = documents.iter().try_for_each(|document| match self {
            Self::Go(text) => go::render(text, document, allows_missing, &mut output),
            Self::JsonPath { template, as_json } => template.render(document, allows_missing, *as_json, &mut output),
        });
        ensure!(!output.is_full, "the template prints more than {} MiB", MAX_OUTPUT_BYTES >> 20);
        outcome.context("cannot fill in the template").map(|()| output.text)
    }
}

#[derive(Default)]
struct Output {
    text: String,
    is_full: bool,
}

impl fmt::Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.is_full |= self.text.len() + text.len() > MAX_OUTPUT_BYTES;
        if self.is_full { Err(fmt::Error) } else { self.text.write_str(text) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(output: &str, allows_missing: bool) -> Result<String, String> {
        let document = json!({
            "kind": "A&B",
            "a.b": {"left": 31535999, "none": null},
            "items": [{"name": "x", "size": 1, "on": true}, {"name": "y)", "size": 2}, {"name": "z", "size": 3}],
        });
        let (format, argument) = output.split_once('=').unwrap();
        let rendered = Template::new(format, argument).and_then(|it| it.render(&[document], allows_missing));
        rendered.map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn templates_print_what_kubernetes_prints() {
        for (output, expected) in [
            ("jsonpath=.kind", ".kind"),
            (r#"jsonpath=<{$.kind}{"\t\u00e9\x41\101"}{'}\n'}{.nope.deeper}>"#, "<A&B\téAA}\n>"),
            (r"jsonpath={.a\.b.left} {['a\.b'].none}", "3.1535999e+07 null"),
            ("jsonpath={.items[*].name}|{.items[-1].size}|{.items[1:].size}|{.items[::2].size}", "x y) z|3|2 3|1 3"),
            ("jsonpath={.items[2,0]['name', 'size']}|{..size}|{.items[1].*}", "z x 3 1|1 2 3|y) 2"),
            ("jsonpath={.items[0]}", r#"{"name":"x","on":true,"size":1}"#),
            (r#"jsonpath={.items[?(@.name=="y)")].size}{.items[?(@.size >= 2.5)].name}{.items[?(@.on)].name}"#, "2zx"),
            ("jsonpath={.items[?(@.on==true)].size}{.items[?(@.name!='x')].size}", "12 3"),
            ("jsonpath={range .items[:2]}[{range .*}{@},{end}]{end}{range .nope[*]}a{end}.", "[x,true,1,][y),2,]."),
            ("jsonpath-as-json={.kind}{.nope}", "[\n    \"A\\u0026B\"\n]\n[]\n"),
            (r#"go-template={{range .items}}{{if lt .size 3}}{{.name | printf "%q"}}{{end}}{{end}}"#, r#""x""y)""#),
            (r#"template={{index . "a.b" "left"}} {{.nope}} {{base64decode "YQ=="}}"#, "31535999 <no value> a"),
            (
                r#"template={{exists . "items" 0 "on"}} {{exists . "items" 1 "on"}} {{exists .items 9}}"#,
                "true false false",
            ),
        ] {
            assert_eq!(render(output, true).as_deref(), Ok(expected), "{output}");
        }
    }

    #[test]
    fn a_template_that_cannot_work_says_why() {
        let multiplying = format!("jsonpath={{[{}][{}]}}", ["'items'"; 2000].join(","), ["0"; 2000].join(","));
        for (output, why) in [
            ("jsonpath=", "jsonpath=TEMPLATE"),
            ("jsonpath-file=/nonexistent", "cannot read /nonexistent"),
            ("templatefile=/dev/zero", "larger than 16 MiB"),
            ("jsonpath={.kind", "expected }"),
            ("jsonpath={kind}", "write .kind"),
            ("jsonpath={end}", "no range"),
            ("jsonpath={.items[3]}", "3 entries"),
            ("jsonpath={.items[::0]}", "step"),
            ("jsonpath={.kind[0]}", "not a list"),
            ("jsonpath={.items[?(@.name>1)]}", "cannot compare"),
            ("jsonpath={.nope}", "nope is not found"),
            (&format!("jsonpath={}", "{range @}".repeat(1000)), "levels"),
            (&format!("jsonpath={{{}}}", "[?(".repeat(1000)), "levels"),
            (&multiplying, "1,000,000"),
            ("go-template={{.kind", "unclosed"),
            ("go-template={{.nope}}", "nope"),
            (r#"go-template={{$x := "a"}}{{range 40}}{{$x = print $x $x}}{{end}}"#, "more than 16 MiB"),
            (r#"go-template={{range 1000}}{{printf "%60000s" "a"}}{{end}}"#, "more than 16 MiB"),
        ] {
            let said = render(output, false).unwrap_err();
            assert!(said.contains(why), "{output}: {said}");
        }
    }
}
