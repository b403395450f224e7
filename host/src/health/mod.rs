//! Asking this node's own components how they are.

mod exits;

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use nodectl_cluster::paths::KUBERNETES_DIR;
use nodectl_cluster::pki::{Certificate, Identity};
use reqwest::header::DATE;
use reqwest::tls::TlsInfo;
use reqwest::{Client, ClientBuilder, Response, StatusCode};
use serde_json::Value;

pub use self::exits::{Exit, containers_of, exit_of, last_words};
use crate::api::short_body;
use crate::files::Files;
use crate::pki::read_kubeconfig;

pub struct Prober(Client);

impl Prober {
    pub fn new() -> Result<Self> {
        Ok(Self(client().build().context("cannot make an HTTP client")?))
    }

    /// What the API server behind `url` says its version is.
    pub async fn version(&self, url: &str) -> Option<String> {
        let response = self.ask(reqwest::Url::parse(url).ok()?.join("/version").ok()?.as_str()).await.ok()?;
        let info: Value = serde_json::from_slice(&short_body(response).await.ok()?).ok()?;
        info["gitVersion"].as_str().map(String::from)
    }

    /// How far this machine's clock is ahead of the one at `url`.
    pub async fn clock_lead(&self, url: &str) -> Option<SignedDuration> {
        let response = self.0.get(url).send().await.ok()?;
        let theirs = DateTimeParser::new().parse_timestamp(response.headers().get(DATE)?.as_bytes()).ok()?;
        Some(Timestamp::now().duration_since(theirs))
    }

    /// The certificate that the server at `url` shows to a new connection. Nothing proves that it has the key.
    pub async fn certificate(url: &str) -> Result<Certificate> {
        let response = client().tls_info(true).build()?.head(url).send().await?;
        let shown = response.extensions().get::<TlsInfo>().and_then(TlsInfo::peer_certificate);
        Ok(Certificate::from_der(shown.context("it shows no certificate")?)?)
    }

    /// The status of the answer, if there is any.
    pub async fn status(&self, url: &str) -> Option<StatusCode> {
        let response = self.0.get(url).send().await.ok()?;
        let status = response.status();
        // Only a connection whose answer has been read is used again.
        short_body(response).await.ok().map(|_| status)
    }

    /// Why `url` does not say that all is well, if it does not.
    pub async fn problem(&self, url: &str) -> Option<String> {
        let response = match self.ask(url).await {
            Ok(response) => response,
            Err(error) => return Some(anyhow::Error::new(error).root_cause().to_string()),
        };
        // An API server that does not know who asks says no more than this.
        let status = response.status();
        if status.is_success() || status == StatusCode::UNAUTHORIZED {
            return None;
        }
        let body = String::from_utf8_lossy(&short_body(response).await.unwrap_or_default()).into_owned();
        Some(body.lines().find(|line| line.starts_with("[-]")).map_or_else(|| status.to_string(), String::from))
    }

    /// An API server that admits nobody anonymous is asked again, with the certificate of this node's scheduler.
    async fn ask(&self, url: &str) -> reqwest::Result<Response> {
        let response = self.0.get(url).send().await?;
        match (response.status() == StatusCode::UNAUTHORIZED).then(as_scheduler).flatten() {
            Some(client) => client.get(url).send().await,
            None => Ok(response),
        }
    }
}

/// Components sign their own certificates, and a probe carries no secret.
fn client() -> ClientBuilder {
    Client::builder().no_proxy().tls_danger_accept_invalid_certs(true).timeout(Duration::from_secs(5))
}

fn as_scheduler() -> Option<Client> {
    let path = format!("{KUBERNETES_DIR}/{}", Identity::Scheduler.file_name());
    let user = read_kubeconfig(&Files::default(), path).ok()??.user()?.clone();
    let pem = [user.client_certificate_data?.0, user.client_key_data?.0].join(&b'\n');
    client().identity(reqwest::Identity::from_pem(&pem).ok()?).build().ok()
}
