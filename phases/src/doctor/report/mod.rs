//! One archive to attach to a bug report. Only what is listed here goes in, and all of it passes the [`Scrubber`].

mod logs;
mod runtime;
mod scrubber;
mod settings;

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::yaml;
use nodectl_host::durable::{self, PRIVATE};
use nodectl_host::{cgroups, machine, services};
use serde_json::{Value, json};

use self::scrubber::Scrubber;
use super::this_host;
use crate::bundle::archive;
use crate::request::Options;

const DIRECTORY: &str = "nodectl-report";

#[derive(Default)]
struct Report {
    documents: Vec<(String, Value)>,
    logs: Vec<(String, String)>,
    /// What could not be had, and why.
    missing: Vec<String>,
    scrubber: Scrubber,
}

/// So that a mistake shows before the node is examined.
pub fn check_destination(options: &Options, file: &Path) -> Result<()> {
    this_host(options)?;
    let fault = match file.symlink_metadata() {
        Ok(_) => Fault::new("there is something of that name already").help("name a new file for the report"),
        Err(_) if file == "-" => Fault::new("a report goes to a file").help("name one, such as report.tar.gz"),
        Err(_) if file.parent().is_some_and(|it| it != "" && !it.is_dir()) => Fault::new("there is no such directory"),
        Err(_) => return Ok(()),
    };
    Err(fault.at(file.display()).into())
}

/// `findings` is what `doctor` found. The host need not be a node, and nothing on it need work.
pub async fn write(options: &Options, findings: Value, file: &Path) -> Result<()> {
    let (environment, mut report) = (this_host(options)?, Report::default());
    report.add("findings.yaml", Ok(findings));
    report.add("host.yaml", Ok(host()));
    settings::of_node(&mut report, &environment.files);
    settings::of_cluster(&mut report, &environment).await;
    runtime::describe(&mut report, &environment).await;
    logs::of_services(&mut report).await;
    logs::of_components(&mut report, &environment.files);
    durable::write(file, report.pack()?, PRIVATE)
}

fn host() -> Value {
    let system = fs::read_to_string("/etc/os-release").unwrap_or_default();
    let system = system.lines().find_map(|line| line.strip_prefix("PRETTY_NAME="));
    json!({
        "time": Timestamp::now(),
        "nodectl": env!("CARGO_PKG_VERSION"),
        "operatingSystem": system.map(|name| name.trim_matches('"')),
        "kernel": machine::sysctl("kernel/osrelease").ok(),
        "architecture": std::env::consts::ARCH,
        "processors": std::thread::available_parallelism().ok(),
        "memoryMiB": machine::memory_bytes() >> 20,
        "swap": machine::has_swap(),
        "cgroupVersion": if cgroups::is_version_2() { 2 } else { 1 },
        "systemd": services::is_systemd(),
    })
}

impl Report {
    fn add(&mut self, name: &str, document: Result<Value>) {
        match document {
            Ok(mut document) => {
                self.scrubber.hide_fields(&mut document);
                self.documents.push((name.into(), document));
            }
            Err(error) => self.lacks(name, &error),
        }
    }

    fn lacks(&mut self, name: &str, error: &anyhow::Error) {
        self.missing.push(format!("{name}: {error:#}\n"));
    }

    /// Text is scrubbed last, when all the secrets that it could repeat are known.
    fn pack(self) -> Result<Vec<u8>> {
        let Self { documents, logs, missing, scrubber } = self;
        let mut packed = GzEncoder::new(Vec::new(), Compression::default());
        let mut add = |name: &str, text: String| {
            packed.write_all(&archive::member(&format!("{DIRECTORY}/{name}"), text.as_bytes())?)
        };
        for (name, mut document) in documents {
            scrubber.scrub_strings(&mut document);
            add(&name, yaml::to_string(&document)?)?;
        }
        for (name, text) in logs.into_iter().chain([("missing.txt".into(), missing.concat())]) {
            add(&name, scrubber.scrub(&text))?;
        }
        packed.write_all(&archive::END)?;
        Ok(packed.finish()?)
    }
}
