//! What a node's agent runs with, by its files: `config.yaml`, the drop-ins, and the flags.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::Result;
use nodectl_cluster::kubelet::{self, Flags, flags_file};
use nodectl_cluster::{paths, yaml};
use nodectl_host::files::Files;
use nodectl_host::kubelet_files;
use serde_json::Value;

use super::{DEFAULT_PORT, ExtraFlags};

/// Those that can be read.
pub fn written_flags(files: &Files) -> Result<Flags> {
    let bytes = files.read(paths::KUBELET_FLAGS)?.unwrap_or_default();
    let own = yaml::decode(&bytes).and_then(|text| flags_file::parse(&text)).unwrap_or_default();
    Ok(Flags::parse(&[own, ExtraFlags::read(files).unwrap_or_default().flags.pairs()].concat()).0)
}

pub fn health_url(files: &Files) -> Result<Option<String>> {
    Ok(health_address(&written(files)?).map(|address| format!("http://{address}/healthz")))
}

/// The port of the node's API.
pub fn written_port(files: &Files) -> Result<u16> {
    Ok(port_in(&written(files)?, "port").unwrap_or(DEFAULT_PORT))
}

/// The server that pods ask first, and the cluster's domain.
pub(crate) fn written_dns(files: &Files) -> Result<Option<(IpAddr, String)>> {
    let written = written(files)?;
    let server = written["clusterDNS"][0].as_str().and_then(|server| server.parse().ok());
    Ok(server.zip(written["clusterDomain"].as_str().map(String::from)))
}

/// The default, if the files cannot be read.
pub(crate) fn pod_logs_dir(files: &Files) -> PathBuf {
    written(files).unwrap_or_default()["podLogsDir"].as_str().unwrap_or(paths::POD_LOGS_DIR).into()
}

pub(super) fn with_drop_ins(files: &Files, configuration: Value, flags: &Flags) -> Result<Value> {
    Ok(kubelet::with_drop_ins(configuration, &kubelet_files::drop_ins(files, flags)?)?)
}

/// Where the agent that has this configuration says how it is, if anywhere.
pub(super) fn health_address(configuration: &Value) -> Option<SocketAddr> {
    let address = configuration["healthzBindAddress"].as_str().and_then(|address| address.parse::<IpAddr>().ok());
    let port = if configuration["healthzPort"].is_u64() { port_in(configuration, "healthzPort")? } else { 10248 };
    Some(SocketAddr::new(address.unwrap_or(Ipv4Addr::LOCALHOST.into()), port))
}

pub(super) fn port_in(configuration: &Value, field: &str) -> Option<u16> {
    configuration[field].as_u64().and_then(|port| port.try_into().ok()).filter(|&port| port != 0)
}

/// A file that is broken counts as empty, since those who ask are looking for what is wrong.
fn written(files: &Files) -> Result<Value> {
    let own: Value = yaml::from_bytes(&files.read(paths::KUBELET_CONFIG)?.unwrap_or_default()).unwrap_or_default();
    let flags = written_flags(files)?;
    Ok(flags.overlay(&with_drop_ins(files, own.clone(), &flags).unwrap_or(own)))
}
