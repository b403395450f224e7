//! `etcd restore`: makes this machine the control plane of a snapshot, as etcd's only member.
//!
//! Nothing that runs is touched until the restored data lies ready beside the old. A run that stops later is mended by
//! running it again.

mod preflight;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubelet::flags_file;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::paths;
use nodectl_cluster::record::NodeAgent;
use nodectl_host::backup::Backup;
use nodectl_host::control_plane::{ControlPlane, manifest};
use nodectl_host::durable::PRIVATE;
use nodectl_host::etcd_data::Staging;
use nodectl_host::pki::Installed;
use nodectl_host::runtime::Runtime;
use nodectl_host::services::{self, KubeletState};

use super::archive::{self, Contents};
use crate::environment::Environment;
use crate::local::Local;
use crate::request::{Options, Request};
use crate::runner::Step;
use crate::setup::agent;
use crate::setup::watch::Watch;

/// For a clock that is far behind.
const BLIND_JUMP: i64 = 1_000_000_000;

struct Restore<'a> {
    environment: Environment,
    path: &'a Path,
    contents: Contents,
    /// The node, and its components, as they will be.
    local: Local,
    manifests: Vec<(Component, Manifest)>,
    etcd: Manifest,
    data: PathBuf,
    step: &'a Step,
}

pub async fn run(request: Request, path: &Path, step: &Step) -> Result<()> {
    let restore = Restore::prepare(&request.options, path, step).await?;
    let runtime = restore.check(&request).await?.runtime;
    let staging = restore.without_kubelet(restore.unpack(&runtime)).await?;
    restore.stop_control_plane(runtime).await?;
    if let Some(aside) = staging.adopt()? {
        step.notice(format!("the data that was here is set aside in {}", aside.display()));
    }
    restore.write_files()?;
    restore.start_control_plane(&request).await?;

    let summary = &restore.contents.summary;
    step.output(format!("{} runs the cluster as it was at {:.0}", summary.node, summary.taken));
    if !summary.other_members.is_empty() {
        step.notice("It is etcd's only member: join the other control planes again.");
    }
    Ok(())
}

impl<'a> Restore<'a> {
    async fn prepare(options: &Options, path: &'a Path, step: &'a Step) -> Result<Self> {
        let environment = super::admit(options)?;
        environment.lock().await?;
        let mut contents = read(path, io::sink())?;
        keep_name(&mut contents)?;
        let afterwards = Environment::new(&Options { dry_run: true, ..Options::default() });
        for (path, (content, mode)) in &contents.files {
            afterwards.files.write(path, content, *mode)?;
        }
        let mut manifests = Vec::new();
        for component in
            Component::ALL.into_iter().filter(|it| contents.files.contains_key(Path::new(&it.manifest_path())))
        {
            manifests.extend(manifest(&afterwards.files, component)?.map(|manifest| (component, manifest)));
        }
        let Some((Component::Etcd, etcd)) = manifests.first().cloned() else {
            let help = "take etcd.db out of it with tar, and restore that where etcd runs";
            return Err(Fault::new("the snapshot is of an external etcd").help(help).into());
        };
        let data = etcd.etcd_data_directory().context("etcd's manifest does not say where its data is")?.into();
        Ok(Self { local: Local::examine(&afterwards)?, environment, path, contents, manifests, etcd, data, step })
    }

    /// The stock kubelet kills a container that is not its own. Its pods keep running meanwhile.
    async fn without_kubelet<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if services::kubelet_state().await? != KubeletState::Working {
            return work.await;
        }
        services::stop_kubelet().await?;
        let outcome = work.await;
        if outcome.is_err() {
            services::restart_kubelet().await?;
        }
        outcome
    }

    /// Has etcd's own tool, of the version that will run on it, make a member's data from the snapshot.
    async fn unpack(&self, runtime: &Runtime) -> Result<Staging> {
        self.step.note("unpacking etcd's data with etcdutl");
        runtime.remove_errands().await?;
        let staging = Staging::new(&self.data)?;
        let snapshot = staging.path().join("etcd.db");
        read(self.path, File::create(&snapshot).with_context(|| format!("cannot write {}", snapshot.display()))?)?;
        let flag = |name| self.etcd.flag(name).with_context(|| format!("etcd's manifest has no --{name}"));
        let (name, urls) = (flag("name")?, flag("initial-advertise-peer-urls")?);
        let alone: Vec<_> = urls.split(',').map(|url| format!("{name}={url}")).collect();
        let command =
            ["etcdutl", "snapshot", "restore", &snapshot.to_string_lossy(), "--mark-compacted"].map(String::from);
        let flags = [
            format!("--data-dir={}", staging.target().display()),
            format!("--name={name}"),
            format!("--initial-cluster={}", alone.join(",")),
            format!("--initial-advertise-peer-urls={urls}"),
            // A new id for the cluster, so that no earlier member can take part in it.
            format!("--initial-cluster-token={}", Timestamp::now()),
            format!("--bump-revision={}", jump(self.contents.summary.revision, Timestamp::now())),
        ];
        let image = self.etcd.image();
        let evidence = match runtime.run_once(image, [&command[..], &flags].concat(), staging.path()).await {
            Ok(finished) if finished.code == 0 => return Ok(staging),
            Ok(finished) => finished.last_words,
            Err(error) => vec![error.to_string()],
        };
        let fault = Fault::new(format!("etcdutl from {image} cannot restore the snapshot")).evidence(evidence);
        Err(fault
            .help("nothing has been changed; the image must have etcdutl, and the disk room for the data twice")
            .into())
    }

    /// The API server too, as its caches would be ahead of the data.
    async fn stop_control_plane(&self, runtime: Runtime) -> Result<()> {
        services::remove_agent().await?;
        match self.local.agent() {
            NodeAgent::Embedded => agent::sideline_kubelet(self.step).await?,
            NodeAgent::Kubelet => services::stop_kubelet().await?,
        }
        let plane = ControlPlane { runtime, node: self.local.name.clone() };
        for component in Component::ALL.into_iter().rev() {
            plane.stop(&plane.containers(component).await?).await?;
        }
        plane.forget_crashes().await?;
        Ok(())
    }

    fn write_files(&self) -> Result<()> {
        let (files, backup, mut replaced) = (&self.environment.files, Backup::of([""; 0])?, 0);
        for (path, (content, _)) in &self.contents.files {
            if let Some(old) = files.read(path)?.filter(|old| old != content) {
                let copy = backup.add(path.to_string_lossy().trim_start_matches('/'))?;
                copy.file().write_all(&old)?;
                copy.commit(PRIVATE)?;
                replaced += 1;
            }
        }
        if replaced > 0 {
            self.step.notice(format!(
                "the files that the snapshot's replace are in {}",
                backup.finish("before-restore")?.display()
            ));
        }
        files.make_directory(paths::KUBELET_DIR, 0o700)?;
        files.make_directory(paths::MANIFESTS_DIR, 0o700)?;
        // Each is about a state that is no more.
        for path in [paths::LAST_KNOWN_GOOD, paths::UPGRADE_UNDO, paths::RETIRED_ETCD_MANIFEST] {
            files.remove(path)?;
        }
        self.contents
            .files
            .iter()
            .try_for_each(|(path, (content, mode))| files.write(path, content, *mode).map(drop))?;
        let installed = Installed::find(&self.local.name)?;
        // The agent could not renew them while this command runs, and nothing would start without.
        if installed.lives().iter().any(|life| life.renewable.is_some() && life.has_lapsed) {
            installed.renew_due().into_iter().collect::<Result<Vec<_>>>()?;
            self.step.notice("the snapshot's certificates had expired, and are renewed");
        }
        Ok(())
    }

    async fn start_control_plane(&self, request: &Request) -> Result<()> {
        let watch = Watch::new(&self.local.socket, self.local.name.clone(), self.local.agent())?;
        match self.local.record {
            Some(_) => agent::launch(self.local.agent(), true, self.step).await?,
            None => services::restart_kubelet().await?,
        }
        let awaited = self.manifests.iter().filter_map(|(component, it)| Some((*component, it.health_url()?)));
        let limit = request.configuration.init.timeouts.control_plane_component_health_check;
        watch.until_healthy(&awaited.collect::<Vec<_>>(), limit, self.step).await
    }
}

fn read(path: &Path, data: impl Write) -> Result<Contents> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    archive::read(file, data)
        .map_err(|error| error.downcast::<Fault>().map_or_else(|other| other, |fault| fault.at(path.display()).into()))
}

/// The new machine may have another host name.
fn keep_name(contents: &mut Contents) -> Result<()> {
    let node = &contents.summary.node;
    if nodectl_host::machine::hostname().as_ref() != Ok(node)
        && let Some((text, _)) = contents.files.get_mut(Path::new(paths::KUBELET_FLAGS))
    {
        let mut flags = flags_file::parse(&String::from_utf8_lossy(text))?;
        if flags.iter().all(|(name, _)| name != "hostname-override") {
            flags.insert(0, ("hostname-override".into(), node.to_string()));
            *text = flags_file::render(&flags)?.into();
        }
    }
    Ok(())
}

/// Nodes have seen revisions later than the snapshot's, and would wait for etcd to get there again. So the revision
/// becomes the time in microseconds, which is ahead of all that etcd has written, also after an earlier restore.
fn jump(revision: i64, now: Timestamp) -> i64 {
    Some(now.as_microsecond().saturating_sub(revision)).filter(|&jump| jump > 0).unwrap_or(BLIND_JUMP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_restore_ends_ahead_of_the_one_before() {
        let restored = |revision, second| revision + jump(revision, Timestamp::from_second(second).unwrap());
        let (monday, tuesday, now) = (1_000, 900_000, 1_800_000_000);
        let first = restored(tuesday, now);
        let second = restored(monday, now + 60);
        let third = restored(second + 500, now + 120);
        let revisions = [tuesday, first, second, third, restored(tuesday, now + 180)];
        assert!(revisions.windows(2).all(|pair| pair[1] - pair[0] > 1_000_000), "{revisions:?}");
        assert!(restored(third, 0) > third);
    }
}
