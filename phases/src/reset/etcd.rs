//! Takes this node's member out of etcd, and deletes its data.

use std::path::Path;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Pod;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Component, flag};
use nodectl_cluster::{paths, yaml};
use nodectl_host::durable::PRIVATE;
use nodectl_host::files::names_in;
use nodectl_host::mounts;
use nodectl_host::runtime::{Runtime, labels};

use super::Reset;
use crate::clients::etcd::{self, Etcd};
use crate::preflight::runtime::answers;
use crate::runner::Step;
use crate::waiting::{Look, until};

/// The manifest while its pod is being stopped: hidden from the agent, but still telling a rerun where the data is.
const RETIRED_MANIFEST: &str = "/etc/kubernetes/manifests/.etcd.yaml.retired";
const API_PATIENCE: Duration = Duration::seconds(3);

pub async fn run(reset: &Reset, step: &Step) -> Result<()> {
    let (environment, files) = (&reset.environment, &reset.environment.files);
    let Some(manifest) = files.read(Component::Etcd.manifest_path())?.or(files.read(RETIRED_MANIFEST)?) else {
        step.note("this node has no etcd member");
        return Ok(());
    };
    if let Err(error) =
        environment.act(step, "take this node's member out of etcd", leave(reset, &manifest, step)).await
    {
        let help = "if the cluster has other control planes, run `etcdctl member remove` on one of them";
        step.warn(Fault::new(format!("cannot take this node's member out of etcd: {error:#}")).help(help));
    }
    files.write(RETIRED_MANIFEST, &manifest, PRIVATE)?;
    files.remove(Component::Etcd.manifest_path())?;
    let stopped = environment.act(step, "stop etcd", stop(reset)).await;
    if let Some(directory) = data_directory(&manifest) {
        environment
            .act(step, &format!("delete etcd's data in {directory}"), async { delete_data(&directory, step) })
            .await?;
    }
    files.remove(RETIRED_MANIFEST)?;
    stopped
}

async fn leave(reset: &Reset, manifest: &[u8], step: &Step) -> Result<()> {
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
    let (Some(own), true) = (own.first(), others.iter().any(|member| !member.is_learner)) else {
        step.note("there is no other member to take leave of");
        return Ok(());
    };
    // A member that removes itself may stop before it has answered.
    let etcd = connect(&others.into_iter().flat_map(|member| member.client_urls).collect::<Vec<_>>())?;
    let attempt = async || {
        let Err(error) = etcd.remove(own.id).await else { return Ok(Look::Done(())) };
        if etcd.members().await.is_ok_and(|members| members.iter().all(|member| member.id != own.id)) {
            return Ok(Look::Done(()));
        }
        step.waiting(format!("waiting to leave etcd: {error}"));
        Ok(Look::NotYet(error.to_string()))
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

/// The host's side of the volume `etcd-data`, which is not always the container's.
fn data_directory(manifest: &[u8]) -> Option<String> {
    let pod: Pod = yaml::from_str(&yaml::decode(manifest).ok()?).ok()?;
    let volume = pod.spec?.volumes?.into_iter().find(|volume| volume.name == "etcd-data")?;
    Some(volume.host_path?.path)
}

/// Only what etcd itself keeps there goes, in case the directory holds more.
fn delete_data(directory: &str, step: &Step) -> Result<()> {
    let names = names_in(Path::new(directory))?.into_iter();
    for name in names.filter(|name| name == "member" || name.starts_with("member.")) {
        mounts::remove_tree(Path::new(directory).join(name))?;
    }
    step.note(format!("deleting etcd's data in {directory}"));
    Ok(())
}
