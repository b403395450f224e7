//! `etcd restore`: makes this machine the control plane of a snapshot, as etcd's only member.
//!
//! Nothing that runs is touched until the restored data lies ready beside the old. A run that stops later is mended by
//! running it again.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::kubelet::flags_file;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::paths;
use nodectl_cluster::pki::Certificate;
use nodectl_cluster::record::{NodeAgent, PodNetwork};
use nodectl_host::addresses;
use nodectl_host::backup::Backup;
use nodectl_host::control_plane::{ControlPlane, manifest};
use nodectl_host::durable::PRIVATE;
use nodectl_host::etcd_data::Staging;
use nodectl_host::pki::{Installed, read_kubeconfig, trusted_by};
use nodectl_host::runtime::Runtime;
use nodectl_host::services::{self, KubeletState};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::archive::{self, Contents};
use crate::bundle::Bundle;
use crate::environment::Environment;
use crate::local::Local;
use crate::preflight::runtime::{self, Working};
use crate::preflight::{BRIEFLY, Checks, confirm, machine};
use crate::request::{Options, Request};
use crate::runner::Step;
use crate::setup::agent;
use crate::setup::watch::Watch;

/// Nodes and controllers have seen revisions later than the snapshot's, and would wait for etcd to get there again.
const REVISION_JUMP: u64 = 1_000_000_000;

const OTHERS_RUN: &str = "to mend only this node, take it out with `nodectl etcd remove-member` there, and join it \
                          again; to take the whole cluster back, take a snapshot there and then `nodectl reset` it";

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

    async fn check(&self, request: &Request) -> Result<Working> {
        let (registration, socket) = (&request.configuration.init.node_registration, &self.local.socket);
        let mut checks = Checks::new(self.step, &registration.ignore_preflight_errors);
        self.refuse_other_node(&mut checks).await?;
        self.find_other_members(&mut checks).await;
        machine::any_node(&mut checks, self.local.agent()).await?;
        checks.conclude()?;
        let working = runtime::check(&mut checks, &self.environment, socket).await?;
        if let Some(working) = &working {
            if self.local.record.as_ref().is_some_and(|record| record.pod_network == PodNetwork::Builtin) {
                working.check_pod_network(&mut checks);
            }
            let images: Vec<_> = self.manifests.iter().flat_map(|(_, manifest)| manifest.images()).cloned().collect();
            match Bundle::requested(&self.environment.files, &request.options)? {
                Some(bundle) => bundle.provide(&mut checks, working, socket, &images).await?,
                None => working.provide(&mut checks, &images, registration).await?,
            }
        }
        checks.conclude()?;
        if self.data.join("member").exists() && !request.options.is_confirmed {
            let question = format!("Take the whole cluster back to {:.0}?", self.contents.summary.taken);
            confirm(&self.environment, self.step, &question, "restore", "--yes").await?;
        }
        working.context("etcd's restore tool needs the container runtime")
    }

    /// The certificates name the address and the node, and the other nodes know no other.
    async fn refuse_other_node(&self, checks: &mut Checks<'_>) -> Result<()> {
        let (files, node) = (&self.environment.files, &self.contents.summary.node);
        let addresses = addresses::all_addresses().await?;
        if let Some(address) =
            self.local.endpoint.as_ref().and_then(|it| it.advertise_address).filter(|it| !addresses.contains(it))
        {
            let fault =
                Fault::new(format!("the snapshot is of {node} at {address}, and this host has not that address"));
            checks.refuse("AdvertiseAddress", fault.help("give it the address, or restore on the host that has it"));
        }
        let authority = |kubeconfig: &Kubeconfig| {
            Some(trusted_by(kubeconfig.cluster().ok()?).ok()?.iter().map(Certificate::pin).collect::<Vec<_>>())
        };
        let theirs = self.contents.files.get(Path::new(paths::KUBELET_KUBECONFIG));
        let theirs = theirs.and_then(|(content, _)| authority(&Kubeconfig::parse(content).ok()?)).unwrap_or_default();
        let here = read_kubeconfig(files, paths::KUBELET_KUBECONFIG).ok().flatten().as_ref().and_then(authority);
        let what = match self.environment.record()? {
            _ if here.is_some_and(|here| !here.iter().any(|pin| theirs.contains(pin))) => {
                "a node of another cluster".into()
            }
            Some(record) if record.name != *node => format!("{}, not {node}", record.name),
            _ => return Ok(()),
        };
        checks.refuse("FileAvailable", Fault::new(format!("this host is {what}")).help("run `nodectl reset` first"));
        Ok(())
    }

    /// Behind one endpoint, they would be a second cluster with other data.
    async fn find_other_members(&self, checks: &mut Checks<'_>) {
        let mut others = self.contents.summary.other_members.clone();
        if let Ok(Ok(members)) =
            timeout(BRIEFLY, async { super::client(&self.environment.files)?.known_members().await }).await
        {
            let own = self.etcd.flag("initial-advertise-peer-urls").unwrap_or_default();
            others.extend(members.into_iter().filter(|it| !it.is_at(own)).map(|it| (it.label(), it.client_urls)));
        }
        for (name, urls) in others {
            let Some(address) = urls.first().and_then(|url| url.split('/').nth(2)) else { continue };
            if matches!(timeout(BRIEFLY, TcpStream::connect(address)).await, Ok(Ok(_))) {
                let fault = Fault::new(format!("the etcd member {name} still runs, at {address}"));
                checks.fail("EtcdMembers", fault.help(OTHERS_RUN));
            }
        }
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
        let (name, url) = (flag("name")?, flag("initial-advertise-peer-urls")?);
        let command =
            ["etcdutl", "snapshot", "restore", &snapshot.to_string_lossy(), "--mark-compacted"].map(String::from);
        let flags = [
            format!("--data-dir={}", staging.target().display()),
            format!("--name={name}"),
            format!("--initial-cluster={name}={url}"),
            format!("--initial-advertise-peer-urls={url}"),
            // A new id for the cluster, so that no earlier member can take part in it.
            format!("--initial-cluster-token={}", Timestamp::now()),
            format!("--bump-revision={REVISION_JUMP}"),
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
