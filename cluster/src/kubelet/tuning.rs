//! Small groups of settings: rate limits, the agent's log, what it asks of its host, and static pods from a server.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Finding;
use super::settings::Source;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    pub per_second: u32,
    pub burst: u32,
}

/// There is a limit only where one is set. The kubelet's defaults would slow a burst of pods.
#[derive(Debug, Clone, Copy)]
pub struct Rates {
    pub requests: Option<Rate>,
    pub events: Option<Rate>,
    pub pulls: Option<Rate>,
}

impl Rates {
    pub(super) fn parse(source: &Source) -> Result<Self, Finding> {
        let rate = |field, burst_field, usual_burst| {
            let burst = source.get(burst_field)?.unwrap_or(usual_burst);
            Ok::<_, Finding>(source.get(field)?.map(|per_second| Rate { per_second, burst }))
        };
        Ok(Self {
            requests: rate("kubeAPIQPS", "kubeAPIBurst", 100)?,
            events: rate("eventRecordQPS", "eventBurst", 100)?,
            pulls: rate("registryPullQPS", "registryBurst", 10)?,
        })
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Logging {
    pub format: LogFormat,
    pub verbosity: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

impl Logging {
    pub(super) fn parse(source: &Source) -> Result<Self, Finding> {
        Ok(Self {
            format: source.get("logging.format")?.unwrap_or(LogFormat::Text),
            verbosity: source.get("logging.verbosity")?.unwrap_or(0),
        })
    }
}

/// The agent works with swap and on cgroup v1, so it refuses either only when told to.
#[derive(Debug, Clone, Copy)]
pub struct HostDemands {
    pub refuses_swap: bool,
    pub refuses_cgroup_v1: bool,
    pub protects_kernel_defaults: bool,
}

impl HostDemands {
    pub(super) fn parse(source: &Source) -> Result<Self, Finding> {
        Ok(Self {
            refuses_swap: source.get("failSwapOn")?.unwrap_or(false),
            refuses_cgroup_v1: source.get("failCgroupV1")?.unwrap_or(false),
            protects_kernel_defaults: source.get("protectKernelDefaults")?.unwrap_or(false),
        })
    }
}

#[derive(Clone)]
pub struct ManifestUrl {
    pub url: String,
    pub headers: BTreeMap<String, Vec<String>>,
    pub interval: Duration,
}

// The URL and the headers may hold secrets.
debug_as_secret!(ManifestUrl);

impl ManifestUrl {
    pub(super) fn parse(source: &Source) -> Result<Option<Self>, Finding> {
        let Some(url) = source.get::<String>("staticPodURL")? else { return Ok(None) };
        if !url.starts_with("http://") && !url.starts_with("https://") {
            return Err(Finding::error("staticPodURL", "must begin with http:// or https://"));
        }
        // A parser's message would quote the header, which may be a secret.
        let invalid = |_| Finding::error("staticPodURLHeader", "must give each name a list of values");
        let headers = source.get("staticPodURLHeader").map_err(invalid)?.unwrap_or_default();
        Ok(Some(Self { url, headers, interval: source.duration("httpCheckFrequency", 20)? }))
    }
}
