//! The node's certificates. The first client certificate and every later one come by the same signing request.

mod request;
mod serving;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use kube::Client;
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig};
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths;
use nodectl_cluster::pki::{Certificate, Key, KeyAlgorithm};
use nodectl_host::{api, node_identity};
use tokio::sync::watch;
use tokio::time::sleep;
use tracing::info;

pub use self::serving::serving_pair;
use crate::patience::Patience;

/// How soon a kubeconfig that somebody else replaced, or a clock that jumped, is noticed.
const REREAD: Duration = Duration::from_secs(60);

pub struct Credentials {
    pub node: NodeName,
    pub kubeconfig: PathBuf,
    /// `None` where the kubelet gets the certificate.
    pub bootstrap_kubeconfig: Option<PathBuf>,
    pub rotate: bool,
}

/// What a kubeconfig says of where the cluster is and who we are.
#[derive(PartialEq)]
struct Identity {
    cluster: Cluster,
    /// `None` for a token or a credential plugin.
    certificate: Option<Certificate>,
}

impl Credentials {
    /// Keeps `client` holding a client with valid credentials, from as soon as there are any.
    pub async fn maintain(self, client: watch::Sender<Option<Client>>) {
        let mut published = None;
        let mut key = None;
        let mut patience = Patience::new("cannot get the node's certificate");
        loop {
            let pause = match self.converge(&client, &mut published, &mut key).await {
                Ok(pause) => {
                    patience.reset();
                    pause
                }
                Err(error) => patience.failed(&error),
            };
            sleep(pause).await;
        }
    }

    /// Takes the next step, and says how long nothing more needs doing.
    async fn converge(
        &self,
        client: &watch::Sender<Option<Client>>,
        published: &mut Option<Identity>,
        key: &mut Option<Key>,
    ) -> Result<Duration> {
        let identity = match (Identity::read(&self.kubeconfig), &self.bootstrap_kubeconfig) {
            (Ok(identity), _) => identity,
            (Err(_), Some(bootstrap)) if bootstrap.exists() => return self.obtain(bootstrap, key).await,
            (Err(error), _) => return Err(error),
        };
        let due = identity.certificate.as_ref().filter(|_| self.rotate).map(renewal_time);
        if published.as_ref() != Some(&identity) {
            client.send_replace(Some(api::connect(&self.kubeconfig).await?));
            *published = Some(identity);
        }
        match due.map(|due| Duration::try_from(due.duration_since(Timestamp::now()))) {
            None => Ok(REREAD),
            Some(Ok(left)) => Ok(left.min(REREAD)),
            Some(Err(_overdue)) => self.obtain(&self.kubeconfig, key).await,
        }
    }

    /// Asks for a certificate as the user of the kubeconfig `asker`, and makes it the node's.
    ///
    /// The key outlives a failed attempt, so that a retry finds its request again instead of adding another.
    async fn obtain(&self, asker: &Path, pending: &mut Option<Key>) -> Result<Duration> {
        let cluster = Identity::read(asker)?.cluster;
        let key = pending.insert(pending.clone().map_or_else(|| Key::generate(KeyAlgorithm::EcdsaP256), Ok)?);
        let certificate = request::certificate(api::connect(asker).await?, &self.node, key).await?;
        if let Some(lapse) = Certificate::from_pem(&certificate)?.lapse(Timestamp::now()) {
            bail!("the certificate that was just issued {lapse}: check this machine's clock");
        }
        node_identity::store(Path::new(paths::KUBELET_PKI_DIR), &self.kubeconfig, cluster, &certificate, key)?;
        *pending = None;
        info!("received a client certificate for {}", self.node.user());
        Ok(Duration::ZERO)
    }
}

impl Identity {
    fn read(path: &Path) -> Result<Self> {
        Self::read_unexplained(path).with_context(|| format!("cannot use {}", path.display()))
    }

    fn read_unexplained(path: &Path) -> Result<Self> {
        let beside = |file: &PathBuf| path.with_file_name("").join(file);
        let kubeconfig = Kubeconfig::parse(&fs::read(path)?)?;
        let user = kubeconfig.user().context("it has no user")?;
        let pem = match (&user.client_certificate_data, user.client_certificate.as_ref().map(beside)) {
            (Some(data), _) => Some(data.0.clone()),
            (None, Some(file)) => Some(fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?),
            (None, None) => None,
        };
        let certificate = pem.map(Certificate::from_pem).transpose()?;
        if let Some(lapse) = certificate.as_ref().and_then(|certificate| certificate.lapse(Timestamp::now())) {
            bail!("its certificate {lapse}");
        }
        let mut cluster = kubeconfig.cluster()?.clone();
        cluster.certificate_authority = cluster.certificate_authority.as_ref().map(beside);
        Ok(Self { cluster, certificate })
    }
}

/// Between 70% and 90% of the certificate's life. The signature's last byte picks the point, so that nodes which
/// joined together do not renew together, and a restart does not draw again.
fn renewal_time(certificate: &Certificate) -> Timestamp {
    let luck = f64::from(certificate.der().last().copied().unwrap_or_default()) / 255.0;
    let life = certificate.not_after().duration_since(certificate.not_before());
    certificate.not_before().checked_add(life.mul_f64(0.7 + 0.2 * luck)).unwrap_or(certificate.not_after())
}

#[cfg(test)]
mod tests {
    use nodectl_cluster::duration::Duration;
    use nodectl_cluster::kubeconfig::User;
    use nodectl_cluster::pki::{Authority, Profile, Validity};

    use super::*;

    fn issued_at(start: Timestamp) -> (Certificate, Key) {
        let key = Key::generate(KeyAlgorithm::EcdsaP256).unwrap();
        let validity = Validity::starting(start, Duration::hours(1000));
        let authority = Authority::create("ca", key.clone(), validity).unwrap();
        (authority.issue(&Profile::node_client(&"n".parse().unwrap()), &key, validity).unwrap(), key)
    }

    #[test]
    fn renewal_falls_late_in_a_certificates_life() {
        let now = Timestamp::now();
        let hours = renewal_time(&issued_at(now).0).duration_since(now).as_hours();
        assert!((699..=900).contains(&hours), "{hours}");
    }

    #[test]
    fn an_expired_certificate_is_no_identity() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("kubelet.conf");
        for (start, usable) in [(Timestamp::now(), true), (Timestamp::from_second(1_000_000_000).unwrap(), false)] {
            let (certificate, key) = issued_at(start);
            let cluster = Cluster::new("https://cluster.test", certificate.to_pem());
            let kubeconfig = Kubeconfig::new("c", cluster, "u", User::with_certificate(&certificate, &key));
            fs::write(&path, kubeconfig.to_yaml().unwrap()).unwrap();
            assert_eq!(Identity::read(&path).is_ok(), usable);
        }
    }
}
