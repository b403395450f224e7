//! The machine as a run may treat it. `--dry-run` and `--rootfs` end here, so that phases need not know of them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::paths;
use nodectl_cluster::record::NodeRecord;
use nodectl_cluster::settings::Applied;
use nodectl_host::files::Files;
use nodectl_host::lock::Lock;
use nodectl_host::pki::read_kubeconfig;
use nodectl_host::{durable, machine, node_record};

use crate::clients::api::Api;
use crate::request::Options;
use crate::runner::Step;
use crate::waiting::{Poll, until};

/// The agent takes the lock for a moment when it renews certificates.
const LOCK_TIMEOUT: Duration = Duration::seconds(3);

pub struct Environment {
    pub files: Files,
    is_dry_run: bool,
    rootfs: Option<PathBuf>,
    lock: OnceCell<Lock>,
}

impl Environment {
    pub fn new(options: &Options) -> Self {
        let files = Files::new(options.rootfs.clone(), options.dry_run);
        Self { files, is_dry_run: options.dry_run, rootfs: options.rootfs.clone(), lock: OnceCell::new() }
    }

    /// Shuts other runs out for as long as this one lasts, and clears away what a killed one was writing.
    pub async fn lock(&self) -> Result<()> {
        if !self.may_change_node() || self.lock.get().is_some() {
            return Ok(());
        }
        let attempt = async || match self.rootfs.as_deref().map_or_else(Lock::take, Lock::take_root) {
            Err(error) if error.is::<Fault>() => Ok(Poll::NotYet(error.to_string())),
            taken => taken.map(Poll::Done),
        };
        let lock = until(LOCK_TIMEOUT, attempt).await?.map_err(|why| Fault::from_text(&why))?;
        self.lock.get_or_init(|| lock);
        [paths::KUBERNETES_DIR, paths::MANIFESTS_DIR, paths::KUBELET_DIR, paths::KUBELET_PKI_DIR, paths::STATE_DIR]
            .into_iter()
            .try_for_each(|directory| self.remove_drafts(directory))?;
        self.remove_pki_drafts(paths::PKI_DIR)
    }

    /// The same for a directory of certificates, which the configuration may name.
    pub fn remove_pki_drafts(&self, directory: &str) -> Result<()> {
        self.remove_drafts(directory).and(self.remove_drafts(&format!("{directory}/etcd")))
    }

    fn remove_drafts(&self, directory: &str) -> Result<()> {
        self.lock.get().map_or(Ok(()), |_| durable::remove_drafts(&self.files.resolve(directory)))
    }

    /// Anyone else can write only to directories of their own.
    fn may_change_node(&self) -> bool {
        !self.is_dry_run && (self.rootfs.is_some() || machine::is_root())
    }

    /// Does something to the running system, or waits for its effect. A dry run only says so, and gets the default.
    pub async fn act<T: Default>(&self, step: &Step, what: &str, action: impl Future<Output = Result<T>>) -> Result<T> {
        if self.is_dry_run {
            step.note(format!("would {what}"));
            return Ok(T::default());
        }
        self.permit(what)?;
        action.await
    }

    /// Refuses beforehand what [`Self::act`] would.
    pub fn permit(&self, what: &str) -> Result<(), Fault> {
        if self.rootfs.is_some() && !self.is_dry_run {
            let help = "--rootfs is for the phases that only write files, such as `init phase certs all`";
            return Err(Fault::new(format!("cannot {what} under --rootfs")).help(help));
        }
        Ok(())
    }

    /// Whether the running system is the one whose files these are.
    pub fn is_this_machine(&self) -> bool {
        self.rootfs.is_none()
    }

    /// The API, to read and to change.
    pub async fn api(&self, kubeconfig: &Kubeconfig, retry_for: Duration) -> Result<Api> {
        Api::connect(kubeconfig, retry_for, self.is_dry_run).await
    }

    /// The API through the kubeconfig at `path`. One that a dry run has only just written leads to an empty cluster.
    pub async fn api_at(&self, path: &Path, retry_for: Duration) -> Result<Api> {
        if self.files.rehearsed().contains_key(&self.files.resolve(path)) {
            return Ok(Api::imagined());
        }
        self.api(&self.kubeconfig(path)?, retry_for).await
    }

    /// A kubeconfig that must be there.
    pub fn kubeconfig(&self, path: &Path) -> Result<Kubeconfig> {
        let is_beside_root = self.files.resolve_input(path) != self.files.resolve(path);
        let found = match is_beside_root && !path.starts_with(paths::KUBERNETES_DIR) {
            true => read_kubeconfig(&Files::default(), path)?,
            false => read_kubeconfig(&self.files, path)?,
        };
        let missing = || Fault::new(format!("{} is missing", self.files.resolve(path).display()));
        Ok(found
            .ok_or_else(|| missing().help("run this on a control plane, or name a kubeconfig with --kubeconfig"))?)
    }

    /// What an earlier `init` or `join` settled on.
    pub fn record(&self) -> Result<Option<NodeRecord>> {
        // Only root may read it, and nobody else can have set this node up.
        if self.is_this_machine() && !machine::is_root() {
            return Ok(None);
        }
        node_record::read(&self.files)
    }

    /// The settings that earlier runs were given, and brought this node to.
    pub fn applied(&self) -> Result<Applied> {
        let applied = self.files.read(paths::APPLIED_SETTINGS)?.map(|bytes| Applied::from_json(&bytes)).transpose();
        let help = "without that file, nodectl drops and overwrites no setting unless it is told to";
        let advise = |fault: Fault| Fault { help: fault.help.clone().or(Some(help.into())), ..fault };
        Ok(applied.map_err(|fault| advise(fault).at(paths::APPLIED_SETTINGS))?.unwrap_or_default())
    }

    pub fn note_applied(&self, change: impl FnOnce(&mut Applied)) -> Result<()> {
        let mut applied = self.applied()?;
        change(&mut applied);
        self.files.write(paths::APPLIED_SETTINGS, applied.to_json(), durable::PRIVATE).map(drop)
    }

    /// The API at `server`, whichever one the kubeconfig at `path` names.
    pub async fn api_through(&self, path: &Path, server: &str, retry_for: Duration) -> Result<Api> {
        let mut kubeconfig = self.kubeconfig(path)?;
        kubeconfig.cluster_mut().into_iter().for_each(|cluster| cluster.server = server.into());
        self.api(&kubeconfig, retry_for).await
    }
}
