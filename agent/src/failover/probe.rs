//! Asks whether an address leads to a ready API server of this cluster.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use kube::Client;
use nodectl_cluster::names::Host;
use nodectl_host::api;
use tokio::time::{sleep, timeout};

const ANSWER_LIMIT: Duration = Duration::from_secs(2);
/// A failover costs every connection, so one slow answer is no reason.
const TRIES: usize = 3;
const BETWEEN_TRIES: Duration = Duration::from_millis(500);

pub struct Prober {
    kubeconfig: PathBuf,
    /// A probe then costs no handshake.
    open: Mutex<BTreeMap<SocketAddr, Client>>,
}

impl Prober {
    pub fn new(kubeconfig: PathBuf) -> Self {
        Self { kubeconfig, open: Mutex::default() }
    }

    pub fn disconnect(&self) {
        self.open().clear();
    }

    /// The server must prove `name` with the cluster's CA, as it will have to for the clients.
    pub async fn is_ready(&self, name: &Host, address: SocketAddr) -> bool {
        let open = self.open().remove(&address);
        let Ok(client) = open.map_or_else(|| api::connect_directly(&self.kubeconfig, address, name), Ok) else {
            return false;
        };
        let is_ready = matches!(timeout(ANSWER_LIMIT, api::require_ready(&client)).await, Ok(Ok(())));
        self.open().extend(is_ready.then_some((address, client)));
        is_ready
    }

    pub async fn is_ever_ready(&self, name: &Host, address: SocketAddr) -> bool {
        for _ in 0..TRIES {
            if self.is_ready(name, address).await {
                return true;
            }
            sleep(BETWEEN_TRIES).await;
        }
        false
    }

    /// The one that is quickest to answer, which spreads the nodes over those that have time.
    pub async fn first_ready(&self, name: &Host, servers: &[SocketAddr]) -> Option<SocketAddr> {
        let ask = async |server| self.is_ready(name, server).await.then_some(server);
        let mut answers: FuturesUnordered<_> = servers.iter().copied().map(ask).collect();
        while let Some(answer) = answers.next().await {
            if answer.is_some() {
                return answer;
            }
        }
        None
    }

    fn open(&self) -> MutexGuard<'_, BTreeMap<SocketAddr, Client>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
