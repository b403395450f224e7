//! Whether the node is where, and as, the cluster has it.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::settings::SnapshotSchedule;
use nodectl_cluster::{paths, stored};
use nodectl_host::diversion::Diversions;
use nodectl_host::snapshots::Snapshots;

use super::cluster::API_TIMEOUT;
use super::{LocalNode, Seen};
use crate::clients::api::Api;
use crate::environment::Environment;
use crate::local::Local;
use crate::preflight::Checks;
use crate::relocation;
use crate::request::Options;
use crate::runner::{Step, faults_of};
use crate::settings::proposal::{Proposal, as_last_time};
use crate::settings::{NO_AGENT, fixed, store};

const NO_CLUSTER: Seen = Seen::Not("the cluster does not answer");
/// For the snapshot itself, and for an agent that has just started.
const SNAPSHOT_LEEWAY: SignedDuration = SignedDuration::from_mins(10);

pub async fn address(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    match relocation::unfinished(&local_node.environment)? {
        Some(relocation) if relocation.only_names_are_left => {
            let fault = Fault::new("a certificate still names the address that this node has moved from");
            let help = format!("take that off the host, and run `nodectl move --address {}` again", relocation.to);
            checks.step().warn(fault.help(help));
        }
        Some(relocation) => return Err(relocation::unfinished_fault(&relocation).into()),
        None => {}
    }
    relocation::lost_address(&local_node.environment).await?.map_or(Ok(()), Err)?;
    for diversion in Diversions::installed()?.iter() {
        let help =
            "this node works, and your own kubeconfig may not; bring the endpoint back, or give the cluster another";
        checks.step().warn(Fault::new(format!("the cluster's endpoint {diversion}")).help(help));
    }
    Ok(Seen::Well("this host has the node's address".into()))
}

/// A fault where the node lacks something that is stored, and a warning where it only has edits of its own.
pub async fn settings(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    // Whatever keeps the cluster from answering is told by the other examinations.
    let (environment, quiet) = (&local_node.environment, Step::new(drop));
    let Some((local, api)) = connect(environment).await else { return Ok(NO_CLUSTER) };
    let stored = store::read(&api, local.is_control_plane(), &quiet).await?;
    let setup = as_last_time(local.setup(environment, stored.cluster()?, &Options::default()).await?)?;
    let settled = fixed::compare(&setup, &quiet).await.unwrap_or_default();
    if let Some((_, own, cluster)) = settled.iter().find(|(what, old, new)| *what == fixed::VERSION && old != new) {
        let fault = Fault::new(format!("this node is at {own}, and the stored settings at {cluster}"));
        checks.step().warn(fault.help("`nodectl upgrade plan`, on a control plane, says what to run"));
        return Ok(Seen::Well("an upgrade is under way".into()));
    }
    let proposal = Proposal::new(&setup, api, stored.clone(), stored, &quiet).await?;
    if proposal.is_empty() {
        return Ok(Seen::Well("this node is at the stored settings".into()));
    }
    let fault = Fault::new("this node differs from the stored settings").evidence(proposal.summary()?);
    let fault = fault.help("`nodectl config diff` shows how, and `nodectl config apply` brings it to them");
    if proposal.is_behind()? {
        checks.find(fault)
    } else {
        checks.step().warn(fault)
    }
    Ok(Seen::Well("this node has the stored settings, and also edits of its own".into()))
}

pub async fn snapshots(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    if !local_node.is_control_plane() {
        return Ok(Seen::Not("a worker takes none"));
    }
    let Ok(snapshots) = Snapshots::find() else { return Ok(Seen::Not("it has no usable kubelet.conf")) };
    let last = snapshots.all.last().zip(snapshots.age());
    let seen = last.map(|(last, age)| format!("the last is {:#} old: {}", whole(age), last.path.display()));
    let Some((_, api)) = connect(&local_node.environment).await else { return Ok(seen.map_or(NO_CLUSTER, Seen::Well)) };
    let keys = store::own_key_texts(&api, checks.step()).await?;
    let Some(SnapshotSchedule { interval, .. }) = SnapshotSchedule::of(&keys)? else {
        return Ok(Seen::Not("none are scheduled; `nodectl config apply --snapshot-interval 6h` turns them on"));
    };
    if local_node.record.is_none() {
        return Ok(Seen::Not(NO_AGENT));
    }
    // With none so far, the time counts from when the schedule was last written down here.
    let begun = [paths::APPLIED_SETTINGS, paths::NODE_RECORD]
        .into_iter()
        .filter_map(|path| Timestamp::try_from(std::fs::metadata(path).ok()?.modified().ok()?).ok());
    let waited =
        snapshots.age().or(begun.max().map(|begun| Timestamp::now().duration_since(begun))).unwrap_or_default();
    let bytes = last.and_then(|(last, _)| last.path.metadata().ok()).map_or(0, |found| found.len());
    let obstacle = snapshots.in_the_way_of(bytes).err();
    if waited > SignedDuration::try_from(interval.0)?.saturating_add(SNAPSHOT_LEEWAY) {
        let fault =
            Fault::new(format!("no snapshot has been taken for {:#}, and one is due every {interval}", whole(waited)));
        checks.find(
            fault.help(
                "see the Node's SnapshotFailed events; an agent of an earlier release takes none until it restarts",
            ),
        );
    }
    obstacle.iter().flat_map(faults_of).for_each(|fault| checks.step().warn(fault));
    Ok(Seen::Well(seen.unwrap_or("the first is yet to be taken".into())))
}

fn whole(age: SignedDuration) -> SignedDuration {
    SignedDuration::from_secs(age.as_secs())
}

async fn connect(environment: &Environment) -> Option<(Local, Api)> {
    let local = Local::examine(environment).ok()?;
    let api = local.api(environment, API_TIMEOUT).await.ok()?;
    api.entry(&Step::new(drop), stored::CLUSTER).await.ok()??;
    Some((local, api))
}
