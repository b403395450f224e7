//! `etcd restore`: makes this machine the control plane of a snapshot, as etcd's only member.
//!
//! Nothing that runs is touched until the restored data lies ready beside the old. A run that stops later is mended by
//! running it again.

mod outside;
mod preflight;
mod source;
mod unpack;

use std::io::Write;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::kubelet::flags_file;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::relocation::Relocation;
use nodectl_cluster::{paths, yaml};
use nodectl_host::addresses::all_addresses;
use nodectl_host::backup::Backup;
use nodectl_host::control_plane::ControlPlane;
use nodectl_host::durable::PRIVATE;
use nodectl_host::etcd_data;
use nodectl_host::machine::displacement;
use nodectl_host::pki::Installed;
use nodectl_host::runtime::Runtime;
use nodectl_host::services;

use self::outside::Outside;
use self::source::Source;
use super::archive::Contents;
use crate::environment::Environment;
use crate::local::{self, Local};
use crate::relocation;
use crate::request::{Options, Request};
use crate::runner::Step;
use crate::setup::agent;
use crate::setup::watch::Watch;

struct Restore<'a> {
    environment: Rc<Environment>,
    source: Source,
    contents: Contents,
    outside: Outside,
    /// The node, and its components, as they will be.
    local: Local,
    manifests: Vec<(Component, Manifest)>,
    etcd: Manifest,
    data: PathBuf,
    /// The manifests have its new address already.
    relocation: Option<Relocation>,
    step: &'a Step,
}

/// A `path` of `-` stands for standard input.
pub async fn run(request: Request, path: &Path, step: &Step) -> Result<()> {
    run_at(request, path, None, step).await
}

/// The same, and the node moves to `address`.
pub async fn run_at(request: Request, path: &Path, address: Option<IpAddr>, step: &Step) -> Result<()> {
    let restore = Restore::prepare(&request.options, path, address, step).await?;
    let runtime = restore.check(&request).await?.runtime;
    let staging = restore.unpack(&runtime).await?;
    let replace = async {
        restore.stop_control_plane(runtime).await?;
        if let Some(aside) = staging.adopt()? {
            step.notice(format!("the data that was here is set aside in {}", aside.display()));
        }
        restore.write_files()?;
        restore.relocate_files(&request.options).await?;
        restore.start_control_plane(&request).await
    };
    let stopped = Fault::new("the restore is half done, and the control plane may be down until it is run again");
    restore.warn_if_unfinished(stopped, replace).await?;
    if let Some(relocation) = &restore.relocation {
        let finished = relocation::finish(&restore.environment, &request, relocation, step);
        restore.warn_if_unfinished(relocation::unfinished_fault(relocation), finished).await?;
    }

    let summary = &restore.contents.summary;
    step.output(format!("{} runs the cluster as it was at {:.0}", summary.node, summary.taken));
    if !summary.other_members.is_empty() {
        step.notice("It is etcd's only member: join the other control planes again.");
    }
    Ok(())
}

impl<'a> Restore<'a> {
    async fn prepare(options: &Options, path: &Path, address: Option<IpAddr>, step: &'a Step) -> Result<Self> {
        let environment = Rc::new(super::admit(options)?);
        let (source, mut contents) = Source::open(path).await?;
        environment.lock().await?;
        keep_name(&mut contents)?;
        let relocation = match address {
            Some(address) => relocate_manifests(&mut contents, address).await?,
            None => None,
        };
        let mut manifests = Vec::new();
        for component in Component::ALL {
            let path = component.manifest_path();
            let Some((content, _)) = contents.files.get(Path::new(&path)) else { continue };
            manifests
                .push((component, Manifest::parse(content).map_err(|it| it.at(format!("the snapshot's {path}")))?));
        }
        let Some((Component::Etcd, etcd)) = manifests.first().cloned() else {
            let help = "take etcd.db out of it with tar, and restore that where etcd runs";
            return Err(Fault::new("the snapshot is of an external etcd").help(help).into());
        };
        let (data, outside) = (outside::data_directory(&etcd)?, Outside::of(&contents, &manifests)?);
        let afterwards = Environment::new(&Options { dry_run: true, ..Options::default() });
        for (path, (content, mode)) in
            contents.files.iter().filter(|(path, _)| outside::is_own(path) || outside::has_extra_flags(path))
        {
            afterwards.files.write(path, content, *mode)?;
        }
        let local = Local::examine(&afterwards)?;
        // The agent will have no earlier configuration to fall back on.
        let extra = agent::ExtraFlags::read(&afterwards.files)?;
        extra.refuse_other_name(&contents.summary.node)?;
        if local.agent() == NodeAgent::Embedded {
            extra.review()?;
        }
        if let Some(relocation) = &relocation {
            let afterwards = Rc::new(afterwards);
            relocation::refuse_unfit(relocation.to, &Vec::from_iter(relocation.from.clone()), &afterwards).await?;
            let setup = local.setup_alone(&afterwards, options).await?;
            let reissues = relocation::files::certificates(&setup, relocation, |_| false)?;
            Faults(reissues.iter().filter_map(|reissue| reissue.obstacle(&setup)).collect()).into_result()?;
        }
        Ok(Self { environment, source, contents, outside, local, manifests, etcd, data, relocation, step })
    }

    async fn relocate_files(&self, options: &Options) -> Result<()> {
        let Some(relocation) = &self.relocation else { return Ok(()) };
        self.environment.files.write(paths::RELOCATION, relocation.to_json(), PRIVATE)?;
        let setup = self.local.setup_alone(&self.environment, options).await?;
        relocation::files::work(&setup, relocation, false)?.write_at_rest(&setup, self.step)
    }

    /// Warns if `work` fails, or is dropped because of a signal.
    async fn warn_if_unfinished<T>(&self, warning: Fault, work: impl Future<Output = Result<T>>) -> Result<T> {
        struct Pending<'a>(&'a Step, Option<Fault>);
        impl Drop for Pending<'_> {
            fn drop(&mut self) {
                self.1.take().into_iter().for_each(|warning| self.0.warn(warning));
            }
        }
        let mut pending = Pending(self.step, Some(warning));
        work.await.inspect(|_| drop(pending.1.take()))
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
        for path in paths::PASSING_STATE.into_iter().chain([paths::APPLIED_SETTINGS, displacement::NOTE]) {
            files.remove(path)?;
        }
        etcd_data::forget_retired(files)?;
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

/// None where the snapshot has that address already.
async fn relocate_manifests(contents: &mut Contents, address: IpAddr) -> Result<Option<Relocation>> {
    let api_server = contents.files.get(Path::new(&Component::ApiServer.manifest_path()));
    let old = api_server.and_then(|(content, _)| Manifest::parse(content).ok()?.api_endpoint());
    let old = old.context("the snapshot does not say where its API server was advertised")?;
    let flags = contents.files.get(Path::new(paths::KUBELET_FLAGS)).map(|(text, _)| local::parse_flags(text));
    let (mut lost, own) = (relocation::flagged(&flags.transpose()?.unwrap_or_default()), all_addresses().await?);
    lost.retain(|reported| reported.is_ipv4() == address.is_ipv4() && !own.contains(reported));
    let relocation = Relocation::new(lost.into_iter().chain([old.ip()]), address, None);
    for component in Component::ALL {
        if let Some((content, _)) = contents.files.get_mut(Path::new(&component.manifest_path())) {
            *content = relocation.in_manifest(&yaml::decode(content)?).into();
        }
    }
    Ok(Some(relocation).filter(|relocation| !relocation.from.is_empty()))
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
