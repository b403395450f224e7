//! The built-in pod network: wake, read everything, converge.

mod cluster;
mod plan;

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use futures::future::OptionFuture;
use inotify::WatchMask;
use ipnet::IpNet;
use jiff::Timestamp;
use nodectl_host::durable;
use nodectl_host::pod_network::{self, Netlink, cni, firewall, forwarding};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tracing::{info, warn};

use self::cluster::{Addresses, Choice, View};
use crate::api::Api;
use crate::cluster_settings::Keys;
use crate::file_watch::DirectoryWatch;

/// How soon routes and rules are back after something else, such as a firewall's reload, has removed them.
const RESYNC: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_millis(100);

pub struct Settings {
    pub node_name: String,
    pub cni_config_dir: PathBuf,
    pub cni_bin_dirs: Vec<PathBuf>,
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

/// Keeps this node's part of the network as the cluster wants it. It stays in place when the agent stops.
pub async fn run(settings: Settings, api: Api, keys: watch::Receiver<Keys>, state: watch::Sender<State>) {
    let (view, changes) = watch::channel(View::default());
    let network = Network { settings, state, view: changes, rules: None, warnings: Vec::new(), is_removed: false };
    tokio::join!(cluster::follow(&api, keys, &view), network.keep_converged());
}

struct Network {
    settings: Settings,
    state: watch::Sender<State>,
    view: watch::Receiver<View>,
    /// What the rules were last written for, and when.
    rules: Option<(Addresses, Instant)>,
    warnings: Vec<String>,
    is_removed: bool,
}

impl Network {
    async fn keep_converged(mut self) {
        let mut retry = FIRST_RETRY;
        let directory = self.settings.cni_config_dir.clone();
        let mut configurations = watch_directory(&directory)
            .inspect_err(|error| warn!("changes in {} will be noticed late: {error:#}", directory.display()))
            .ok();
        loop {
            let pause = match self.converge().await {
                Ok(()) => {
                    retry = FIRST_RETRY;
                    RESYNC
                }
                Err(error) => {
                    warn!("cannot converge the pod network: {error:#}");
                    retry = RESYNC.min(retry * 2);
                    retry
                }
            };
            tokio::select! {
                _ = self.view.changed() => {}
                Some(_) = OptionFuture::from(configurations.as_mut().map(DirectoryWatch::changed)) => {}
                () = sleep(pause) => {}
            }
        }
    }

    async fn converge(&mut self) -> Result<()> {
        let choice = self.view.borrow_and_update().choice.clone();
        let foreign = pod_network::foreign_configurations(&self.settings.cni_config_dir)?;
        match (foreign.first(), choice) {
            (Some(other), _) => self.withdraw(&format!("{} configures another", other.display())).await,
            (None, Some(Choice::None)) => self.withdraw("the cluster does not ask for it").await,
            (None, Some(Choice::Builtin(addresses))) => self.provide(&addresses).await,
            (None, None) => Ok(()),
        }
    }

    async fn provide(&mut self, addresses: &Addresses) -> Result<()> {
        let Addresses { pod_subnets, api_service } = addresses;
        self.is_removed = false;
        // The rules need no Node, so they are in place by the time that ours gets its pod CIDR.
        if !self.rules.as_ref().is_some_and(|(known, written)| known == addresses && written.elapsed() < RESYNC) {
            let missing = pod_network::missing_requirements(&self.settings.cni_bin_dirs);
            ensure!(missing.is_empty(), "{}", missing.join("; "));
            forwarding::enable(pod_subnets).await?;
            firewall::install_awaiting(pod_subnets, *api_service).await?;
            self.rules = Some((addresses.clone(), Instant::now()));
        }

        let name = &self.settings.node_name;
        let Some(members) = self.view.borrow().members.clone() else { return Ok(()) };
        let Some(own) = members.get(name) else { return Ok(()) };
        let netlink = Netlink::connect()?;
        let uplinks = netlink.uplinks(&own.addresses).await?;
        let Some(plan) = plan::plan(name, &members, pod_subnets, &uplinks) else { return Ok(()) };
        for warning in plan.warnings.iter().filter(|warning| !self.warnings.contains(warning)) {
            warn!("{warning}");
        }
        self.warnings = plan.warnings;

        // Routes come first, so that the first pod finds them. But one bad route must not keep the node from Ready.
        let routed = plan.routing.apply(&netlink).await;
        cni::configure(&self.settings.cni_config_dir, &own.pod_cidrs, plan.mtu)?;
        if self.publish(State::Builtin { pod_cidrs: own.pod_cidrs.clone() }) {
            info!(pod_cidrs = ?own.pod_cidrs, mtu = plan.mtu, "the built-in pod network is up");
        }
        routed
    }

    async fn withdraw(&mut self, reason: &str) -> Result<()> {
        if self.is_removed {
            return Ok(());
        }
        self.rules = None;
        // A sandbox that is being made may have no address yet. An agent that has just started knows no ranges.
        let cidrs = match &*self.state.borrow() {
            State::Builtin { pod_cidrs } => pod_cidrs.clone(),
            _ => cni::addresses_in_use()?.into_iter().map(IpNet::from).collect(),
        };
        let removed = pod_network::remove(&self.settings.cni_config_dir).await;
        if !matches!(*self.state.borrow(), State::Off(_)) {
            info!("the built-in pod network is off: {reason}");
            self.publish(State::Off(Withdrawal { cidrs, at: Timestamp::now() }));
        }
        self.is_removed = removed.is_ok();
        removed
    }

    fn publish(&self, state: State) -> bool {
        self.state.send_if_modified(|current| std::mem::replace(current, state) != *current)
    }
}

fn watch_directory(directory: &Path) -> Result<DirectoryWatch> {
    durable::make_directory(directory, 0o755)?;
    let watch = DirectoryWatch::new()?;
    watch.add(directory, WatchMask::CREATE | WatchMask::CLOSE_WRITE | WatchMask::MOVE | WatchMask::DELETE)?;
    Ok(watch)
}
