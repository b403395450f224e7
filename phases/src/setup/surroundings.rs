//! Fills in what a configuration leaves to the machine.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use k8s_openapi::api::core::v1::EnvVar;
use nodectl_cluster::config::{NodeRegistration, RuntimeSocket};
use nodectl_cluster::manifests::TRUST_DIRECTORIES;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::plan::HostFacts;
use nodectl_cluster::record::NodeRecord;
use nodectl_cluster::{paths, yaml};
use nodectl_host::runtime::Runtime;
use nodectl_host::{addresses, machine, pod_network};
use serde_json::Value;

use super::agent::ExtraFlags;
use crate::environment::Environment;
use crate::preflight::runtime;

pub async fn survey(environment: &Environment) -> Result<HostFacts> {
    let files = &environment.files;
    let text = |name: std::ffi::OsString| name.into_string().ok();
    let variables = env::vars_os().filter_map(|(name, value)| Some((text(name)?, text(value)?)));
    let mut proxies: Vec<_> =
        variables.filter(|(name, value)| name.to_lowercase().ends_with("_proxy") && !value.is_empty()).collect();
    proxies.sort();
    Ok(HostFacts {
        hostname: machine::hostname().ok(),
        addresses: addresses::default_addresses().await?,
        trust_directories: TRUST_DIRECTORIES.into_iter().filter(|directory| files.exists(directory)).collect(),
        proxy_environment: proxies
            .into_iter()
            .map(|(name, value)| EnvVar { name, value: Some(value), value_from: None })
            .collect(),
        bars_anonymous_probes: false,
        uses_resolved: files.exists("/run/systemd/resolve/resolv.conf"),
    })
}

/// The name that was asked for; or else the one that the node already has, or its host name.
pub fn node_name(
    environment: &Environment,
    registration: &NodeRegistration,
    record: Option<&NodeRecord>,
) -> Result<NodeName> {
    let known = registration.chosen_name()?.or_else(|| record.map(|record| record.name.clone()));
    let known = known.or(ExtraFlags::read(&environment.files)?.node_name()?);
    Ok(known.map_or_else(machine::hostname, Ok)?)
}

/// The one that was given, or else the one that answers.
pub fn runtime_socket(environment: &Environment, given: Option<RuntimeSocket>) -> Result<RuntimeSocket> {
    match given.or_else(|| extra_socket(environment)) {
        Some(socket) => Ok(socket),
        None if environment.is_this_machine() => {
            Ok(runtime::detect().or_else(|fault| socket_in_use(environment).ok_or(fault))?)
        }
        None => Ok(RuntimeSocket::default()),
    }
}

/// The same on a host that may be a node already, whose agent's runtime comes before any other that answers.
pub fn node_socket(environment: &Environment, given: Option<RuntimeSocket>) -> Result<RuntimeSocket> {
    runtime_socket(environment, given.or_else(|| extra_socket(environment)).or_else(|| socket_in_use(environment)))
}

pub fn extra_socket(environment: &Environment) -> Option<RuntimeSocket> {
    ExtraFlags::read(&environment.files).ok()?.runtime_socket()
}

/// The runtime that the node's agent was told to use.
fn socket_in_use(environment: &Environment) -> Option<RuntimeSocket> {
    let bytes = environment.files.read(paths::KUBELET_CONFIG).ok()??;
    yaml::from_bytes::<Value>(&bytes).ok()?["containerRuntimeEndpoint"].as_str()?.parse().ok()
}

/// Where the runtime looks for CNI configurations.
pub async fn cni_config_dir(environment: &Environment, socket: &RuntimeSocket) -> PathBuf {
    cni_directories(environment, socket).await.0
}

/// The same, and where it looks for plugins.
pub(crate) async fn cni_directories(environment: &Environment, socket: &RuntimeSocket) -> (PathBuf, Vec<PathBuf>) {
    let ask = async {
        let runtime = Runtime::connect(&socket.to_string()).ok().filter(|_| environment.is_this_machine())?;
        runtime.with_timeout(std::time::Duration::from_secs(5)).settings().await.ok()
    };
    let told = ask.await.unwrap_or_default();
    (
        told.cni_config_dir.unwrap_or_else(|| environment.files.resolve(paths::CNI_CONFIG_DIR)),
        told.cni_bin_dirs.unwrap_or_else(|| vec![environment.files.resolve(paths::CNI_BIN_DIR)]),
    )
}

/// A CNI configuration on this host that is not the built-in network's.
pub async fn other_pod_network(environment: &Environment, socket: &RuntimeSocket) -> Option<PathBuf> {
    // The directory is root's alone on some hosts, and a file phase may run as anyone.
    pod_network::foreign_configurations(&cni_config_dir(environment, socket).await).ok()?.into_iter().next()
}
