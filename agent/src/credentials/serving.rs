//! The certificate of the node's own API: the operator's, or else a self-signed one where the kubelet keeps its.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths;
use nodectl_cluster::pki::{Authority, Certificate, Key, KeyAlgorithm, Profile, Subject, Validity};
use nodectl_host::durable::{self, PRIVATE, PUBLIC};

const LIFE: Duration = Duration::hours(365 * 24);

/// The chain, leaf first, and its key.
pub fn serving_pair(settings: &Settings, node: &NodeName) -> Result<(Vec<Certificate>, Key)> {
    if let Some((chain, key)) = &settings.tls_files {
        return read(chain, key)
            .with_context(|| format!("cannot serve with {} and {}", chain.display(), key.display()));
    }
    let directory = Path::new(paths::KUBELET_PKI_DIR);
    let (chain_file, key_file) = (directory.join("kubelet.crt"), directory.join("kubelet.key"));
    let now = Timestamp::now();
    if let Ok((chain, key)) = read(&chain_file, &key_file)
        && chain.iter().all(|certificate| certificate.lapse(now).is_none())
    {
        return Ok((chain, key));
    }
    let (validity, stamp) = (Validity::starting(now, LIFE), now.as_second());
    let authority =
        Authority::create(&format!("{node}-ca@{stamp}"), Key::generate(KeyAlgorithm::EcdsaP256)?, validity)?;
    let key = Key::generate(KeyAlgorithm::EcdsaP256)?;
    let profile = Profile::server(Subject::new(format!("{node}@{stamp}"), &[]), [node.into()]);
    let chain = vec![authority.issue(&profile, &key, validity)?, authority.certificate().clone()];
    durable::write(key_file, key.to_pem(), PRIVATE)?;
    durable::write(chain_file, Certificate::all_to_pem(&chain), PUBLIC)?;
    Ok((chain, key))
}

fn read(chain: &Path, key: &Path) -> Result<(Vec<Certificate>, Key)> {
    let (chain, key) = (Certificate::all_from_pem(fs::read(chain)?)?, Key::from_pem(fs::read(key)?)?);
    ensure!(chain.first().is_some_and(|leaf| leaf.matches(&key)), "the certificate is for another key");
    Ok((chain, key))
}
