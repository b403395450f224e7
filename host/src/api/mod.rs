//! Clients of the Kubernetes API.

mod multiplex;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use kube::config::{KubeConfigOptions, Kubeconfig as Loaded};
use kube::{Client, Config};
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig, User};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The API server sends each watch a bookmark once a minute.
const LONGEST_SILENCE: Duration = Duration::from_secs(75);

/// A client for the kubeconfig at `path`. It keeps the certificate that it finds now.
pub async fn connect(path: impl AsRef<Path>) -> Result<Client> {
    let path = path.as_ref();
    let client = async { client(settings(Loaded::read_from(path)?).await?) };
    client.await.with_context(|| format!("cannot use the kubeconfig {}", path.display()))
}

/// The settings of a kubeconfig that is in no file, for [`client`].
pub async fn settings_of(kubeconfig: &Kubeconfig) -> Result<Config> {
    settings(Loaded::from_yaml(&kubeconfig.to_yaml()?)?).await
}

/// The proxy through which this environment sends a request to `server`.
pub async fn proxy_for(server: &str) -> Option<String> {
    let kubeconfig = Kubeconfig::new("cluster", Cluster::unverified(server), "user", User::default());
    let proxy = settings_of(&kubeconfig).await.ok()?.proxy_url?;
    Some(format!("{}{}", proxy.host()?, proxy.port().map(|port| format!(":{port}")).unwrap_or_default()))
}

pub fn client(mut settings: Config) -> Result<Client> {
    if settings.proxy_url.is_none() {
        return multiplex::client(&settings);
    }
    settings.read_timeout = Some(LONGEST_SILENCE);
    Ok(Client::try_from(settings)?)
}

async fn settings(kubeconfig: Loaded) -> Result<Config> {
    let mut settings = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
    settings.connect_timeout = Some(CONNECT_TIMEOUT);
    // Callers retry to their own deadlines, and sooner than the library would.
    settings.default_retry = false;
    // With no roots given, the library loads the host's even when it verifies nothing, and a host may have none.
    if settings.accept_invalid_certs {
        settings.root_cert.get_or_insert_default();
    }
    Ok(settings)
}
