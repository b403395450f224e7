//! TLS for the node's API. A client may show a certificate, and one that it shows must be the cluster's.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use nodectl_cluster::kubelet::{Settings, TlsVersion};
use nodectl_cluster::pki::Certificate;
use nodectl_host::files;
use rustls::server::WebPkiClientVerifier;
use rustls::version::{TLS12, TLS13};
use rustls::{RootCertStore, ServerConfig};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use crate::backoff::Backoff;
use crate::credentials::Serving;

/// The verified certificate of a connection's client.
#[derive(Clone)]
pub struct Peer(pub Option<Arc<Certificate>>);

pub async fn acceptor(settings: &Settings, serving: Arc<Serving>) -> Result<TlsAcceptor> {
    let mut provider = rustls::crypto::aws_lc_rs::default_provider();
    let allows = |list: &Option<Vec<u16>>, number| list.as_ref().is_none_or(|list| list.contains(&number));
    // As in Go, the list says nothing of TLS 1.3.
    provider
        .cipher_suites
        .retain(|it| it.version() == &TLS13 || allows(&settings.tls_cipher_suites, it.suite().into()));
    provider.kx_groups.retain(|it| allows(&settings.tls_groups, it.name().into()));
    if !provider.kx_groups.iter().any(|it| it.usable_for_version(TLS12.version)) {
        provider.cipher_suites.retain(|it| it.version() == &TLS13);
    }
    let provider = Arc::new(provider);
    let verifier = match &settings.authentication.client_ca_file {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(path) => {
            let missing = Backoff::new(format!("cannot read the client CA {}", path.display()));
            let roots = missing.until(|| async { read_roots(path) }).await;
            WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider.clone())
                .allow_unauthenticated()
                .build()?
        }
    };
    let versions: &[_] = match settings.tls_min_version {
        TlsVersion::V12 => &[&TLS13, &TLS12],
        TlsVersion::V13 => &[&TLS13],
    };
    let config = ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(versions)?
        .with_client_cert_verifier(verifier)
        .with_cert_resolver(serving);
    Ok(Arc::new(config).into())
}

pub fn peer(stream: &TlsStream<TcpStream>) -> Peer {
    let leaf = stream.get_ref().1.peer_certificates().and_then(<[_]>::first);
    Peer(leaf.and_then(|der| Certificate::from_der(der).ok()).map(Arc::new))
}

fn read_roots(path: &Path) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    for certificate in Certificate::all_from_pem(files::read(path)?)? {
        roots.add(certificate.der().into())?;
    }
    Ok(roots)
}
