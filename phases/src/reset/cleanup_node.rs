//! Removes all that made this machine a node, in named steps, and carries on past one that fails.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::{StreamExt, stream};
use nodectl_cluster::config::UnmountFlag;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::paths;
use nodectl_cluster::pki::{Ca, Identity, Leaf, SERVICE_ACCOUNT_KEY, SERVICE_ACCOUNT_PUBLIC_KEY};
use nodectl_host::diversion::Diversions;
use nodectl_host::files::names_in;
use nodectl_host::machine::displacement;
use nodectl_host::runtime::{Runtime, labels};
use nodectl_host::{durable, etcd_data, kernel, mounts, pod_network, services};

use super::Reset;
use crate::preflight::runtime::answers;
use crate::runner::{Step, faults_of};
use crate::setup::{agent, surroundings};
use crate::waiting::{Poll, until};

const PODS_AT_ONCE: usize = 8;
/// The runtime may still be busy with what the agent or the kubelet last asked of it.
const REMOVAL_LIMIT: Duration = Duration::from_secs(30);

pub async fn run(reset: &Reset, step: &Step) -> Result<()> {
    let mut cleanup = Cleanup { reset, step, faults: Faults::default() };
    cleanup.attempt("remove the node agent", services::remove_agent()).await;
    cleanup.attempt("end any failover to another API server", async { Diversions::default().install() }).await;
    cleanup.attempt("stop the kubelet", services::stop_kubelet()).await;
    // The runtime cannot remove a pod once its network's configuration is gone.
    if cleanup.attempt("remove the pods", remove_pods(reset, step)).await {
        let (config_dir, bin_dirs) = surroundings::cni_directories(&reset.environment, &reset.socket).await;
        let remove = async { pod_network::remove(&config_dir).await.and(pod_network::cni::uninstall(&bin_dirs)) };
        cleanup.attempt("remove the built-in pod network", remove).await;
    } else {
        step.notice("the pod network stays until the pods are gone: run `nodectl reset` again");
    }
    let is_forced = reset.configuration.unmount_flags.contains(&UnmountFlag::Force);
    let unmount =
        |path: &Path| if is_forced { mounts::force_unmount_beneath(path) } else { mounts::unmount_beneath(path) };
    cleanup.attempt("unmount the pods' volumes", async { unmount(Path::new(paths::KUBELET_DIR)) }).await;

    if let Ok(root) = fs::read_link(paths::ROOT_DIR_IN_USE) {
        cleanup
            .attempt(&format!("delete the agent's files in {}", root.display()), async {
                clear_root_dir(&root, unmount)
            })
            .await;
    }
    // Before the flags that name it are deleted.
    if let Some(directory) = agent::written_flags(&reset.environment.files).ok().and_then(|flags| flags.cert_dir) {
        cleanup
            .attempt(&format!("delete the node's keys in {}", directory.display()), async {
                clear_cert_dir(&directory)
            })
            .await;
    }
    cleanup.attempt("retire etcd's manifest", async { etcd_data::retire_manifest(&reset.environment.files) }).await;
    let certificates = reset.configuration.certificates_dir.trim_end_matches('/');
    let mut directories =
        vec![paths::MANIFESTS_DIR, paths::KUBELET_DIR, paths::POD_LOGS_DIR, paths::CONTAINER_LOGS_DIR];
    let is_ours_alone = certificates == paths::PKI_DIR && !Path::new(certificates).is_symlink();
    directories.extend(is_ours_alone.then_some(paths::PKI_DIR));
    directories.extend(reset.configuration.cleanup_tmp_dir.then_some(paths::BACKUPS_DIR));
    for directory in directories {
        cleanup.attempt(&format!("empty {directory}"), async { mounts::empty_directory(directory) }).await;
    }
    cleanup.attempt("delete the certificates and kubeconfigs", async { delete_credentials(certificates) }).await;
    cleanup.attempt("delete the kernel settings for later boots", async { kernel::forget() }).await;
    cleanup.attempt("unmask the kubelet", async { services::unmask_kubelet().await.map(drop) }).await;
    let forget = async {
        paths::PASSING_STATE
            .into_iter()
            .chain([
                displacement::NOTE,
                paths::VIRTUAL_ADDRESS,
                paths::API_SERVERS,
                paths::APPLIED_SETTINGS,
                paths::NODE_RECORD,
            ])
            .try_for_each(|it| durable::remove(it).map(drop))
    };
    cleanup.attempt("forget how the node was set up", forget).await;

    cleanup.faults.into_result()?;
    step.notice(
        "kube-proxy's rules, other CNI configurations, images and the cluster's Node object are left as they are",
    );
    if !reset.configuration.cleanup_tmp_dir && names_in(Path::new(paths::BACKUPS_DIR)).is_ok_and(|all| !all.is_empty())
    {
        let backups = paths::BACKUPS_DIR;
        step.notice(format!("so are the backups in {backups}, which may hold Secrets: --cleanup-tmp-dir deletes them"));
    }
    if names_in(Path::new(paths::SNAPSHOTS_DIR)).is_ok_and(|all| !all.is_empty()) {
        step.notice(format!(
            "so are the snapshots in {}, which hold the cluster's keys and Secrets",
            paths::SNAPSHOTS_DIR
        ));
    }
    Ok(())
}

struct Cleanup<'a> {
    reset: &'a Reset,
    step: &'a Step,
    faults: Faults,
}

impl Cleanup<'_> {
    /// Whether it succeeded.
    async fn attempt(&mut self, what: &str, action: impl Future<Output = Result<()>>) -> bool {
        let action = async { action.await.inspect(|()| self.step.note(format!("done: {what}"))) };
        let Err(error) = self.reset.environment.act(self.step, what, action).await else { return true };
        self.faults.extend(faults_of(&error).into_iter().map(|fault| fault.about(format!("cannot {what}"))));
        false
    }
}

async fn remove_pods(reset: &Reset, step: &Step) -> Result<()> {
    let socket = &reset.socket;
    if !answers(socket) {
        // Containers outlive their runtime, so a node's may still be running.
        let fault = Fault::new(format!("the container runtime at {socket} does not answer"));
        if reset.environment.files.exists(paths::KUBELET_CONFIG) {
            return Err(fault.help("start it, and run `nodectl reset` again").into());
        }
        step.warn(fault);
        return Ok(());
    }
    let runtime = Runtime::connect(&socket.to_string())?;
    let remove = async |id: String, name: String| {
        let attempt = async || {
            let removal = runtime.stop_sandbox(&id).await.and(runtime.remove_sandbox(&id).await);
            removal.inspect_err(|_| step.waiting(format!("waiting to remove the pod {name}")))
        };
        retry_removal(attempt).await.with_context(|| format!("pod {name}"))
    };
    // A sandbox without the label is not a pod: somebody made it by hand.
    let pods = runtime.sandboxes(&[]).await?.into_iter();
    let removals = pods.filter_map(|mut sandbox| Some(remove(sandbox.id, sandbox.labels.remove(labels::POD_NAME)?)));
    stream::iter(removals).buffer_unordered(PODS_AT_ONCE).collect::<Vec<_>>().await.into_iter().collect()
}

pub(super) async fn retry_removal(removal: impl AsyncFn() -> nodectl_host::runtime::Result<()>) -> Result<()> {
    let attempt = async || Ok(removal().await.map_or_else(|error| Poll::NotYet(error.to_string()), Poll::Done));
    until(REMOVAL_LIMIT, attempt).await?.map_err(anyhow::Error::msg)
}

/// It may hold more than the agent's files, so these go by name. The link to it goes last, for a second try.
fn clear_root_dir(root: &Path, unmount: impl Fn(&Path) -> Result<()>) -> Result<()> {
    for path in paths::IN_ROOT_DIR.map(|name| root.join(name)) {
        path.is_dir().then(|| unmount(&path)).transpose()?;
        mounts::remove_tree(&path)?;
    }
    durable::remove(paths::ROOT_DIR_IN_USE).map(drop)
}

fn clear_cert_dir(directory: &Path) -> Result<()> {
    let is_own = |name: &String| {
        let is_rotated = name.starts_with("kubelet-client-") || name.starts_with("kubelet-server-");
        is_rotated && name.ends_with(".pem") || name == "kubelet.crt" || name == "kubelet.key"
    };
    names_in(directory)?.into_iter().filter(is_own).try_for_each(|name| durable::remove(directory.join(name)).map(drop))
}

/// A directory that the operator chose may hold more than a cluster's certificates, so these go by name.
fn delete_credentials(certificates: &str) -> Result<()> {
    let stems = Ca::ALL.map(Ca::stem).into_iter().chain(Leaf::ALL.map(Leaf::stem));
    let pairs = stems.flat_map(|stem| [format!("{stem}.crt"), format!("{stem}.key")]);
    let names = pairs.chain([SERVICE_ACCOUNT_KEY, SERVICE_ACCOUNT_PUBLIC_KEY].map(String::from));
    let kubeconfigs = Identity::ALL.map(|identity| Path::new(paths::KUBERNETES_DIR).join(identity.file_name()));
    let files = names
        .map(|name| Path::new(certificates).join(name))
        .chain(kubeconfigs)
        .chain([paths::BOOTSTRAP_KUBECONFIG.into()]);
    files.map(|file| durable::remove(file).map(drop)).fold(Ok(()), Result::and)
}
