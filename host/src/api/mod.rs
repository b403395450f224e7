//! Clients of the Kubernetes API, and what they share with other HTTP clients: the proxy, and limits on answers.

mod answers;
mod multiplex;
mod proxy;
mod settings;

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use kube::client::ClientBuilder;
use kube::config::Kubeconfig as Loaded;
use kube::{Client, Config};
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::names::Host;
use tower::layer::layer_fn;

use self::answers::Limited;
pub use self::answers::short_body;
pub use self::proxy::Proxies;
use crate::files;

/// The API server sends each watch a bookmark once a minute.
const LONGEST_SILENCE: Duration = Duration::from_secs(75);

/// A client for the kubeconfig at `path`. It keeps the certificate that it finds now.
pub async fn connect(path: impl AsRef<Path>) -> Result<Client> {
    let path = path.as_ref();
    // The library must read the file itself, to find those that it names, and would read without end.
    let client = || files::read(path).map(|_| client(settings::of(Loaded::read_from(path)?)?))?;
    client().with_context(|| format!("cannot use the kubeconfig {}", path.display()))
}

/// The same, but to `address` and through no proxy. The server there must have a certificate for `name`.
pub fn connect_directly(path: &Path, address: SocketAddr, name: &Host) -> Result<Client> {
    let connect = || {
        let mut settings = files::read(path).map(|_| settings::of(Loaded::read_from(path)?))??;
        settings.cluster_url = format!("https://{address}").parse()?;
        (settings.tls_server_name, settings.proxy_url) = (Some(name.to_string()), None);
        client(settings)
    };
    connect().with_context(|| format!("cannot use the kubeconfig {}", path.display()))
}

/// Fails unless the API server can serve, which takes etcd's quorum.
pub async fn require_ready(client: &Client) -> Result<()> {
    let status = client.send(http::Request::get("/readyz").body(Vec::new().into())?).await?.status();
    ensure!(status.is_success(), "it answers {status}");
    Ok(())
}

/// The settings of a kubeconfig that is in no file, for [`client`].
pub async fn settings_of(kubeconfig: &Kubeconfig) -> Result<Config> {
    settings::of(Loaded::from_yaml(&kubeconfig.to_yaml()?)?)
}

/// The proxy through which this environment sends a request to `server`.
pub async fn proxy_for(server: &str) -> Option<String> {
    let proxy = Proxies::for_api_servers().to(&server.parse().ok()?).ok()??;
    Some(format!("{}{}", proxy.host()?, proxy.port().map(|port| format!(":{port}")).unwrap_or_default()))
}

pub fn client(mut settings: Config) -> Result<Client> {
    if settings.proxy_url.is_none() {
        return multiplex::client(&settings);
    }
    settings.read_timeout = Some(LONGEST_SILENCE);
    Ok(ClientBuilder::try_from(settings)?.with_layer(&layer_fn(Limited)).build())
}
