//! This node's etcd member: how to reach it, and whether it is safe to restart.

use std::path::{Path, PathBuf};

use anyhow::Result;
use futures::future::join_all;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::paths;
use nodectl_cluster::upgrade::Installed;
use nodectl_host::{machine, mounts};

use super::Replacement;
use crate::clients::api::Api;
use crate::clients::etcd::{self, Etcd, Member};
use crate::etcd::member_health::MemberHealth;
use crate::local;
use crate::preflight::Checks;
use crate::runner::Step;
use crate::setup::Setup;
use crate::waiting::{Poll, until};

/// A client of this node's member, or of the others if it has none, and the members once a quorum has answered.
pub async fn reach(setup: &Setup, api: &Api, step: &Step) -> Result<(Etcd, Vec<Member>)> {
    let own = local::manifest(&setup.environment.files, Component::Etcd)?;
    let urls = match own.as_ref().and_then(|own| own.flag("advertise-client-urls")) {
        Some(urls) => urls.split(',').map(String::from).collect(),
        None => etcd::advertised_urls(api, step).await?,
    };
    let etcd = Etcd::connect(&setup.environment.files, &setup.plan.cluster.certificates_dir, &urls)?;
    let look = async || {
        let members = etcd.members().await.inspect_err(|error| step.waiting(format!("waiting for etcd: {error}")));
        Ok(members.map_or_else(|error| Poll::NotYet(error.to_string()), Poll::Done))
    };
    let limit = setup.timeouts.etcd_api_call;
    let members =
        until(limit, look).await?.map_err(|why| Fault::new(format!("etcd has not answered for {limit}: {why}")))?;
    Ok((etcd, members))
}

/// What must hold before `replacements` begin. Time passes after preflight, so the phase that makes them asks again.
pub async fn check(checks: &mut Checks<'_>, setup: &Setup, api: &Api, replacements: &[Replacement]) -> Result<()> {
    let Some(written) = local::manifest(&setup.environment.files, Component::Etcd)? else { return Ok(()) };
    let Some(data) = written.etcd_data_directory().map(PathBuf::from).filter(|_| !replacements.is_empty()) else {
        return Ok(());
    };
    room(checks, Path::new(paths::BACKUPS_DIR), &data.join("member/snap"), "a snapshot")?;
    let Some(replacement) = replacements.iter().find(|it| it.component == Component::Etcd) else { return Ok(()) };
    same_data(&written, &replacement.new).unwrap_or_else(|fault| checks.refuse("EtcdData", fault));
    let (etcd, members) = reach(setup, api, checks.step()).await?;
    if members.len() == 1 {
        room(checks, &data, &data.join("member"), "a copy")?;
    }
    // A member whose node is gone has no mirror pod, so only etcd itself can tell of it.
    let last = replacements.iter().rfind(|it| it.component == Component::Etcd).unwrap_or(replacement).new.image();
    let minor = |image| Installed::of_image(image).numbers().map(|(_, minor, _)| minor);
    let own_urls = written.flag("initial-advertise-peer-urls").unwrap_or_default();
    if minor(last) != minor(written.image())
        && let Some(fault) = MemberHealth::check(&etcd, members.clone()).await.too_old_for(last, own_urls)
    {
        checks.refuse("EtcdMembers", fault.help("bring its node back and upgrade it, or remove that member"));
    }
    // Restarting a member while another is away can cost the quorum.
    let voters: Vec<_> = members.into_iter().filter(|member| !member.is_learner).collect();
    let ask = voters.iter().map(async |member| etcd.at(&member.client_urls)?.members().await);
    for (member, answer) in voters.iter().zip(join_all(ask).await) {
        if let Err(error) = answer {
            let fault = Fault::new(format!("the etcd member {} does not answer: {error:#}", member.name));
            checks.fail("EtcdMembers", fault.help("bring it back or remove it, before this node's is restarted"));
        }
    }
    Ok(())
}

/// On a directory without its data, etcd founds a new and empty cluster, and is healthy.
fn same_data(old: &Manifest, new: &Manifest) -> Result<(), Fault> {
    let pairs = [(old.etcd_data_directory(), new.etcd_data_directory()), (old.flag("data-dir"), new.flag("data-dir"))];
    let Some((old, new)) = pairs.into_iter().find(|(old, new)| old.map(Path::new) != new.map(Path::new)) else {
        return Ok(());
    };
    let [old, new] = [old, new].map(|place| place.unwrap_or("an unknown place"));
    let help = "make etcd.local.dataDir in the ConfigMap kube-system/kubeadm-config, or a patch, say where it is";
    Err(Fault::new(format!("etcd has its data in {old}, and would look for it in {new}")).help(help))
}

/// Twice the size, since etcd itself may live on that file system and must not run out.
fn room(checks: &mut Checks, place: &Path, source: &Path, what: &str) -> Result<()> {
    let (free, needed) = (machine::free_bytes(place)?, mounts::disk_usage(source)?.saturating_mul(2));
    if free < needed {
        let (free, needed, place) = (free >> 20, needed.div_ceil(1 << 20), place.display());
        let fault = Fault::new(format!("{place} has {free} MiB free, and {what} of etcd's data wants {needed} MiB"));
        checks.fail("DiskSpace", fault.help(format!("earlier backups are under {}", paths::BACKUPS_DIR)));
    }
    Ok(())
}
