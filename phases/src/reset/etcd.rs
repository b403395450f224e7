//! Takes this node's member out of etcd, and deletes its data.

use std::path::Path;

use anyhow::{Context, Result};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::etcd::data_directory;
use nodectl_cluster::manifests::{Component, flag};
use nodectl_cluster::paths::{self, RETIRED_ETCD_MANIFEST};
use nodectl_host::etcd_data;
use nodectl_host::runtime::{Runtime, labels};
use tokio::time::timeout;

use super::Reset;
use crate::clients::etcd::{self, Etcd, Member};
use crate::etcd::take_out;
use crate::preflight::BRIEFLY;
use crate::preflight::runtime::answers;
use crate::runner::Step;

const API_PATIENCE: Duration = Duration::seconds(3);
const DATA_IS_KEPT: &str = "its data is kept, as the other members may need it for a quorum; \
                            run `nodectl etcd remove-member` on one of them, and `nodectl reset` again to delete it";

pub async fn run(reset: &Reset, step: &Step) -> Result<()> {
    let (environment, files) = (&reset.environment, &reset.environment.files);
    let mut departure = Ok(());
    if let Some(manifest) = files.read(Component::Etcd.manifest_path())? {
        departure = environment.act(step, "take this node's member out of etcd", leave(reset, &manifest, step)).await;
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

/// Fails only where other members may need this one's data.
async fn leave(reset: &Reset, manifest: &[u8], step: &Step) -> Result<()> {
    let failed = |error: anyhow::Error| Fault::new(format!("cannot take this node's member out of etcd: {error:#}"));
    let outcome = match members(reset, manifest, step).await {
        Ok(members) => remove_own(reset, manifest, members, step).await,
        Err(error) if may_have_peers(reset, manifest).await => Err(error),
        Err(error) => {
            step.warn(failed(error).help("if there are other control planes, run `nodectl etcd remove-member` on one"));
            Ok(())
        }
    };
    Ok(outcome.map_err(|error| failed(error).help(DATA_IS_KEPT))?)
}

/// Those that a quorum agrees on.
async fn members(reset: &Reset, manifest: &[u8], step: &Step) -> Result<Vec<Member>> {
    let etcd = client(reset, manifest)?;
    match etcd.members().await {
        Ok(members) => Ok(members),
        Err(local_error) => etcd.at(&other_urls(reset, step).await.context(local_error)?)?.members().await,
    }
}

/// With no quorum to ask. The founder's manifest names no peer, however many have joined since.
async fn may_have_peers(reset: &Reset, manifest: &[u8]) -> bool {
    let known = timeout(BRIEFLY, async { client(reset, manifest)?.known_members().await });
    flag(manifest, "initial-cluster").is_some_and(|peers| peers.contains(','))
        || matches!(known.await, Ok(Ok(members)) if members.iter().filter(|member| !member.is_learner).count() > 1)
}

async fn remove_own(reset: &Reset, manifest: &[u8], members: Vec<Member>, step: &Step) -> Result<()> {
    let own_urls = setting(manifest, "initial-advertise-peer-urls")?;
    let (own, others): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| member.is_at(&own_urls));
    let Some(own) = own.first().filter(|_| others.iter().any(|member| !member.is_learner)) else {
        step.note("there is no other member to take leave of");
        return Ok(());
    };
    // A member that removes itself may stop before it has answered.
    let urls: Vec<_> = others.into_iter().flat_map(|member| member.client_urls).collect();
    let (etcd, limit) = (client(reset, manifest)?.at(&urls)?, reset.configuration.timeouts.etcd_api_call);
    take_out(&etcd, own.id, limit, "leave etcd", step).await?.map_err(anyhow::Error::msg)?;
    step.note(format!("{} is no longer a member of etcd", own.name));
    Ok(())
}

/// A client of this node's own member.
fn client(reset: &Reset, manifest: &[u8]) -> Result<Etcd> {
    let ca_file = setting(manifest, "trusted-ca-file")?;
    let pki_dir = ca_file.strip_suffix("/etcd/ca.crt").unwrap_or(&reset.configuration.certificates_dir);
    let urls: Vec<_> = setting(manifest, "advertise-client-urls")?.split(',').map(String::from).collect();
    Etcd::connect(&reset.environment.files, pki_dir, &urls)
}

fn setting(manifest: &[u8], name: &str) -> Result<String> {
    flag(manifest, name).with_context(|| format!("etcd's manifest has no --{name}"))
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
