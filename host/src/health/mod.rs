//! Asking this node's own components how they are.

mod exits;

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use reqwest::StatusCode;
use reqwest::header::DATE;
use serde_json::Value;

pub use self::exits::{Exit, containers_of, exit_of, last_words};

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
