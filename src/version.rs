//! `nodectl version`

use anyhow::Result;
use clap::Args;
use nodectl_cluster::releases;
use serde_json::json;

use crate::shell::output::{Format, Formats};

/// Print nodectl's version, and the versions of Kubernetes that it supports
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl version -o short")]
pub struct Version {
    /// How to print it
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    #[arg(value_parser = Formats(&[Format::Text, Format::Json, Format::Yaml, Format::Short]))]
    output: Format,
}

impl Version {
    pub fn run(self) -> Result<()> {
        let version = concat!("v", env!("CARGO_PKG_VERSION"));
        let [oldest, newest] =
            [releases::oldest(), releases::newest()].map(|minor| format!("1.{}", minor.fallback.minor()));
        let architecture = match std::env::consts::ARCH {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            other => other,
        };
        let document = json!({
            "clientVersion": {
                "major": env!("CARGO_PKG_VERSION_MAJOR"),
                "minor": env!("CARGO_PKG_VERSION_MINOR"),
                "gitVersion": version,
                "compiler": "rustc",
                "platform": format!("linux/{architecture}"),
            },
            "kubernetes": {"oldest": oldest, "newest": newest},
        });
        self.output.print(&[document], || match self.output {
            Format::Short => version.into(),
            _ => format!("nodectl {version}, for Kubernetes {oldest} to {newest}"),
        })
    }
}
