//! A client's settings, from a kubeconfig. The library's own way to them has other rules for proxies than Go has, fails
//! on a `NO_PROXY` that it cannot parse, and reads files of any length.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::Config;
use kube::config::{AuthInfo, Cluster, Kubeconfig};

use super::proxy::{self, Proxies};
use crate::files;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub fn of(kubeconfig: Kubeconfig) -> Result<Config> {
    let current =
        kubeconfig.contexts.into_iter().find(|named| Some(&named.name) == kubeconfig.current_context.as_ref());
    let context = current.and_then(|named| named.context).context("it has no current context")?;
    let cluster = kubeconfig.clusters.into_iter().find(|named| named.name == context.cluster);
    let cluster = cluster.and_then(|named| named.cluster).context("it has no current cluster")?;
    let user = kubeconfig.auth_infos.into_iter().find(|named| Some(&named.name) == context.user.as_ref());

    let server = cluster.server.as_deref().context("it names no server")?;
    let mut settings = Config::new(server.parse().context("its server is not a URL")?);
    let proxy = match cluster.proxy_url.as_deref().filter(|url| !url.is_empty()) {
        Some(own) => Some(proxy::address(own).map_err(|fault| fault.about("proxy-url"))?),
        None => Proxies::for_api_servers().to(&server.parse().context("its server is not a URL")?)?,
    };
    settings.proxy_url = proxy.map(|url| url.as_str().parse()).transpose()?;
    settings.auth_info = credentials(user.and_then(|named| named.auth_info).unwrap_or_default(), &cluster)?;
    settings.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    // With no roots given, the library loads the host's even when it verifies nothing, and a host may have none.
    settings.root_cert = authorities(&cluster)?.or(settings.accept_invalid_certs.then(Vec::new));
    settings.tls_server_name = cluster.tls_server_name;
    settings.default_namespace = context.namespace.unwrap_or(settings.default_namespace);
    settings.connect_timeout = Some(CONNECT_TIMEOUT);
    // Callers retry to their own deadlines, and sooner than the library would.
    settings.default_retry = false;
    Ok(settings)
}

fn authorities(cluster: &Cluster) -> Result<Option<Vec<Vec<u8>>>> {
    let text = match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
        (Some(data), _) => BASE64_STANDARD.decode(data.replace(['\r', '\n'], "")).context("its CA is not in base64")?,
        (None, Some(path)) => files::read(path).with_context(|| format!("cannot read {path}"))?,
        (None, None) => return Ok(None),
    };
    let blocks = pem::parse_many(text).context("its CA is not in PEM")?.into_iter();
    Ok(Some(blocks.filter(|block| block.tag() == "CERTIFICATE").map(pem::Pem::into_contents).collect()))
}

fn credentials(mut user: AuthInfo, cluster: &Cluster) -> Result<AuthInfo> {
    // The library reads these, and the token's again whenever it may have changed.
    for path in [&user.client_certificate, &user.client_key, &user.token_file].into_iter().flatten() {
        let is_unfit = fs::metadata(path).is_ok_and(|found| !found.is_file() || found.len() > files::MAX_BYTES);
        ensure!(!is_unfit, "{path} is not an ordinary file of up to {} MiB", files::MAX_BYTES >> 20);
    }
    if let Some(plugin) = user.exec.as_mut().filter(|plugin| plugin.provide_cluster_info) {
        plugin.cluster = Some(cluster.try_into()?);
    }
    Ok(user)
}
