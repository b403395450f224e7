//! Which address a node has, whether its host still has that, and whether it may have another.

use std::net::IpAddr;

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;
use kube::ResourceExt;
use nodectl_cluster::config::Arguments;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_host::addresses;
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::clients::api::Api;
use crate::environment::Environment;
use crate::local::{self, Local};
use crate::preflight::{BRIEFLY, Checks};
use crate::runner::Step;
use crate::setup::agent::ExtraFlags;

pub const NODE_IP: &str = "node-ip";
/// The cluster is often down when a node must move.
const GLANCE: Duration = Duration::seconds(2);
const WORKERS_TIMEOUT: Duration = Duration::seconds(15);

/// A control plane's are where it is advertised, and then its flag's. A worker's are its flag's and its Node's.
pub async fn present(local: &Local, environment: &Environment, step: &Step) -> Result<Vec<IpAddr>> {
    if let Some(own) = local.address() {
        return Ok([own.ip()].into_iter().chain(flagged(&local.flags)).collect());
    }
    let node = local.api(environment, WORKERS_TIMEOUT).await?.get::<Node>(step, None, local.name.as_str()).await;
    let help = "a worker moves with the cluster's help; if that has moved too, pass --control-plane-endpoint";
    let node =
        node.map_err(|error| Fault::new(Fault::from_text(&error.root_cause().to_string()).message).help(help))?;
    Ok(flagged(&local.flags).into_iter().chain(node.iter().flat_map(internal_addresses)).collect())
}

/// A control plane may report another address than it advertises. Then the one that the host has lost is meant.
pub fn to_leave(mut present: Vec<IpAddr>, new: IpAddr, own: &[IpAddr], is_control_plane: bool) -> Vec<IpAddr> {
    present.retain(|old| old.is_ipv4() == new.is_ipv4());
    if is_control_plane {
        let lost = present.iter().find(|old| !own.contains(old));
        return Vec::from_iter(lost.or(present.first().filter(|_| !present.contains(&new))).copied());
    }
    present
}

pub fn flagged(flags: &Arguments) -> Vec<IpAddr> {
    let listed = flags.get(NODE_IP).unwrap_or_default().split(',').filter_map(|address| address.trim().parse().ok());
    listed.filter(|address: &IpAddr| !address.is_unspecified()).collect()
}

fn internal_addresses(node: &Node) -> Vec<IpAddr> {
    let all = node.status.iter().flat_map(|status| status.addresses.iter().flatten());
    all.filter(|it| it.type_ == "InternalIP").filter_map(|it| it.address.parse().ok()).collect()
}

pub async fn refuse_unfit(address: IpAddr, present: &[IpAddr], environment: &Environment) -> Result<()> {
    let (own, extra) = (addresses::global_addresses().await?, ExtraFlags::read(&environment.files)?);
    let fault = if !own.contains(&address) {
        let listed = own.iter().map(IpAddr::to_string).collect::<Vec<_>>().join(", ");
        let fault = Fault::new(format!("{address} is not an address at which other hosts could reach this one"));
        fault.help(format!("give it to an interface first; this host has: {listed}"))
    } else if let Some(old) = present.first().filter(|_| present.iter().all(|old| old.is_ipv4() != address.is_ipv4())) {
        Fault::new(format!("this node is at {old}, and cannot move to another IP family"))
    } else if extra.flags.get(NODE_IP).is_some() && !flagged(&extra.flags).contains(&address) {
        let fault = Fault::new(format!("--{NODE_IP} here would win over the new address")).at(extra.path);
        fault.help(format!("make it {address}, or take it out"))
    } else {
        return Ok(());
    };
    Err(fault.into())
}

/// As far as the cluster can be asked.
pub async fn refuse_taken(checks: &mut Checks<'_>, local: &Local, api: &Api, address: IpAddr) {
    let mut holder = None;
    let look = |node: Node| {
        if node.name_any() != local.name.as_str() && internal_addresses(&node).contains(&address) {
            holder = Some(node.name_any());
        }
    };
    if api.retrying_for(GLANCE).each::<Node, _>(&Step::new(drop), look).await.is_ok()
        && let Some(holder) = holder
    {
        let fault = Fault::new(format!("{address} is the address of the Node {holder}"));
        checks.fail(
            "AddressTaken",
            fault.help(format!("move that first, or run `kubectl delete node {holder}` if it is gone")),
        );
    }
}

/// One that the node's files name, and its host no longer has.
pub async fn lost_address(environment: &Environment) -> Result<Option<Fault>> {
    let (files, own) = (&environment.files, addresses::all_addresses().await?);
    let flags = local::flags(files).unwrap_or_default().with(&ExtraFlags::read(files).unwrap_or_default().flags);
    // A cloud's addresses, and one that is translated to the host's, need not be on it.
    let mut named = if flags.get("cloud-provider").is_some() { Vec::new() } else { flagged(&flags) };
    let advertised = local::manifest(files, Component::ApiServer).ok().flatten().and_then(|it| it.api_endpoint());
    if let Some(advertised) = advertised.filter(|advertised| !own.contains(&advertised.ip()))
        && !matches!(timeout(BRIEFLY, TcpStream::connect(advertised)).await, Ok(Ok(_)))
    {
        named.insert(0, advertised.ip());
    }
    let Some(lost) = named.into_iter().find(|address| !own.contains(address)) else { return Ok(None) };
    let candidates = [addresses::default_addresses().await?, addresses::global_addresses().await?].concat();
    let successor = candidates.into_iter().find(|address| address.is_ipv4() == lost.is_ipv4());
    let successor = successor.map_or("NEW".into(), |address| address.to_string());
    let fault = Fault::new(format!("this node is set up at {lost}, and its host no longer has that address"));
    Ok(Some(fault.help(format!("give it back, or run `nodectl move --address {successor}`"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_control_plane_leaves_the_address_that_is_lost_or_else_the_advertised_one() {
        let [advertised, reported, new]: [IpAddr; 3] = [1, 2, 3].map(|number| [10, 0, 0, number].into());
        let left = |present: [IpAddr; 2], own: &[IpAddr]| to_leave(present.into(), new, own, true);
        assert_eq!(left([advertised, reported], &[advertised, reported, new]), [advertised]);
        assert_eq!(left([advertised, reported], &[advertised, new]), [reported]);
        assert!(left([advertised, new], &[advertised, new]).is_empty());
    }
}
