//! The flags of `config apply` that set the keys of `nodectl-config`.

use std::collections::BTreeMap;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::settings::{APPROVES_SERVING, SnapshotSchedule};
use nodectl_cluster::stored::POD_NETWORK;
use nodectl_cluster::virtual_address::VirtualAddress;

use super::NO_AGENT;
use crate::local::Local;
use crate::request::Options;
use crate::runner::Step;

type Keys = BTreeMap<String, String>;

pub fn is_any_given(options: &Options) -> bool {
    options.snapshot_interval.is_some()
        || options.snapshots_kept.is_some()
        || options.approves_serving.is_some()
        || options.enforces_policies.is_some()
        || options.pod_network_paths.is_some()
        || options.virtual_address.is_some()
}

pub fn with_flags(mut keys: Keys, options: &Options) -> Result<Keys> {
    keys.extend(options.snapshot_interval.map(|it| (SnapshotSchedule::INTERVAL.into(), it.to_string())));
    keys.extend(options.snapshots_kept.map(|it| (SnapshotSchedule::KEPT.into(), it.to_string())));
    keys.extend(options.approves_serving.map(|it| (APPROVES_SERVING.into(), it.to_string())));
    match options.virtual_address {
        Some(Some(address)) => drop(keys.insert(VirtualAddress::KEY.into(), address.to_string())),
        Some(None) => drop(keys.remove(VirtualAddress::KEY)),
        None => {}
    }
    let network = keys.get(POD_NETWORK.key).and_then(|choice| choice.trim().parse().ok());
    keys.extend(options.network_tuning(network.unwrap_or_default())?);
    Ok(keys)
}

/// Those that are stored, but do nothing on this node.
pub fn warn_of_idle_flags(keys: &Keys, options: &Options, local: &Local, step: &Step) -> Result<()> {
    if local.record.is_none() && options.approves_serving == Some(true) {
        step.warn(Fault::new(format!("{} will approve no certificates", local.name)).help(NO_AGENT));
    }
    if local.is_control_plane() && SnapshotSchedule::of(keys)?.is_none() && options.snapshots_kept.is_some() {
        step.warn(Fault::new("the cluster takes no snapshots").help("--snapshot-interval turns them on"));
    }
    if local.record.is_none() && options.snapshot_interval.is_some() && SnapshotSchedule::of(keys)?.is_some() {
        step.warn(Fault::new(format!("{} will take no snapshots", local.name)).help(NO_AGENT));
    }
    Ok(())
}
