//! `nodectl doctor`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use console::style;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::redaction::without_passwords;
use nodectl_phases::doctor::{self, Finding, Seen, report};
use nodectl_phases::request::Options;
use serde_json::{Value, json};

use crate::shell::output::Format;
use crate::shell::{Session, terminal};

/// Examine this node, and say how to mend each fault; it changes nothing
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Doctor {
    /// How to print the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = Format::DOCUMENTS)]
    output: Format,
    /// Also send packets as a pod would: to every other node, to a Service and to DNS
    #[arg(long)]
    network: bool,
    /// Also write an archive for a bug report: findings, versions, settings, logs and pods, with secrets hidden
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

const EXAMPLE: &str = "\
Example:
  nodectl doctor -o json | jq '.checks[] | select(.status == \"fault\")'
  nodectl doctor --report report.tar.gz";

impl Doctor {
    pub async fn run(self, session: &Session) -> Result<()> {
        let options = session.options();
        self.report.iter().try_for_each(|file| report::check_destination(&options, file))?;
        let findings = self.examine(&options).await;
        if let Ok(findings) = &findings {
            let text = || without_passwords(&findings.iter().map(lines).collect::<String>());
            self.output.print(&[document(findings)], text)?;
        }
        if let Some(file) = &self.report {
            // A host on which `init` failed early is no node, and is worth a report all the same.
            let found = findings.as_deref().map_or_else(|error| json!({"error": format!("{error:#}")}), document);
            report::write(&options, found, file).await?;
            let advice = "Secrets are hidden, but names and addresses are not: read it before you send it.";
            terminal::print_aside(format!("\nThe report is in {}. {advice}", file.display()));
        }
        let ill: Vec<_> = findings?.iter().filter(|it| !it.faults.is_empty()).map(|it| it.subject).collect();
        ensure!(ill.is_empty(), "this node has faults: {}", ill.join(", "));
        Ok(())
    }

    async fn examine(&self, options: &Options) -> Result<Vec<Finding>> {
        let mut findings = doctor::examine(options).await?;
        if self.network {
            findings.extend(doctor::send_packets(options).await?);
        }
        Ok(findings)
    }
}

fn document(findings: &[Finding]) -> Value {
    let is_healthy = findings.iter().all(|finding| finding.faults.is_empty());
    json!({"healthy": is_healthy, "checks": findings.iter().map(entry).collect::<Value>()})
}

/// The status, and what there is to say if that is not a fault.
fn verdict(finding: &Finding) -> (&'static str, Option<&str>) {
    match &finding.seen {
        None => ("fault", None),
        Some(Seen::Not(why)) => ("skipped", Some(why)),
        Some(Seen::Well(what)) => (if finding.warnings.is_empty() { "ok" } else { "warning" }, Some(what)),
    }
}

fn lines(finding: &Finding) -> String {
    let (status, summary) = verdict(finding);
    let told = finding.faults.iter().chain(&finding.warnings).map(Fault::to_string);
    let text = summary.map(String::from).into_iter().chain(told).collect::<Vec<_>>().join("\n");
    let mark = style(format!("{status:<9}"));
    let mark = match status {
        "ok" => mark.green(),
        "fault" => mark.red().bold(),
        "warning" => mark.yellow(),
        _ => mark.dim(),
    };
    format!("{mark}{:<13}{}\n", finding.subject, text.replace('\n', &format!("\n{:22}", "")))
}

fn entry(finding: &Finding) -> Value {
    let list = |faults: &[Fault]| {
        let entry = |Fault { message, place, evidence, help }: &Fault| {
            let evidence: Vec<_> = evidence.iter().map(|line| without_passwords(line)).collect();
            json!({"message": without_passwords(message), "file": place, "evidence": evidence, "fix": help})
        };
        faults.iter().map(entry).collect::<Value>()
    };
    let (status, summary) = verdict(finding);
    json!({
        "name": finding.subject,
        "status": status,
        "summary": summary,
        "faults": list(&finding.faults),
        "warnings": list(&finding.warnings),
    })
}
