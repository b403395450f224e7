//! Pings every other node's end of the pod network and a pod there, with small packets and with full ones.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::Result;
use ipnet::IpNet;
use k8s_openapi::api::core::v1::{Node, Pod};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pod_status::is_ready;
use nodectl_host::pod_network::{Echo, Heard, Netlink, Routing, TUNNEL_PORT, gateway};
use tokio::time::{Instant, timeout_at};

use super::Trial;
use crate::clients::api::{Api, Refusal};
use crate::doctor::{LocalNode, Seen, policies};
use crate::preflight::Checks;
use crate::runner::Step;

const TRIES: usize = 6;
const ANSWER_LIMIT: Duration = Duration::from_millis(500);
/// So many full replies fit in a socket's buffer.
const AT_ONCE: usize = 16;
const SMALL: usize = 64;

/// One pod CIDR of another node.
struct Target {
    node: String,
    cidr: IpNet,
    is_tunnelled: bool,
    pod: Option<(String, IpAddr)>,
}

pub async fn reach(trial: &Trial, local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    let targets = targets(&policies::strongest_api(local_node).await?, local_node, checks.step()).await?;
    let mtu = trial.layout.mtu as usize;
    for own in trial.attachment.addresses.iter().map(IpNet::addr) {
        let of_family: Vec<_> = targets.iter().filter(|target| target.cidr.addr().is_ipv4() == own.is_ipv4()).collect();
        for some in of_family.chunks(AT_ONCE) {
            let pings = some.iter().flat_map(|it| [Some(it.own_end()), it.pod.as_ref().map(|pod| pod.1)]).flatten();
            let pings: Vec<_> = pings.flat_map(|address| [(address, SMALL), (address, mtu)]).collect();
            let lost = unanswered(&trial.namespace.within(|| Echo::bind(own))?, &pings).await;
            some.iter().filter_map(|target| target.fault(&lost, mtu)).for_each(|fault| checks.find(fault));
        }
    }
    let count = |is_counted: fn(&&Target) -> bool| {
        BTreeSet::from_iter(targets.iter().filter(is_counted).map(|it| &it.node)).len()
    };
    let (all, tunnelled, with_pod) = (count(|_| true), count(|it| it.is_tunnelled), count(|it| it.pod.is_some()));
    Ok(match all {
        0 => Seen::Not("there is no other node"),
        _ => Seen::Well(format!(
            "packets of {mtu} bytes reach all {all}: {tunnelled} by the tunnel, and {with_pod} as far as a pod"
        )),
    })
}

async fn targets(api: &Api, local_node: &LocalNode, step: &Step) -> Result<Vec<Target>> {
    let (paths, mut targets) = (Routing::paths_now(&Netlink::connect()?).await?, Vec::new());
    api.each::<Node, Node>(step, |node| {
        let cidrs = node.spec.iter().flat_map(|spec| spec.pod_cidrs.iter().flatten()).flat_map(|cidr| cidr.parse());
        let target =
            |cidr| Target { node: node.name_any(), cidr, is_tunnelled: paths.get(&cidr) == Some(&false), pod: None };
        targets.extend(cidrs.map(target).filter(|target| target.node != local_node.name.as_str()));
    })
    .await?;

    // A pod that a policy may select need not answer.
    let mut guarded = BTreeSet::new();
    let with_pods = async {
        api.each::<NetworkPolicy, NetworkPolicy>(step, |policy| guarded.extend(policy.namespace())).await?;
        api.each::<Pod, Pod>(step, |pod| {
            let namespace = pod.namespace().unwrap_or_default();
            let is_fit = !guarded.contains(&namespace) && pod.metadata.deletion_timestamp.is_none();
            let running = pod.status.as_ref().filter(|status| is_fit && is_ready(status));
            for address in
                running.iter().flat_map(|it| it.pod_ips.iter().flatten()).flat_map(|it| it.ip.parse::<IpAddr>())
            {
                if let Some(target) = targets.iter_mut().find(|target| target.cidr.contains(&address)) {
                    target.pod.get_or_insert_with(|| (format!("{namespace}/{}", pod.name_any()), address));
                }
            }
        })
        .await
    };
    match with_pods.await {
        // A worker may read pods only where it enforces policies.
        Err(error) if Refusal::code_of(&error) != Some(403) => Err(error),
        _ => Ok(targets),
    }
}

/// Each ping is an address and a size.
async fn unanswered(echo: &Echo, pings: &[(IpAddr, usize)]) -> BTreeSet<(IpAddr, usize)> {
    let mut lost = BTreeSet::from_iter(pings.iter().copied());
    for _ in 0..TRIES {
        for (&(address, bytes), sequence) in pings.iter().zip(0..).filter(|(ping, _)| lost.contains(ping)) {
            echo.send(address, sequence, bytes).ok();
        }
        let deadline = Instant::now() + ANSWER_LIMIT;
        while !lost.is_empty()
            && let Ok(heard) = timeout_at(deadline, echo.hear()).await
        {
            if let Ok(Heard::Reply { sequence, .. }) = heard {
                pings.get(usize::from(sequence)).map(|ping| lost.remove(ping));
            }
        }
    }
    lost
}

impl Target {
    /// The node's own address on the path that pods take.
    fn own_end(&self) -> IpAddr {
        if self.is_tunnelled { self.cidr.network() } else { gateway(self.cidr) }
    }

    fn fault(&self, lost: &BTreeSet<(IpAddr, usize)>, mtu: usize) -> Option<Fault> {
        let Self { node, cidr, is_tunnelled, pod } = self;
        let passes = |bytes| {
            pod.as_ref().map(|pod| pod.1).into_iter().chain([self.own_end()]).any(|it| !lost.contains(&(it, bytes)))
        };
        let path = if *is_tunnelled { format!("by the tunnel, UDP port {TUNNEL_PORT}") } else { "directly".into() };
        if !passes(SMALL) {
            let help = match is_tunnelled {
                true => format!(
                    "see that {node} is up, and that UDP port {TUNNEL_PORT} is open both ways between the nodes"
                ),
                false => format!(
                    "see that {node} is up; if the link drops pods' addresses, run `nodectl config apply --pod-network-paths=auto`"
                ),
            };
            return Some(Fault::new(format!("no packet reaches {cidr} on {node} {path}")).help(help));
        }
        if !passes(mtu) {
            let fault =
                Fault::new(format!("small packets reach {cidr} on {node} {path}, and those of {mtu} bytes do not"));
            return Some(fault.help("give the nodes' links the MTU of the narrowest link between them"));
        }
        let (name, address) = pod.as_ref().filter(|(_, address)| lost.contains(&(*address, mtu)))?;
        let fault = Fault::new(format!("packets reach {node} {path}, and not its pod {name} at {address}"));
        Some(
            fault.help(format!("see whether a firewall on {node} drops forwarded packets: run `nodectl doctor` there")),
        )
    }
}
