//! Checks of an etcd that runs apart from the cluster.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::future::join_all;
use nodectl_cluster::config::ExternalEtcd;
use nodectl_cluster::fault::Fault;
use nodectl_host::api::short_body;
use nodectl_host::files::Files;
use reqwest::{Certificate, Client, Identity};
use serde_json::Value;

use super::Checks;

/// The first that serves the watches by which the API server answers consistent reads from its cache.
const OLDEST: [u64; 3] = [3, 5, 13];

pub async fn check(checks: &mut Checks<'_>, files: &Files, etcd: &ExternalEtcd) {
    if let Err(error) = client(files, etcd) {
        return checks.fail("ExternalEtcdClientCertificates", Fault::new(format!("{error:#}")));
    }
    for (url, version) in versions(files, etcd).await {
        if let Err(error) = version.and_then(|version| ensure_recent(&version)) {
            checks.fail("ExternalEtcdVersion", Fault::new(format!("etcd at {url}: {}", error.root_cause())));
        }
    }
}

/// What each endpoint says of itself.
pub async fn versions(files: &Files, etcd: &ExternalEtcd) -> Vec<(String, Result<String>)> {
    let urls = if etcd.http_endpoints.is_empty() { &etcd.endpoints } else { &etcd.http_endpoints };
    let ask = async |url: &str| version(&client(files, etcd)?, url).await;
    join_all(urls.iter().map(async |url| (url.clone(), ask(url).await))).await
}

fn client(files: &Files, etcd: &ExternalEtcd) -> Result<Client> {
    let mut builder = Client::builder().no_proxy().timeout(Duration::from_secs(5));
    if !etcd.ca_file.is_empty() {
        builder = builder.tls_certs_only(Certificate::from_pem_bundle(&files.require(&etcd.ca_file)?)?);
    }
    if !etcd.cert_file.is_empty() {
        let pair = [files.require(&etcd.cert_file)?, files.require(&etcd.key_file)?].join(&b'\n');
        builder =
            builder.identity(Identity::from_pem(&pair).with_context(|| format!("cannot use {}", etcd.cert_file))?);
    }
    Ok(builder.build()?)
}

async fn version(client: &Client, url: &str) -> Result<String> {
    let answer = client.get(format!("{}/version", url.trim_end_matches('/'))).send().await?.error_for_status()?;
    let answer: Value = serde_json::from_slice(&short_body(answer).await?)?;
    Ok(answer["etcdserver"].as_str().context("it does not tell its version")?.into())
}

fn ensure_recent(version: &str) -> Result<()> {
    let numbers: Vec<u64> = version.split(['.', '-']).map_while(|number| number.parse().ok()).collect();
    ensure!(numbers[..] >= OLDEST[..], "{version} is too old: 3.5.13 or later is needed");
    Ok(())
}
