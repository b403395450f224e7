//! What often keeps a node from its cluster, but may be meant or may yet mend itself. None of it stops a command.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use http::Uri;
use jiff::SignedDuration;
use nodectl_cluster::duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::{Endpoint, Host};
use nodectl_cluster::plan::Plan;
use nodectl_host::api;
use nodectl_host::health::Prober;
use tokio::net::lookup_host;
use tokio::time::timeout;

use crate::clients::api::Refusal;
use crate::environment::Environment;
use crate::runner::Step;

/// A new certificate is dated five minutes back, which is all the skew that it forgives.
const MOST_SKEW: SignedDuration = SignedDuration::from_mins(2);
const ENDPOINT_TIMEOUT: duration::Duration = duration::Duration::seconds(4);
const ANSWER_LIMIT: Duration = Duration::from_secs(2);

/// All that may stand between this host and the API server at this URL.
pub async fn of_server(server: &str) -> Option<Fault> {
    let url = server.parse::<Uri>().ok()?;
    let endpoint = Endpoint { port: url.port_u16(), ..url.host()?.parse().ok()? };
    if let Some(fault) = proxied(&endpoint).await {
        return Some(fault);
    }
    match unresolved(&endpoint.host).await {
        None => skewed(clock_lead(server).await?),
        fault => fault,
    }
}

/// The same for where a control plane's components connect, as they inherit the proxy's variables.
pub async fn of_control_plane(plan: &Plan) -> Vec<Fault> {
    let (cluster, mut faults) = (&plan.cluster, Vec::new());
    if let Some(endpoint) = &cluster.control_plane_endpoint {
        faults.extend(match proxied(endpoint).await {
            None => unresolved(&endpoint.host).await,
            fault => fault,
        });
    }
    if let Ok(own) = plan.local_api() {
        faults.extend(proxied(&own.into()).await);
    }
    for subnets in [&cluster.networking.service_subnet].into_iter().chain(&cluster.networking.pod_subnet) {
        let first = Endpoint { host: subnets.address(1).into(), port: None };
        faults.extend(proxied_as(&first, &subnets.primary.to_string()).await);
    }
    faults
}

/// Whether the server in an administrator's `kubeconfig` fails to answer as the cluster whose API server is at `own`.
pub async fn of_endpoint(environment: &Environment, kubeconfig: &Path, own: SocketAddr) -> Option<Fault> {
    let server = environment.kubeconfig(kubeconfig).ok()?.cluster().ok()?.server.clone();
    let api = environment.api_at(kubeconfig, ENDPOINT_TIMEOUT).await.ok()?;
    let error = api.version(&Step::new(drop)).await.err()?;
    // A refusal comes from the cluster, and an unfit certificate is told of elsewhere.
    if Refusal::code_of(&error).is_some() {
        return None;
    }
    let endpoint = server.trim_start_matches("https://");
    let fault = Fault::new(format!("the control-plane endpoint {endpoint} does not lead to this API server"))
        .evidence(vec![Fault::from_text(&error.root_cause().to_string()).message]);
    Some(fault.help(format!("have it forward TCP to {own}; until then kubectl, Services, DNS and `join` do not work")))
}

/// How far this host's clock is ahead of that of the API server at this URL, if that answers.
pub async fn clock_lead(server: &str) -> Option<SignedDuration> {
    timeout(ANSWER_LIMIT, Prober::new().ok()?.clock_lead(&format!("{server}/version"))).await.ok()?
}

pub fn skewed(lead: SignedDuration) -> Option<Fault> {
    let (minutes, side) = ((lead.as_secs().abs() + 30) / 60, if lead.is_negative() { "behind" } else { "ahead of" });
    let fault = Fault::new(format!("this host's clock is {minutes} minutes {side} the cluster's"));
    (lead.abs() > MOST_SKEW)
        .then(|| fault.help("set the one that is wrong, with NTP: certificates and tokens go by it"))
}

async fn proxied(endpoint: &Endpoint) -> Option<Fault> {
    proxied_as(endpoint, &endpoint.host.to_string()).await
}

/// `name` stands for the host, or for the range that it is in.
async fn proxied_as(endpoint: &Endpoint, name: &str) -> Option<Fault> {
    let proxy = api::proxy_for(&endpoint.url()).await?;
    let fault = Fault::new(format!("the cluster's traffic to {name} goes through the proxy {proxy}"));
    Some(fault.help(format!("unless that is meant, add {name} to NO_PROXY")))
}

async fn unresolved(host: &Host) -> Option<Fault> {
    let Host::Name(name) = host else { return None };
    let resolves = matches!(timeout(ANSWER_LIMIT, lookup_host((name.as_str(), 0))).await, Ok(Ok(_)));
    let fault = Fault::new(format!("the control-plane endpoint {name} does not resolve"));
    (!resolves).then(|| fault.help("give it a record in DNS, or a line in /etc/hosts on every node"))
}
