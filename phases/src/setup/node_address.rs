//! The address that a new node reports. Left to itself an agent takes the default route's, which other nodes may not
//! be able to reach.

use std::net::IpAddr;

use anyhow::Result;
use http::Uri;
use nodectl_cluster::paths;
use nodectl_cluster::record::{NodeAgent, Role};
use nodectl_host::addresses;
use tokio::net::lookup_host;
use tokio::time::timeout;

use super::Setup;
use super::agent::ExtraFlags;
use crate::local;
use crate::preflight::BRIEFLY;

const FLAG: &str = "node-ip";

/// Adds `--node-ip` where it makes a difference: a control plane's advertised address, or the one from which a worker
/// reaches `server`. A node that has run without the flag keeps its address, and a cloud's controller chooses its own.
pub async fn settle(setup: &mut Setup, server: Option<&str>) -> Result<()> {
    let (files, plan) = (&setup.environment.files, &setup.plan);
    let given = plan.registration.kubelet_extra_args.clone().with(&ExtraFlags::read(files)?.flags);
    let is_chosen = given.get(FLAG).is_some() || given.get("cloud-provider") == Some("external");
    let has_run = [paths::KUBELET_KUBECONFIG, paths::KUBELET_FLAGS].iter().all(|path| files.exists(path));
    let has_run_without = has_run && local::flags(files).is_ok_and(|written| written.get(FLAG).is_none());
    if is_chosen || has_run_without || !setup.environment.is_this_machine() {
        return Ok(());
    }
    let wanted = match server.filter(|_| setup.choices.role == Role::Worker) {
        Some(server) => source_towards(server, plan.cluster.networking.service_subnet.primary.addr()).await,
        None => plan.local_api().ok().map(|own| own.ip()),
    };
    let own = addresses::global_addresses().await?;
    let usual = plan.surroundings.addresses.first().or(own.first());
    // The stock kubelet would take an IPv6 virtual address for the node's, as the kernel lists the newest first.
    let may_be_misled =
        |address: &IpAddr| address.is_ipv6() && setup.is_control_plane() && setup.choices.agent == NodeAgent::Kubelet;
    if let Some(address) =
        wanted.filter(|address| own.contains(address) && (Some(address) != usual || may_be_misled(address)))
    {
        setup.plan.registration.kubelet_extra_args.push(FLAG, address);
    }
    Ok(())
}

async fn source_towards(server: &str, family: IpAddr) -> Option<IpAddr> {
    let url: Uri = server.parse().ok()?;
    let found = lookup_host((url.host()?.trim_matches(['[', ']']), url.port_u16().unwrap_or(443)));
    let mut found = timeout(BRIEFLY, found).await.ok()?.ok()?;
    addresses::source_towards(found.find(|address| address.is_ipv4() == family.is_ipv4())?)
}
