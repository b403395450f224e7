//! Tells etcd's other members where this one now is. A member that has data takes no notice of its own flag.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;
use nodectl_cluster::relocation::Relocation;
use nodectl_host::addresses;
use tokio::time::timeout;

use crate::clients::etcd::{self, Etcd, Member};
use crate::local;
use crate::preflight::BRIEFLY;
use crate::runner::Step;
use crate::setup::Setup;
use crate::waiting::{Poll, until};

/// A member that has been away for long needs a snapshot, which the leader sends to the address that it knows. Any
/// other catches up through its own connections, so this may fail.
pub async fn update_peer_urls_early(setup: &Setup, relocation: &Relocation, step: &Step) {
    let (environment, quiet) = (&setup.environment, Step::new(drop));
    let of_own_member =
        async { anyhow::Ok(client(setup)?.known_members().await?.into_iter().flat_map(|it| it.client_urls).collect()) };
    let of_cluster = async {
        let api = environment.api_at(paths::ADMIN_KUBECONFIG.as_ref(), Duration(BRIEFLY)).await?;
        etcd::advertised_urls(&api, &quiet).await
    };
    if !has_member(setup) {
        return;
    }
    let (own, advertised) = tokio::join!(timeout(BRIEFLY, of_own_member), of_cluster);
    let mut urls: Vec<String> =
        [own.ok().and_then(Result::ok).unwrap_or_default(), advertised.unwrap_or_default()].concat();
    urls.retain(|url| relocation.in_text(url) == *url);
    timeout(BRIEFLY * 3, async { tell(setup, &client(setup)?.at(&urls)?, relocation, step).await }).await.ok();
}

/// Says whether this member's own connections to its peers still come from the old address, which they check against
/// its certificate.
pub async fn tell_peers(setup: &Setup, relocation: &Relocation, step: &Step) -> Result<bool> {
    if !has_member(setup) {
        return Ok(false);
    }
    let (etcd, limit) = (client(setup)?, setup.timeouts.etcd_api_call);
    let look = async || {
        Ok(tell(setup, &etcd, relocation, step).await.map_or_else(|it| Poll::NotYet(it.to_string()), Poll::Done))
    };
    let untold = |why| Fault::new(format!("etcd has not taken this member's new address after {limit}: {why}"));
    let peers = until(limit, look).await?.map_err(untold)?.into_iter().flat_map(|member| member.peer_urls);
    let peers = peers.filter_map(|url| url.split_once("://")?.1.parse::<SocketAddr>().ok());
    let mut sources = peers.filter(|peer| peer.ip() != relocation.to).filter_map(addresses::source_towards);
    Ok(sources.any(|source| relocation.from.contains(&source)))
}

/// Gives the members as they then are.
async fn tell(setup: &Setup, etcd: &Etcd, relocation: &Relocation, step: &Step) -> Result<Vec<Member>> {
    let (own, mut members) = (local::manifest(&setup.environment.files, Component::Etcd)?, etcd.members().await?);
    for member in members.iter_mut().filter(|it| own.as_ref().and_then(|own| own.flag("name")) == Some(&it.name)) {
        let moved: Vec<_> = member.peer_urls.iter().map(|url| relocation.in_text(url)).collect();
        if moved != member.peer_urls {
            etcd.set_peer_urls(member.id, moved.clone()).await?;
            step.note(format!("etcd now knows {} at {}", member.label(), moved.join(",")));
            member.peer_urls = moved;
        }
    }
    Ok(members)
}

fn has_member(setup: &Setup) -> bool {
    matches!(local::manifest(&setup.environment.files, Component::Etcd), Ok(Some(_)))
}

fn client(setup: &Setup) -> Result<Etcd> {
    crate::etcd::client(&setup.environment.files).context("cannot reach etcd")
}
