//! The certificate with which the node speaks to the API server.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use kube::Client;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::pki::{Certificate, Profile};
use nodectl_host::{api, node_identity};
use tokio::sync::watch;
use tracing::info;

use super::identity::Identity;
use super::request::{Granted, Requester};
use super::schedule::time_until_renewal;
use super::{ATTEMPT, REREAD};
use crate::api::metered;
use crate::backoff::Backoff;
use crate::file_watch::FileWatch;
use crate::metrics::{CLIENT_EXPIRY, CLIENT_RENEWAL_ERRORS};

pub struct Credentials {
    pub node: NodeName,
    /// Where the certificate is kept.
    pub directory: PathBuf,
    pub kubeconfig: PathBuf,
    /// `None` where the kubelet gets the certificate.
    pub bootstrap_kubeconfig: Option<PathBuf>,
}

impl Credentials {
    /// Keeps `client` holding a client with valid credentials, from as soon as there are any. Unless it `rotates`, it
    /// asks for one certificate at most.
    pub async fn maintain(self, rotates: bool, client: watch::Sender<Option<Client>>) {
        let mut files =
            FileWatch::new([&self.kubeconfig].into_iter().chain(&self.bootstrap_kubeconfig).map(|it| &**it));
        let requester = Requester::default();
        let mut rotator = Rotator { credentials: self, rotates, client, requester, published: None, received: None };
        let mut backoff = Backoff::new("cannot get the node's certificate");
        loop {
            let pause = rotator.converge().await.inspect(|_| backoff.reset());
            files.saved_within(pause.unwrap_or_else(|error| backoff.failed(&error))).await;
        }
    }

    /// Gets a new certificate now. An agent that runs finds it in the kubeconfig.
    pub async fn rotate(&self, limit: Duration) -> Result<Certificate> {
        self.obtain(&mut Requester::default(), limit).await
    }

    /// Asks for a certificate, and makes it the node's. It asks as the node if it can, and else as a joining one.
    async fn obtain(&self, requester: &mut Requester, limit: Duration) -> Result<Certificate> {
        let open = async |path: &Path| anyhow::Ok((Identity::read(path)?.cluster, api::connect(path).await?));
        let (cluster, client) = match (open(&self.kubeconfig).await, &self.bootstrap_kubeconfig) {
            (Ok(own), _) => own,
            (Err(_), Some(bootstrap)) if bootstrap.exists() => open(bootstrap).await?,
            (Err(error), _) => {
                return Err(error.context("without a bootstrap kubeconfig, only `init` or `join` can mend this"));
            }
        };
        let Granted { certificate, key } = requester.ask(client, &Profile::node_client(&self.node), limit).await?;
        node_identity::store(&self.directory, &self.kubeconfig, cluster, &certificate, &key)?;
        Ok(Certificate::from_pem(&certificate)?)
    }
}

struct Rotator {
    credentials: Credentials,
    rotates: bool,
    client: watch::Sender<Option<Client>>,
    requester: Requester,
    published: Option<Identity>,
    /// When a request was last granted.
    received: Option<Timestamp>,
}

impl Rotator {
    /// Takes the next step, and says how long nothing more needs doing.
    async fn converge(&mut self) -> Result<Duration> {
        let may_ask = self.credentials.bootstrap_kubeconfig.is_some() && (self.rotates || self.received.is_none());
        let left = match self.publish().await {
            Ok(Some(certificate)) if may_ask && self.rotates => {
                time_until_renewal(&certificate, self.received, Timestamp::now())
            }
            Ok(_) => REREAD,
            Err(_) if may_ask => Duration::ZERO,
            Err(error) => return Err(error),
        };
        if left.is_zero() {
            let certificate = self.credentials.obtain(&mut self.requester, ATTEMPT).await;
            CLIENT_RENEWAL_ERRORS.add(&[], (certificate.is_err() && self.published.is_some()).into());
            let certificate = certificate?;
            self.received = Some(Timestamp::now());
            info!("received a client certificate, valid until {}", certificate.not_after());
        }
        Ok(left.min(REREAD))
    }

    /// A client keeps the certificate that it was made with. So each identity gets its own, and watches move to it.
    async fn publish(&mut self) -> Result<Option<Certificate>> {
        let identity = Identity::read(&self.credentials.kubeconfig)?;
        let certificate = identity.certificate.clone();
        if self.published.as_ref() != Some(&identity) {
            let client = api::connect(&self.credentials.kubeconfig).await?;
            self.client.send_replace(Some(metered(client, &identity.cluster.server)));
            CLIENT_EXPIRY.set(certificate.as_ref().filter(|_| self.rotates).map(Certificate::not_after));
            CLIENT_RENEWAL_ERRORS.add(&[], 0);
            self.published = Some(identity);
        }
        Ok(certificate)
    }
}
