//! The built-in pod network: wake, read everything, converge.

mod choice;
mod members;
mod plan;
mod probes;
mod publication;

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::future::OptionFuture;
use inotify::WatchMask;
use ipnet::IpNet;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Node;
use nodectl_host::durable;
use nodectl_host::pod_network::{self, Layout, Netlink, Routing, clearance, cni, firewall, forwarding, translation};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};
use tracing::{info, warn};

use self::choice::{Builtin, Choice};
use self::members::{Member, Members};
use self::plan::Situation;
use self::probes::Prober;
use crate::api::Api;
use crate::cluster_settings::Keys;
use crate::file_watch::DirectoryWatch;
use crate::waiting::{changed, found, tell};

/// How soon routes and rules are back after something else, such as a firewall's reload, has removed them.
const RESYNC: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_millis(100);

pub struct Network {
    pub node_name: String,
    pub cni_config_dir: PathBuf,
    pub cni_bin_dirs: Vec<PathBuf>,
    pub api: Api,
    pub keys: watch::Receiver<Keys>,
    pub own_node: watch::Receiver<Option<Arc<Node>>>,
    pub state: watch::Sender<State>,
    pub enforcement: watch::Sender<Enforcement>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Unknown,
    /// New sandboxes get their addresses from these ranges.
    Builtin {
        pod_cidrs: Vec<IpNet>,
    },
    Off(Withdrawal),
}

/// Whether this node is to enforce NetworkPolicy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Enforcement {
    #[default]
    Unknown,
    Off,
    On(Scope),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    pub pod_cidrs: Vec<IpNet>,
    /// Other nodes' addresses, each with the one that it turns into in the tunnel.
    pub tunnel_sources: Vec<(IpAddr, IpAddr)>,
}

/// The end of the built-in network. Its successor may hand out the same addresses, so the time matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Withdrawal {
    pub cidrs: Vec<IpNet>,
    pub at: Timestamp,
}

impl Withdrawal {
    /// Whether the sandbox that was made then, and has these addresses, has lost its network.
    pub fn strands(&self, created: Timestamp, addresses: &[IpAddr]) -> bool {
        created < self.at && addresses.iter().any(|address| self.cidrs.iter().any(|cidr| cidr.contains(address)))
    }
}

impl Network {
    /// Keeps this node's part of the network as the cluster wants it. It stays in place when the agent stops.
    pub async fn run(self) {
        let ((known_choice, choice), (known_members, members)) = (watch::channel(None), watch::channel(None));
        let converger = Converger {
            network: &self,
            choice: choice.clone(),
            members: members.clone(),
            own: None,
            prober: Prober::default(),
            prepared: None,
            layout: None,
            warnings: Vec::new(),
            is_removed: false,
        };
        tokio::join!(
            choice::follow(self.keys.clone(), known_choice),
            members::follow(&self.api, choice, &known_members),
            publication::keep_published(&self.api, self.own_node.clone(), members),
            converger.keep_converged(),
        );
    }
}

struct Converger<'a> {
    network: &'a Network,
    choice: watch::Receiver<Option<Choice>>,
    members: watch::Receiver<Option<Arc<Members>>>,
    own: Option<Member>,
    prober: Prober,
    /// The subnets that the host was last prepared for, and when.
    prepared: Option<(Vec<IpNet>, Instant)>,
    /// What the plugin and the kernel were last given.
    layout: Option<Layout>,
    warnings: Vec<String>,
    is_removed: bool,
}

impl Converger<'_> {
    async fn keep_converged(mut self) {
        let (mut retry, mut own_node) = (FIRST_RETRY, self.network.own_node.clone());
        let directory = &self.network.cni_config_dir;
        let mut configurations = watch_directory(directory)
            .inspect_err(|error| warn!("changes in {} will be noticed late: {error:#}", directory.display()))
            .ok();
        loop {
            self.own = own_node.borrow_and_update().as_deref().map(Member::of_node);
            let pause = match self.converge().await {
                Ok(()) => {
                    retry = FIRST_RETRY;
                    self.prepared.as_ref().map_or(RESYNC, |(_, at)| RESYNC.saturating_sub(at.elapsed()))
                }
                Err(error) => {
                    warn!("cannot converge the pod network: {error:#}");
                    retry = RESYNC.min(retry * 2);
                    retry
                }
            };
            let is_news = |node: &Option<Arc<Node>>| (node.as_deref().map(Member::of_node) != self.own).then_some(());
            tokio::select! {
                () = changed(&mut self.choice) => {}
                () = changed(&mut self.members) => {}
                () = found(&mut own_node, is_news) => {}
                () = self.prober.changed() => {}
                Some(_) = OptionFuture::from(configurations.as_mut().map(DirectoryWatch::changed)) => {}
                () = sleep_until(Instant::now() + pause) => {}
            }
        }
    }

    async fn converge(&mut self) -> Result<()> {
        let (choice, members) = (self.choice.borrow_and_update().clone(), self.members.borrow_and_update().clone());
        let foreign = pod_network::foreign_configurations(&self.network.cni_config_dir)?;
        match (foreign.first(), choice) {
            (Some(other), _) => self.withdraw(&format!("{} configures another", other.display())).await,
            (None, Some(Choice::None)) => self.withdraw("the cluster does not ask for it").await,
            (None, Some(Choice::Builtin(wanted))) => {
                self.is_removed = false;
                // This needs no Node, so it is done by the time that ours gets its pod CIDR.
                let prepared = self.prepare_host(&wanted.pod_subnets).await;
                match self.own.clone().zip(members) {
                    Some((own, members)) => prepared.and(self.provide(&wanted, own, &members).await),
                    None => prepared,
                }
            }
            (None, None) => Ok(()),
        }
    }

    async fn prepare_host(&mut self, pod_subnets: &[IpNet]) -> Result<()> {
        if self.prepared.as_ref().is_some_and(|(known, at)| known == pod_subnets && at.elapsed() < RESYNC) {
            return Ok(());
        }
        self.prepared = None;
        cni::install(&self.network.cni_bin_dirs)?;
        forwarding::enable(pod_subnets).await?;
        firewall::let_through(pod_subnets).await?;
        self.prepared = Some((pod_subnets.into(), Instant::now()));
        Ok(())
    }

    async fn provide(&mut self, wanted: &Builtin, own: Member, members: &Members) -> Result<()> {
        let netlink = Netlink::connect()?;
        let mut peers = members.all();
        let has_published = peers.remove(&self.network.node_name).is_some_and(|own| own.has_published);
        let paths_now = Routing::paths_now(&netlink).await?;
        let situation = Situation {
            uplinks: &netlink.uplinks(&own.addresses).await?,
            own: &Member { has_published, ..own.clone() },
            peers: &peers,
            pod_subnets: &wanted.pod_subnets,
            paths: wanted.tuning.paths,
            is_direct: &|cidr| self.prober.is_direct(cidr).or(paths_now.get(&cidr).copied()).unwrap_or(false),
        };
        let Some(plan) = situation.plan() else { return Ok(()) };
        for warning in plan.warnings.iter().filter(|warning| !self.warnings.contains(warning)) {
            warn!("{warning}");
        }
        self.warnings = plan.warnings;
        if wanted.tuning.enforces_policies && !matches!(*self.network.enforcement.borrow(), Enforcement::On(_)) {
            // Until the policies have been read, there may be some.
            clearance::require(true)?;
        }
        let scope = Scope { pod_cidrs: own.pod_cidrs.clone(), tunnel_sources: plan.tunnel_sources };
        tell(
            &self.network.enforcement,
            if wanted.tuning.enforces_policies { Enforcement::On(scope) } else { Enforcement::Off },
        );

        let (pod_subnets, api_service) = (wanted.pod_subnets.clone(), wanted.api_service);
        let layout = Layout { pod_subnets, pod_cidrs: own.pod_cidrs.clone(), mtu: plan.mtu, api_service };
        pod_network::ensure_bridge(&netlink, &layout).await?;
        // Routes come first, so that the first pod finds them. But one bad route must not keep the node from Ready.
        let routed = plan.routing.apply(&netlink).await.and(self.prober.follow(&own.pod_cidrs, &plan.probed));
        layout.write()?;
        let is_new = self.layout.as_ref() != Some(&layout);
        if is_new || !translation::is_in_force(&layout)? {
            self.layout = Some(spawn_blocking(|| translation::install(&layout).map(|()| layout)).await??);
        }
        if self.prepared.is_some() {
            cni::write_list(&self.network.cni_config_dir)?;
            if tell(&self.network.state, State::Builtin { pod_cidrs: own.pod_cidrs.clone() }) {
                info!(pod_cidrs = ?own.pod_cidrs, mtu = plan.mtu, "the built-in pod network is up");
            }
        }
        if is_new { routed.and(firewall::retire_masquerading().await) } else { routed }
    }

    async fn withdraw(&mut self, reason: &str) -> Result<()> {
        if self.is_removed {
            return Ok(());
        }
        let Network { cni_config_dir, cni_bin_dirs, state, enforcement, .. } = self.network;
        (self.prepared, self.layout, self.prober) = Default::default();
        tell(enforcement, Enforcement::Off);
        // A sandbox that is being made may have no address yet. An agent that has just started knows no ranges.
        let cidrs = match &*state.borrow() {
            State::Builtin { pod_cidrs } => pod_cidrs.clone(),
            _ => cni::addresses_in_use()?.into_iter().map(IpNet::from).collect(),
        };
        let removed = pod_network::withdraw(cni_config_dir, cni_bin_dirs).await;
        if !matches!(*state.borrow(), State::Off(_)) {
            info!("the built-in pod network is off: {reason}");
            tell(state, State::Off(Withdrawal { cidrs, at: Timestamp::now() }));
        }
        self.is_removed = removed.is_ok();
        removed
    }
}

fn watch_directory(directory: &Path) -> Result<DirectoryWatch> {
    durable::make_directory(directory, 0o755)?;
    let watch = DirectoryWatch::new()?;
    watch.add(directory, WatchMask::CREATE | WatchMask::CLOSE_WRITE | WatchMask::MOVE | WatchMask::DELETE)?;
    Ok(watch)
}

#[cfg(test)]
mod tests {
    use nodectl_host::pod_network::Tunnel;

    use super::*;
    use crate::testing::isolated;

    #[test]
    fn a_tunnel_that_cannot_be_changed_keeps_its_routes() {
        isolated(async {
            let (netlink, remote) = (Netlink::connect().unwrap(), "10.244.1.0/24".parse::<IpNet>().unwrap());
            let routing = |mtu, peers: &[IpNet]| {
                let tunnel = Tunnel {
                    local: [192, 0, 2, 1].into(),
                    mtu,
                    own_cidrs: vec!["10.244.0.0/24".parse().unwrap()],
                    remote: peers.iter().map(|&cidr| (cidr, [192, 0, 2, 2].into())).collect(),
                };
                Routing { tunnel: Some(tunnel), ..Routing::default() }
            };
            routing(1400, &[remote]).apply(&netlink).await.unwrap();
            // The kernel refuses this MTU.
            routing(1, &[remote]).apply(&netlink).await.unwrap_err();
            assert_eq!(Routing::paths_now(&netlink).await.unwrap(), [(remote, false)].into());
            routing(1400, &[]).apply(&netlink).await.unwrap();
            assert!(Routing::paths_now(&netlink).await.unwrap().is_empty());
        });
    }
}
