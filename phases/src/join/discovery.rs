//! Finds the cluster and comes to trust it, by a token and a pin or by a file.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::ConfigMap;
use nodectl_cluster::config::{ApiEndpoint, MAX_FILE_BYTES, TokenDiscovery};
use nodectl_cluster::discovery::{self, CLUSTER_INFO, ClusterInfo, NEW_JOIN_COMMAND};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig, User};
use nodectl_cluster::pki::{Certificate, Profile};
use nodectl_cluster::token::BootstrapToken;
use nodectl_cluster::{paths, stored};
use nodectl_host::pki::{Credential, read_kubeconfig, trusted_by};
use tokio::time::Instant;

use super::Join;
use crate::clients::api::{Api, Refusal};
use crate::clients::download;
use crate::runner::Step;
use crate::waiting::{Poll, until};

/// How long a cluster that works may take to sign with a new token, and to honour it.
const TOKEN_GRACE: Duration = Duration::from_secs(10);
/// The same for a controller-manager that has just started, and must first wait out its predecessor's lease.
const SIGNER_GRACE: Duration = Duration::from_secs(60);
const CLUSTER_NAME: &str = "kubernetes";

/// Ways into the cluster.
pub struct Access {
    /// With the node's own certificate if it has one, which outlives any token.
    pub best: Kubeconfig,
    /// With the token if there is one, which alone may read the uploaded certificates.
    pub joiner: Kubeconfig,
}

pub async fn run(join: &Join, step: &Step) -> Result<Access> {
    let settings = &join.configuration.discovery;
    let with_token = |token: &BootstrapToken| User::with_token(settings.tls_bootstrap_token.as_ref().unwrap_or(token));
    let (cluster, user) = match (&settings.bootstrap_token, &settings.file) {
        (Some(settings @ TokenDiscovery { token: Some(token), api_server_endpoint: Some(endpoint), .. }), _) => {
            let named = endpoint.or_port(ApiEndpoint::DEFAULT_PORT).url();
            // A node that has joined needs no token, so the same command still works once the token has expired.
            let own = own_kubeconfig(join)?.and_then(|own| trusted_by(own.cluster().ok()?).ok());
            match own.and_then(|trusted| discovery::pinned(&trusted, &settings.ca_cert_hashes).ok()) {
                Some(trusted) if join.record.is_some() => {
                    let server = present_endpoint(join).unwrap_or(named);
                    (Cluster::new(server, Certificate::all_to_pem(&trusted)), Some(with_token(token)))
                }
                _ => (by_token(join, settings, token, named, step).await?, Some(with_token(token))),
            }
        }
        (_, Some(file)) => {
            let (cluster, user) = by_file(join, &file.kube_config_path, step).await?;
            (cluster, settings.tls_bootstrap_token.as_ref().map(User::with_token).or(user))
        }
        _ => return from_earlier_phases(join).map(|best| Access { joiner: best.clone(), best }),
    };
    let own = own_kubeconfig_for(join, &cluster)?.and_then(|own| own.user().cloned());
    let best = own.or(user.clone()).ok_or_else(|| {
        Fault::new("the discovery file holds no credentials")
            .help("pass --tls-bootstrap-token with a token of the cluster")
    })?;
    let as_user = |user| Kubeconfig::new(CLUSTER_NAME, cluster.clone(), "tls-bootstrap-token-user", user);
    Ok(Access { joiner: as_user(user.unwrap_or(best.clone())), best: as_user(best) })
}

/// For a run that names the same server as the last: the cluster may have moved since, and the node with it.
fn present_endpoint(join: &Join) -> Option<String> {
    let paths = [paths::ADMIN_KUBECONFIG, paths::KUBELET_KUBECONFIG];
    let own = paths.into_iter().find_map(|path| read_kubeconfig(&join.environment.files, path).ok()?)?;
    Some(own.cluster().ok()?.server.clone()).filter(|_| join.given.repeats(|node| node.server))
}

/// `kubelet.conf`, if it holds a certificate for this node's name that its own CA vouches for today.
pub fn own_kubeconfig(join: &Join) -> Result<Option<Kubeconfig>> {
    let is_valid = |own: &Kubeconfig| {
        let trusted = own.cluster().and_then(trusted_by).unwrap_or_default();
        Credential::of(own)
            .is_ok_and(|credential| credential.defects(&Profile::node_client(&join.name), &trusted).is_empty())
    };
    match read_kubeconfig(&join.environment.files, paths::KUBELET_KUBECONFIG) {
        // A damaged one is as good as none: the agent replaces it.
        Err(error) if error.is::<Fault>() => Ok(None),
        own => Ok(own?.filter(is_valid)),
    }
}

/// The same, if it is also of this cluster.
pub fn own_kubeconfig_for(join: &Join, cluster: &Cluster) -> Result<Option<Kubeconfig>> {
    Ok(own_kubeconfig(join)?.filter(|own| same_authority(own, cluster)))
}

pub fn same_authority(kubeconfig: &Kubeconfig, cluster: &Cluster) -> bool {
    let pins =
        |cluster: &Cluster| trusted_by(cluster).unwrap_or_default().iter().map(Certificate::pin).collect::<Vec<_>>();
    kubeconfig.cluster().is_ok_and(|own| pins(own).iter().any(|pin| pins(cluster).contains(pin)))
}

/// A token and its rights may be newer than what the API server has in its caches.
pub async fn wait_for_rights(join: &Join, api: &Api, step: &Step) -> Result<()> {
    let look = async || match api.entry(step, stored::CLUSTER).await {
        Err(error) if matches!(Refusal::code_of(&error), Some(401 | 403)) => {
            Ok(Poll::NotYet(error.root_cause().to_string()))
        }
        result => result.map(|_| Poll::Done(())),
    };
    Ok(until(TOKEN_GRACE, look).await?.map_err(|why| {
        Fault::new(format!("the cluster does not let {} read its configuration: {why}", join.name))
            .help(format!("the token is unknown, expired or not for joining; {NEW_JOIN_COMMAND}"))
    })?)
}

/// A phase that takes no discovery flags relies on what the phases before it wrote.
fn from_earlier_phases(join: &Join) -> Result<Kubeconfig> {
    let written = [paths::ADMIN_KUBECONFIG, paths::BOOTSTRAP_KUBECONFIG, paths::KUBELET_KUBECONFIG];
    let path = written.into_iter().find(|path| join.environment.files.exists(path));
    let path = path.ok_or_else(|| Fault::new("there is no word of which cluster to join").help(NEW_JOIN_COMMAND))?;
    join.environment.kubeconfig(Path::new(path))
}

async fn by_token(
    join: &Join,
    settings: &TokenDiscovery,
    token: &BootstrapToken,
    server: String,
    step: &Step,
) -> Result<Cluster> {
    let claimed = match signed_cluster(join, Cluster::unverified(&server), settings, token, step).await {
        Err(error) if Refusal::code_of(&error) == Some(401) => return by_copied_ca(join, settings, server),
        claimed => claimed?,
    };
    if settings.ca_cert_hashes.is_empty() {
        step.warn(Fault::new("the cluster's CA is not pinned: anyone who has the token could pose as the cluster"));
        return Ok(Cluster::new(server, Certificate::all_to_pem(&trusted_by(&claimed)?)));
    }
    // Only a connection that a pinned CA vouches for can say which other CAs to trust.
    let pinned = discovery::pinned(&trusted_by(&claimed)?, &settings.ca_cert_hashes)?;
    let verified = Cluster::new(&server, Certificate::all_to_pem(&pinned));
    let confirmed = signed_cluster(join, verified, settings, token, step).await?;
    step.note(format!("the cluster at {server} has the pinned CA and knows the token"));
    Ok(Cluster::new(server, Certificate::all_to_pem(&trusted_by(&confirmed)?)))
}

/// An API server that admits nobody anonymous cannot show its CA, and must not see the token before that is known.
fn by_copied_ca(join: &Join, settings: &TokenDiscovery, server: String) -> Result<Cluster> {
    let path = &join.configuration.ca_cert_path;
    let Some(pem) = join.environment.files.read(path)? else {
        let fault = Fault::new("the API server admits nobody anonymous, so it cannot show the cluster's CA");
        let help = format!("copy the file ca.crt from a control plane to {path} here, and run the same command again");
        return Err(fault.help(help).into());
    };
    let mut trusted = Certificate::all_from_pem(pem).map_err(|fault| fault.at(path))?;
    if !settings.ca_cert_hashes.is_empty() {
        trusted = discovery::pinned(&trusted, &settings.ca_cert_hashes).map_err(|fault| fault.at(path))?;
    }
    Ok(Cluster::new(server, Certificate::all_to_pem(&trusted)))
}

/// Waits for an API server that is not up yet, and for the signature of a token that may be good.
async fn signed_cluster(
    join: &Join,
    at: Cluster,
    settings: &TokenDiscovery,
    token: &BootstrapToken,
    step: &Step,
) -> Result<Cluster> {
    let (server, limit) = (at.server.clone(), join.configuration.timeouts.discovery);
    let api = anonymous(join, at).await?;
    // This first request waits for the server, and says why if it never answers.
    cluster_info(&api, step).await?;
    let (id, mut unsigned_since, mut is_accepted) = (token.id(), None, None);
    let look = async || {
        let info = match cluster_info(&api, step).await? {
            Poll::Done(info) => info,
            Poll::NotYet(why) => return Ok(Poll::NotYet(why)),
        };
        if let Some(cluster) = info.signed_by(token)? {
            return Ok(Poll::Done(cluster));
        }
        let waited = unsigned_since.get_or_insert_with(Instant::now).elapsed();
        if waited > TOKEN_GRACE && is_accepted.is_none() {
            is_accepted = accepts(join, &server, &info, settings, token, step).await?;
        }
        if is_accepted == Some(false) || is_accepted.is_none() && waited > SIGNER_GRACE {
            return Err(Fault::new(format!("the token {id} is unknown or expired")).help(NEW_JOIN_COMMAND).into());
        }
        step.waiting(format!("waiting for kube-controller-manager to sign {CLUSTER_INFO} with the token {id}"));
        Ok(Poll::NotYet(format!("the token {id} is unknown or expired")))
    };
    Ok(until(limit, look).await?.map_err(|why| match is_accepted {
        Some(true) => Fault::new(format!(
            "the cluster knows the token {id}, but has not signed {CLUSTER_INFO} with it within {limit}"
        ))
        .help("run `nodectl doctor` on a control plane: kube-controller-manager signs, if the token's usages include signing"),
        _ if unsigned_since.is_some() => Fault::new(why).help(NEW_JOIN_COMMAND),
        _ => Fault::new(format!("no cluster was found at {server} within {limit}: {why}"))
            .help("check the address, and that this host can reach it"),
    })?)
}

/// Whether the API server takes the token, which needs no controller-manager. None if it cannot be asked.
async fn accepts(
    join: &Join,
    server: &str,
    info: &ClusterInfo,
    settings: &TokenDiscovery,
    token: &BootstrapToken,
    step: &Step,
) -> Result<Option<bool>> {
    // Only a server with a pinned CA may see the token. One that is not also the node's may be for signing alone.
    let is_for_joining = join.configuration.discovery.tls_bootstrap_token.as_ref().is_none_or(|own| own == token);
    if settings.ca_cert_hashes.is_empty() || !is_for_joining {
        return Ok(None);
    }
    let pinned = discovery::pinned(&trusted_by(&info.cluster()?)?, &settings.ca_cert_hashes)?;
    let cluster = Cluster::new(server, Certificate::all_to_pem(&pinned));
    let kubeconfig = Kubeconfig::new(CLUSTER_NAME, cluster, "token", User::with_token(token));
    let api = join.environment.api(&kubeconfig, join.configuration.timeouts.discovery).await?;
    match api.get::<ConfigMap>(step, Some(discovery::NAMESPACE), CLUSTER_INFO).await {
        Err(error) => Refusal::code_of(&error).map(|code| Some(code != 401)).ok_or(error),
        Ok(_) => Ok(Some(true)),
    }
}

async fn anonymous(join: &Join, cluster: Cluster) -> Result<Api> {
    let kubeconfig = Kubeconfig::new(CLUSTER_NAME, cluster, "anonymous", User::default());
    join.environment.api(&kubeconfig, join.configuration.timeouts.discovery).await
}

/// `init` publishes it a moment after the API server is up.
async fn cluster_info(api: &Api, step: &Step) -> Result<Poll<ClusterInfo>> {
    let why = match api.get::<ConfigMap>(step, Some(discovery::NAMESPACE), CLUSTER_INFO).await {
        Ok(Some(found)) => return Ok(Poll::Done(ClusterInfo(found.data.unwrap_or_default()))),
        Ok(None) => "it does not exist".into(),
        Err(error) if Refusal::code_of(&error) == Some(403) => "anonymous users may not read it".to_owned(),
        Err(error) => return Err(error),
    };
    step.waiting(format!("waiting for {CLUSTER_INFO}: {why}"));
    Ok(Poll::NotYet(format!("{CLUSTER_INFO}: {why}")))
}

/// The file is trusted as it is. The cluster then says which CAs it has today, if it lets us ask.
async fn by_file(join: &Join, location: &str, step: &Step) -> Result<(Cluster, Option<User>)> {
    let kubeconfig = if location.starts_with("https://") {
        let fetched = download::fetch(location, MAX_FILE_BYTES as usize).await;
        Kubeconfig::parse(&fetched.with_context(|| format!("cannot fetch {}", download::shown(location)))?)?
    } else {
        join.environment.kubeconfig(Path::new(location))?
    };
    let given = kubeconfig.cluster()?.clone();
    if !given.is_verified() {
        let fault = Fault::new("with http:// or insecure-skip-tls-verify, whoever answers could pose as the cluster");
        return Err(fault.at(download::shown(location)).help("name an https:// server and its CA").into());
    }
    trusted_by(&given).map_err(|fault| fault.at(download::shown(location)))?;
    let user = kubeconfig.user().filter(|user| **user != User::default()).cloned();
    let api = anonymous(join, given.clone()).await?;
    let current = match api.get::<ConfigMap>(step, Some(discovery::NAMESPACE), CLUSTER_INFO).await {
        Ok(found) => found.and_then(|found| ClusterInfo(found.data?).cluster().ok()?.certificate_authority_data),
        Err(error) if Refusal::code_of(&error).is_some() => None,
        Err(error) => return Err(error),
    };
    Ok((Cluster { certificate_authority_data: current.or(given.certificate_authority_data.clone()), ..given }, user))
}
