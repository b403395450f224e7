//! While the cluster's endpoint does not answer, has another API server take this node's connections to it.

mod probe;
pub mod servers;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use futures::future::join_all;
use nodectl_cluster::api_servers::ApiServers;
use nodectl_cluster::names::{Endpoint, Host};
use nodectl_host::diversion::Diversions;
use nodectl_host::files::Files;
use nodectl_host::netfilter::conntrack;
use nodectl_host::{addresses, api, endpoint};
use tokio::net::lookup_host;
use tokio::sync::watch;
use tokio::time::timeout;
use tracing::{info, warn};

use self::probe::Prober;
use crate::api::Events;
use crate::backoff::Backoff;
use crate::waiting::changed;

const PERIOD: Duration = Duration::from_secs(5);
/// With no server to stand in, nothing is probed. A name may still come to resolve otherwise.
const IDLE_PERIOD: Duration = Duration::from_secs(60);
const LOOKUP_LIMIT: Duration = Duration::from_secs(5);

pub struct Failover {
    pub kubeconfig: PathBuf,
    pub known: watch::Receiver<ApiServers>,
    pub events: Events,
}

/// An address of the endpoint, under the name that its clients expect in the certificate.
struct Guarded {
    name: Host,
    spares: Vec<SocketAddr>,
}

impl Failover {
    pub async fn run(mut self) {
        let mut backoff = Backoff::new("cannot fail over to another API server");
        let (prober, mut installed) = (Prober::new(self.kubeconfig.clone()), Diversions::default());
        // What an earlier agent left would make a dead endpoint look alive.
        installed.install().unwrap_or_else(|error| warn!("{error:#}"));
        loop {
            let period = match self.converge(&prober, &mut installed).await {
                Ok(is_guarding) => {
                    backoff.reset();
                    if is_guarding { PERIOD } else { IDLE_PERIOD }
                }
                Err(error) => backoff.failed(&format!("{error:#}")).max(PERIOD),
            };
            timeout(period, changed(&mut self.known)).await.ok();
        }
    }

    /// Says whether there is anything to guard.
    async fn converge(&self, prober: &Prober, installed: &mut Diversions) -> Result<bool> {
        if !installed.is_in_force()? {
            installed.install()?;
        }
        let guarded = self.guarded().await?;
        let before = &*installed;
        let judge = async |(&address, Guarded { name, spares }): (&SocketAddr, &Guarded)| {
            let current = before.0.get(&address).copied();
            let is_alive = match current {
                Some(_) => prober.is_ready(name, before.way_to(address)).await,
                None => prober.is_ever_ready(name, address).await,
            };
            let spare = match current {
                _ if is_alive => None,
                Some(current) if prober.is_ever_ready(name, current).await => Some(current),
                _ => prober.first_ready(name, spares).await.or(current),
            };
            spare.map(|spare| (address, spare))
        };
        let wanted = Diversions(join_all(guarded.iter().map(judge)).await.into_iter().flatten().collect());
        if wanted != *installed {
            wanted.install()?;
            prober.disconnect();
            self.follow_up(&std::mem::replace(installed, wanted), installed)?;
        }
        Ok(!guarded.is_empty())
    }

    /// A connection to a machine that has gone would wait for minutes. Once it is forgotten, its next packet goes to
    /// the stand-in, which resets it.
    fn follow_up(&self, old: &Diversions, new: &Diversions) -> Result<()> {
        for address in old.0.keys().filter(|address| !new.0.contains_key(address)) {
            info!("{address} needs no stand-in any more");
            self.events.normal(self.events.node(), "EndpointRestored", format!("{address} needs no stand-in any more"));
        }
        for diversion in new.iter().filter(|it| old.0.get(&it.endpoint) != Some(&it.spare)) {
            warn!("{diversion}");
            self.events.warning(self.events.node(), "EndpointFailover", diversion.to_string());
            conntrack::forget_destination(diversion.endpoint)?;
        }
        Ok(())
    }

    /// This host's own addresses are left alone: the checks of its API server must not be answered by another.
    async fn guarded(&self) -> Result<BTreeMap<SocketAddr, Guarded>> {
        let (known, mut guarded) = (self.known.borrow().clone(), BTreeMap::new());
        let in_use = endpoint::in_use(&Files::default()).ok();
        let in_use = in_use.and_then(|url| url.strip_prefix("https://")?.parse::<Endpoint>().ok());
        let mut endpoints = Vec::from_iter(in_use.into_iter().chain(known.endpoint.clone()));
        endpoints.dedup();
        for endpoint in endpoints {
            if known.servers.is_empty() || api::proxy_for(&endpoint.url()).await.is_some() {
                continue;
            }
            let lookup = lookup_host((endpoint.host.to_string(), endpoint.port.unwrap_or(443)));
            for address in timeout(LOOKUP_LIMIT, lookup).await.into_iter().flatten().flatten() {
                let spares = known.spares_for(address);
                if !spares.is_empty() && !address.ip().is_loopback() {
                    guarded.insert(address, Guarded { name: endpoint.host.clone(), spares });
                }
            }
        }
        if !guarded.is_empty() {
            let own = addresses::global_addresses().await?;
            guarded.retain(|address, _| !own.contains(&address.ip()));
        }
        Ok(guarded)
    }
}
