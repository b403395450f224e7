//! The certificate of the node's own API: one that the cluster signs, the operator's, or else a self-signed one.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Node;
use nodectl_cluster::duration;
use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths::KUBELET_PKI_DIR;
use nodectl_cluster::pki::{Authority, Certificate, Key, KeyAlgorithm, Profile, Subject, Validity};
use nodectl_host::durable::{self, PRIVATE, PUBLIC};
use nodectl_host::{files, node_identity};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio::sync::watch;
use tokio::time::timeout;
use tracing::info;

use super::request::{Granted, Requester};
use super::schedule::time_until_renewal;
use super::{ATTEMPT, REREAD};
use crate::api::{Api, OwnNode};
use crate::backoff::Backoff;
use crate::metrics::{SERVER_EXPIRY, SERVER_RENEWAL_ERRORS};
use crate::waiting::changed;

const SELF_SIGNED_LIFE: duration::Duration = duration::Duration::hours(365 * 24);

/// What the next handshake shows. With `serverTLSBootstrap` there may be nothing yet, and handshakes then fail.
#[derive(Debug, Default)]
pub struct Serving(watch::Sender<Option<Arc<CertifiedKey>>>);

impl ResolvesServerCert for Serving {
    fn resolve(&self, _: ClientHello) -> Option<Arc<CertifiedKey>> {
        self.0.borrow().clone()
    }
}

impl Serving {
    pub fn load(settings: &Settings, node: &NodeName) -> Result<Arc<Self>> {
        let serving = Self::default();
        serving.reload(settings, node)?;
        Ok(Arc::new(serving))
    }

    /// Follows the files, and with `serverTLSBootstrap` keeps a signed certificate in them.
    pub async fn maintain(self: Arc<Self>, settings: &Settings, node: &OwnNode, api: &Api) {
        let (mut renewer, mut nodes) = (Renewer::default(), node.watch());
        let mut backoff = Backoff::new("cannot get the serving certificate");
        loop {
            let converge = async {
                self.reload(settings, &node.name)?;
                if settings.server_tls_bootstrap {
                    renewer.converge(&settings.cert_dir, node, api).await
                } else {
                    Ok(REREAD)
                }
            };
            let pause = converge.await.inspect(|_| backoff.reset());
            timeout(pause.unwrap_or_else(|error| backoff.failed(&error)), changed(&mut nodes)).await.ok();
        }
    }

    fn reload(&self, settings: &Settings, node: &NodeName) -> Result<()> {
        let signed = settings.server_tls_bootstrap.then(|| Pair::signed(&settings.cert_dir)).flatten();
        SERVER_EXPIRY.set(signed.as_ref().and_then(|pair| pair.chain.first()).map(Certificate::not_after));
        let Pair { chain, key } = match (signed, &settings.tls_files) {
            (Some(signed), _) => signed,
            (None, Some((chain, key))) => Pair::read(chain, key)
                .with_context(|| format!("cannot serve with {} and {}", chain.display(), key.display()))?,
            (None, None) if settings.server_tls_bootstrap => return Ok(()),
            (None, None) => Pair::self_signed(&settings.cert_dir, node, self.0.borrow().is_none())?,
        };
        let chain = chain.iter().map(|certificate| certificate.der().to_vec().into()).collect();
        let key = PrivateKeyDer::from_pem_slice(key.to_pem().as_bytes())?;
        let certified = CertifiedKey::from_der(chain, key, &default_provider());
        self.0.send_replace(Some(Arc::new(certified.context("cannot use the serving certificate")?)));
        Ok(())
    }
}

#[derive(Default)]
struct Renewer {
    requester: Requester,
    /// What was last asked for and granted, and when. A signer may leave hosts out, and asking again would not help.
    granted: Option<(Profile, Timestamp)>,
}

impl Renewer {
    /// Takes the next step, and says how long nothing more needs doing.
    async fn converge(&mut self, directory: &Path, node: &OwnNode, api: &Api) -> Result<Duration> {
        SERVER_RENEWAL_ERRORS.add(&[], 0);
        let wanted = profile(&node.name, &*node.registered().await);
        // In a cloud, the addresses come later than the Node.
        if wanted.hosts.is_empty() {
            return Ok(REREAD);
        }
        let received = self.granted.as_ref().filter(|(granted, _)| *granted == wanted).map(|&(_, at)| at);
        let current = Pair::signed(directory).and_then(|pair| pair.chain.into_iter().next());
        let fitting = current.filter(|leaf| received.is_some() || leaf.profile().hosts == wanted.hosts);
        let left = fitting.map_or(Duration::ZERO, |leaf| time_until_renewal(&leaf, received, Timestamp::now()));
        if left.is_zero() {
            let client = api.request(async |client| Ok(client)).await?;
            let granted = self.requester.ask(client, &wanted, ATTEMPT).await;
            SERVER_RENEWAL_ERRORS.add(&[], granted.is_err().into());
            let Granted { certificate, key } = granted?;
            node_identity::store_serving(directory, &certificate, &key)?;
            self.granted = Some((wanted, Timestamp::now()));
            info!("received a serving certificate, valid until {}", Certificate::from_pem(certificate)?.not_after());
        }
        Ok(left.min(REREAD))
    }
}

/// The node as a server at each address in its status, which is what approvers compare a request with.
fn profile(name: &NodeName, node: &Node) -> Profile {
    let addresses = node.status.iter().flat_map(|status| status.addresses.iter().flatten());
    Profile::server(Profile::node_client(name).subject, addresses.filter_map(|it| it.address.parse().ok()))
}

struct Pair {
    /// Leaf first.
    chain: Vec<Certificate>,
    key: Key,
}

impl Pair {
    fn read(chain: &Path, key: &Path) -> Result<Self> {
        let (chain, key) = (Certificate::all_from_pem(files::read(chain)?)?, Key::from_pem(files::read(key)?)?);
        ensure!(chain.first().is_some_and(|leaf| leaf.matches(&key)), "the certificate is for another key");
        Ok(Self { chain, key })
    }

    fn is_live(&self) -> bool {
        self.chain.iter().all(|certificate| certificate.lapse(Timestamp::now()).is_none())
    }

    fn signed(directory: &Path) -> Option<Self> {
        // A node that has only just been given `--cert-dir` still has its certificate in the usual one.
        let files = [directory, Path::new(KUBELET_PKI_DIR)].map(|it| it.join(node_identity::CURRENT_SERVING));
        files.iter().find_map(|current| Self::read(current, current).ok().filter(Self::is_live))
    }

    /// Kept where the kubelet keeps its. Operators put their own there, one file after the other, so it is replaced
    /// only once it lapses, or if the agent `is_starting` and cannot read it.
    fn self_signed(directory: &Path, node: &NodeName, is_starting: bool) -> Result<Self> {
        let (chain_file, key_file) = (directory.join("kubelet.crt"), directory.join("kubelet.key"));
        match Self::read(&chain_file, &key_file) {
            Ok(pair) if pair.is_live() => return Ok(pair),
            Err(error) if !is_starting => return Err(error.context(format!("cannot use {}", chain_file.display()))),
            _ => {}
        }
        let now = Timestamp::now();
        let (validity, stamp) = (Validity::starting(now, SELF_SIGNED_LIFE), now.as_second());
        let authority =
            Authority::create(&format!("{node}-ca@{stamp}"), Key::generate(KeyAlgorithm::EcdsaP256)?, validity)?;
        let key = Key::generate(KeyAlgorithm::EcdsaP256)?;
        let profile = Profile::server(Subject::new(format!("{node}@{stamp}"), &[]), [node.into()]);
        let chain = vec![authority.issue(&profile, &key, validity)?, authority.certificate().clone()];
        durable::write(key_file, key.to_pem(), PRIVATE)?;
        durable::write(chain_file, Certificate::all_to_pem(&chain), PUBLIC)?;
        Ok(Self { chain, key })
    }
}
