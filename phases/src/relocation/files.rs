//! What a move does to the node's own files.

use anyhow::Result;
use nodectl_cluster::config::{Argument, Arguments};
use nodectl_cluster::kubelet::flags_file;
use nodectl_cluster::names::Host;
use nodectl_cluster::paths::{KUBELET_CONFIG, KUBELET_FLAGS};
use nodectl_cluster::pki::{Leaf, Profile};
use nodectl_cluster::relocation::Relocation;
use nodectl_cluster::yaml;
use nodectl_host::durable::{PRIVATE, PUBLIC};
use nodectl_host::endpoint::Redirect;
use nodectl_host::files::Files;

use super::address::{NODE_IP, flagged};
use crate::converge::agent::{self, AgentFile};
use crate::converge::certificates::Reissue;
use crate::converge::{Replacement, Work};
use crate::local;
use crate::setup::Setup;

/// While the host `has_old` address, others still come to that, and the certificates keep it.
pub fn work(setup: &Setup, relocation: &Relocation, has_old: bool) -> Result<Work> {
    let files = &setup.environment.files;
    let mut replacements = Vec::new();
    for component in setup.components() {
        let Some(bytes) = files.read(component.manifest_path())? else { continue };
        let text = relocation.in_manifest(&yaml::decode(&bytes)?);
        replacements.extend(Replacement::of(component, local::manifest(files, component)?, text)?);
    }
    let configuration = relocation.in_text(&yaml::decode(&files.require(KUBELET_CONFIG)?)?);
    let mut agent = vec![flags(files, relocation)?, AgentFile::new(KUBELET_CONFIG, configuration, PRIVATE)];
    let changes = agent.iter().map(|file| file.changes(files)).collect::<Result<Vec<_>>>()?;
    agent.retain(|_| agent::is_unproven(files) || changes.iter().any(|changes| !changes.is_empty()));
    // A worker's server is another host, which may have been given the old address since.
    Ok(Work {
        certificates: certificates(setup, relocation, |_| has_old)?,
        kubeconfigs: Redirect::of_each(files, |_, server| {
            setup.is_control_plane().then(|| relocation.in_text(server))
        })?,
        replacements,
        agent,
        is_for_good: false,
    })
}

/// What an external CA has signed keeps every name.
pub fn certificates(setup: &Setup, relocation: &Relocation, keeps_old: impl Fn(Leaf) -> bool) -> Result<Vec<Reissue>> {
    let rename = |leaf: Leaf, profile: &mut Profile| {
        if !keeps_old(leaf) && !setup.pki().is_external(leaf.ca()) {
            profile.hosts.retain(|host| !matches!(host, Host::Address(address) if relocation.from.contains(address)));
        }
        profile.hosts.insert(relocation.to.into());
        Ok(())
    };
    let is_advertised = setup.plan.local_api().is_ok_and(|own| relocation.of(own.ip()) == relocation.to);
    if setup.is_control_plane() && is_advertised { Reissue::of_each(setup, rename) } else { Ok(Vec::new()) }
}

/// `--node-ip` is always set: left to itself, an agent may go by a host name that leads to the old address.
fn flags(files: &Files, relocation: &Relocation) -> Result<AgentFile> {
    let moved = |Argument { name, value }| Argument { name, value: relocation.in_text(&value) };
    let mut flags = Arguments(local::flags(files)?.0.into_iter().map(moved).collect());
    let mut addresses = flagged(&flags);
    // A control plane may report another address than it advertises.
    if addresses.iter().all(|address| address.is_ipv4() != relocation.to.is_ipv4()) {
        addresses.push(relocation.to);
        let listed = addresses.iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
        flags = flags.with(&[(NODE_IP, listed)].into());
    }
    Ok(AgentFile::new(KUBELET_FLAGS, flags_file::render(&flags.pairs())?, PUBLIC))
}

pub fn flags_as_they_are(files: &Files) -> Result<AgentFile> {
    Ok(AgentFile::new(KUBELET_FLAGS, yaml::decode(&files.require(KUBELET_FLAGS)?)?.into(), PUBLIC))
}

pub fn describe(setup: &Setup, work: &Work) -> Result<String> {
    let mut lines = work.describe(setup)?;
    lines.extend(
        Some(work.restarts()).filter(|all| !all.is_empty()).map(|all| format!("These restart: {}.", all.join(", "))),
    );
    Ok(lines.join("\n"))
}
