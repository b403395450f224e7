//! Takes this node's member out of etcd, and deletes its data.

use std::cell::Cell;
use std::path::Path;

use anyhow::{Context, Result};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::etcd::data_directory;
use nodectl_cluster::manifests::{Component, flag};
use nodectl_cluster::paths::{self, RETIRED_ETCD_MANIFEST};
use nodectl_host::etcd_data;
use nodectl_host::runtime::{Runtime, labels};

use super::Reset;
use crate::clients::etcd::{self, Etcd};
use crate::etcd::attempt_removal;
use crate::preflight::runtime::answers;
use crate::runner::Step;
use crate::waiting::{Look, until};

const API_PATIENCE: Duration = Duration::seconds(3);
const DATA_IS_KEPT: &str = "its data is kept, as the other members may need it for a quorum; \
                            run `nodectl etcd remove-member` on one of them, and `nodectl reset` again to delete it";

pub async fn run(reset: &Reset, step: &Step) -> Result<()> {
    let (environment, files) = (&reset.environment, &reset.environment.files);
    let mut departure = Ok(());
    if let Some(manifest) = files.read(Component::Etcd.manifest_path())? {
        let has_peers = Cell::new(flag(&manifest, "initial-cluster").is_some_and(|peers| peers.contains(',')));
        let leave = leave(reset, &manifest, &has_peers, step);
        if let Err(error) = environment.act(step, "take this node's member out of etcd", leave).await {
            let fault = Fault::new(format!("cannot take this node's member out of etcd: {error:#}"));
            match has_peers.get() {
                true => departure = Err(fault.help(DATA_IS_KEPT)),
                false => {
                    step.warn(fault.help("if there are other control planes, run `nodectl etcd remove-member` on one"))
                }
            }
        }
        etcd_data::retire_manifest(files)?;
    }
    let Some(manifest) = files.read(RETIRED_ETCD_MANIFEST)? else {
        step.note("this node has no etcd member");
        return Ok(());
    };
    let stopped = environment.act(step, "stop etcd", stop(reset)).await;
    departure?;
    if let Some(directory) = data_directory(&manifest) {
        let delete = async {
            step.note(format!("deleting etcd's data in {directory}"));
            etcd_data::delete(Path::new(&directory))
        };
        environment.act(step, &format!("delete etcd's data in {directory}"), delete).await?;
    }
    files.remove(RETIRED_ETCD_MANIFEST)?;
    stopped
}

/// Corrects `has_peers` once etcd has said who its members are.
async fn leave(reset: &Reset, manifest: &[u8], has_peers: &Cell<bool>, step: &Step) -> Result<()> {
    let setting = |name| flag(manifest, name).with_context(|| format!("etcd's manifest has no --{name}"));
    let (own_url, ca_file) = (setting("initial-advertise-peer-urls")?, setting("trusted-ca-file")?);
    let pki_dir = ca_file.strip_suffix("/etcd/ca.crt").unwrap_or(&reset.configuration.certificates_dir);
    let connect = |urls: &[String]| Etcd::connect(&reset.environment.files, pki_dir, urls);

    let local: Vec<_> = setting("advertise-client-urls")?.split(',').map(String::from).collect();
    let members = match connect(&local)?.members().await {
        Ok(members) => members,
        Err(local_error) => connect(&other_urls(reset, step).await.context(local_error)?)?.members().await?,
    };
    let (own, others): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| member.is_at(&own_url));
    has_peers.set(others.iter().any(|member| !member.is_learner));
    let (Some(own), true) = (own.first(), has_peers.get()) else {
        step.note("there is no other member to take leave of");
        return Ok(());
    };
    // A member that removes itself may stop before it has answered.
    let etcd = connect(&others.into_iter().flat_map(|member| member.client_urls).collect::<Vec<_>>())?;
    let attempt = async || {
        let waiting = |why: &String| step.waiting(format!("waiting to leave etcd: {why}"));
        Ok(attempt_removal(&etcd, own.id).await.inspect_err(waiting).map_or_else(Look::NotYet, Look::Done))
    };
    until(reset.configuration.timeouts.etcd_api_call, attempt).await?.map_err(anyhow::Error::msg)?;
    step.note(format!("{} is no longer a member of etcd", own.name));
    Ok(())
}

/// Where the other members are, for when this node's own is down.
async fn other_urls(reset: &Reset, step: &Step) -> Result<Vec<String>> {
    let kubeconfig = reset.options.kubeconfig.as_deref().unwrap_or(Path::new(paths::ADMIN_KUBECONFIG));
    let api = reset.environment.api_at(kubeconfig, API_PATIENCE).await?;
    etcd::advertised_urls(&api, step).await
}

/// A running etcd would write new files while its old ones are deleted.
async fn stop(reset: &Reset) -> Result<()> {
    if !answers(&reset.socket) {
        return Ok(());
    }
    let runtime = Runtime::connect(&reset.socket.to_string())?;
    for sandbox in runtime.sandboxes(&[(labels::POD_NAMESPACE, "kube-system"), ("component", "etcd")]).await? {
        runtime.stop_sandbox(&sandbox.id).await?;
    }
    Ok(())
}
