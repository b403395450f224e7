//! Asking this node's own components how they are.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use reqwest::StatusCode;
use reqwest::header::DATE;
use serde_json::Value;

use crate::runtime::cri::{Container, ContainerState, ContainerStatus};
use crate::runtime::{Error, Runtime, labels};

const LOG_TAIL_BYTES: u64 = 64 << 10;

pub struct Prober(reqwest::Client);

impl Prober {
    pub fn new() -> Result<Self> {
        // Components sign their own certificates, and a probe carries no secret.
        let client = reqwest::Client::builder().no_proxy().tls_danger_accept_invalid_certs(true);
        Ok(Self(client.timeout(Duration::from_secs(5)).build().context("cannot make an HTTP client")?))
    }

    /// What the API server behind `url` says its version is, if it tells anyone who asks.
    pub async fn version(&self, url: &str) -> Option<String> {
        let response = self.0.get(reqwest::Url::parse(url).ok()?.join("/version").ok()?).send().await.ok()?;
        let info: Value = serde_json::from_slice(&response.bytes().await.ok()?).ok()?;
        info["gitVersion"].as_str().map(String::from)
    }

    /// How far this machine's clock is ahead of the one at `url`.
    pub async fn clock_lead(&self, url: &str) -> Option<SignedDuration> {
        let response = self.0.get(url).send().await.ok()?;
        let theirs = DateTimeParser::new().parse_timestamp(response.headers().get(DATE)?.as_bytes()).ok()?;
        Some(Timestamp::now().duration_since(theirs))
    }

    /// The status of the answer, if there is any.
    pub async fn status(&self, url: &str) -> Option<StatusCode> {
        let response = self.0.get(url).send().await.ok()?;
        let status = response.status();
        // Only a connection whose answer has been read is used again.
        response.bytes().await.ok().map(|_| status)
    }

    /// Why `url` does not say that all is well, if it does not.
    pub async fn problem(&self, url: &str) -> Option<String> {
        let response = match self.0.get(url).send().await {
            Ok(response) => response,
            Err(error) => return Some(anyhow::Error::new(error).root_cause().to_string()),
        };
        // An API server that admits nobody anonymous says no more than this.
        let status = response.status();
        if status.is_success() || status == StatusCode::UNAUTHORIZED {
            return None;
        }
        let body = response.text().await.unwrap_or_default();
        Some(body.lines().find(|line| line.starts_with("[-]")).map_or_else(|| status.to_string(), String::from))
    }
}

/// How a container ended.
pub struct Exit {
    pub code: i32,
    pub tries: u32,
    pub at: Timestamp,
    /// None if the runtime could not start its program.
    pub ran: Option<SignedDuration>,
    pub last_words: Vec<String>,
}

/// The containers of this name in a static pod in `kube-system`, the oldest first.
pub async fn containers_of(runtime: &Runtime, pod: &str, container: &str) -> Result<Vec<Container>, Error> {
    let wanted = [(labels::POD_NAMESPACE, "kube-system"), (labels::POD_NAME, pod), (labels::CONTAINER_NAME, container)];
    let mut containers = runtime.containers(&wanted).await?;
    containers.sort_by_key(|container| container.created_at);
    Ok(containers)
}

/// How the newest container of a static pod in `kube-system` ended, unless it still runs.
pub async fn last_exit(runtime: &Runtime, pod: &str, container: &str) -> Option<Exit> {
    exit_of(runtime, containers_of(runtime, pod, container).await.ok()?.last()?).await
}

pub async fn exit_of(runtime: &Runtime, container: &Container) -> Option<Exit> {
    if container.state() != ContainerState::ContainerExited {
        return None;
    }
    let status = runtime.container_status(&container.id).await.ok()?;
    Some(Exit {
        code: status.exit_code,
        tries: container.metadata.as_ref().map_or(0, |metadata| metadata.attempt) + 1,
        at: Timestamp::from_nanosecond(status.finished_at.into()).ok()?,
        ran: (status.reason != "StartError")
            .then(|| SignedDuration::from_nanos(status.finished_at.saturating_sub(status.started_at))),
        last_words: last_words(&status),
    })
}

/// The end of a container's log, or else what the runtime says of it.
pub fn last_words(status: &ContainerStatus) -> Vec<String> {
    let logged = telling_lines(&end_of_file(&status.log_path).unwrap_or_default());
    if logged.is_empty() { status.message.lines().map(String::from).collect() } else { logged }
}

fn end_of_file(path: &str) -> std::io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LOG_TAIL_BYTES)))?;
    let mut end = Vec::new();
    file.take(LOG_TAIL_BYTES).read_to_end(&mut end)?;
    Ok(String::from_utf8_lossy(&end).into_owned())
}

/// The last lines of a CRI log; or the one complaint, which a page of usage or other noise may surround.
fn telling_lines(log: &str) -> Vec<String> {
    let lines: Vec<&str> =
        log.lines().filter_map(|line| line.splitn(4, ' ').nth(3)).filter(|text| !text.is_empty()).collect();
    let is_complaint = |line: &&str| {
        ["Error: ", "flag provided but", "invalid value"].iter().any(|start| line.starts_with(start))
            || line.contains(r#"] "command failed" "#)
    };
    let telling = match lines.iter().rposition(is_complaint) {
        Some(index) => &lines[index..=index],
        None => &lines[lines.len().saturating_sub(5)..],
    };
    telling.iter().map(|line| line.chars().take(400).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_about_a_flag_is_not_lost_in_the_usage() {
        let log = |lines: &[&str]| {
            lines.iter().map(|line| format!("2030-01-01T00:00:00Z stderr F {line}\n")).collect::<String>()
        };
        assert_eq!(telling_lines(&log(&["1", "2", "3", "4", "5", "6", ""])), ["2", "3", "4", "5", "6"]);
        let complaint = "flag provided but not defined: -x";
        assert_eq!(telling_lines(&log(&[complaint, "Usage:", "1", "2", "3", "4", "5"])), [complaint]);
    }
}
