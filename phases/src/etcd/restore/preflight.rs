//! Whether this machine can take the snapshot's place, and the operator means it.

use std::path::Path;

use anyhow::{Context, Result};
use http::Uri;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::manifests::etcd::client_url;
use nodectl_cluster::paths;
use nodectl_cluster::pki::Certificate;
use nodectl_cluster::record::PodNetwork;
use nodectl_host::addresses;
use nodectl_host::control_plane::manifest;
use nodectl_host::pki::{read_kubeconfig, trusted_by};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::{Restore, outside};
use crate::bundle::Bundle;
use crate::clients::etcd::Member;
use crate::etcd;
use crate::preflight::runtime::{self, RuntimeInfo};
use crate::preflight::{BRIEFLY, Checks, confirm, kernel, machine, manifests};
use crate::request::Request;
use crate::runner::Flag;

const OTHERS_RUN: &str = "to mend only this node, take it out with `nodectl etcd remove-member` there, and join it \
                          again; to take the whole cluster back, take a snapshot there and then `nodectl reset` it";

impl Restore<'_> {
    pub(super) async fn check(&self, request: &Request) -> Result<RuntimeInfo> {
        let (registration, socket) = (&request.configuration.init.node_registration, &self.local.socket);
        let mut checks = Checks::new(self.step, &registration.ignore_preflight_errors);
        self.refuse_other_node(&mut checks).await?;
        self.find_other_members(&mut checks).await;
        self.refuse_added_files(&mut checks);
        machine::any_node(&mut checks, self.local.agent()).await?;
        manifests::check(&mut checks, &self.environment.files, self.local.agent())?;
        checks.conclude()?;
        let runtime_info = runtime::check(&mut checks, &self.environment, socket).await?;
        if let Some(runtime_info) = &runtime_info {
            if self.local.record.as_ref().is_some_and(|record| record.pod_network == PodNetwork::Builtin) {
                runtime_info.check_pod_network(&mut checks);
            }
            let images: Vec<_> = self.manifests.iter().flat_map(|(_, manifest)| manifest.images()).cloned().collect();
            match Bundle::requested(&self.environment.files, &request.options)? {
                Some(bundle) => bundle.provide(&mut checks, runtime_info, socket, &images).await?,
                None => runtime_info.provide(&mut checks, &images, registration).await?,
            }
        }
        checks.conclude()?;
        self.seek_consent(request.options.is_confirmed).await?;
        // A host that is the node already has the cluster's own settings, which may be for both families.
        if self.environment.record()?.is_none() {
            let address = self.local.endpoint.as_ref().and_then(|endpoint| endpoint.advertise_address);
            kernel::prepare(&self.environment, address, socket, self.step).await?;
        }
        runtime_info.context("a restore needs the container runtime")
    }

    /// `--yes` is in every script that restores, so it cannot stand for files that no snapshot has of itself.
    fn refuse_added_files(&self, checks: &mut Checks<'_>) {
        if !self.outside.unexplained.is_empty() {
            let fault = Fault::new("the snapshot has files outside the cluster's directories that no flag names")
                .evidence(self.outside.unexplained.clone())
                .help("`nodectl etcd snapshot` takes no such file: unless you added them, do not trust this snapshot");
            checks.fail_unless_named("OutsideFiles", fault);
        }
    }

    async fn seek_consent(&self, is_given: bool) -> Result<()> {
        let mut outside = self.outside.named.clone();
        let running = manifest(&self.environment.files, Component::Etcd).ok().flatten();
        let in_use = running.as_ref().and_then(|etcd| etcd.etcd_data_directory());
        let usual = [Some(paths::ETCD_DATA_DIR), in_use];
        if !usual.into_iter().flatten().any(|directory| self.data == Path::new(directory)) {
            outside.push(format!("{} (etcd's data)", outside::shown(&self.data.join("member"))));
        }
        if !outside.is_empty() {
            self.step.notice(format!("Outside the cluster's directories, this writes:\n  {}", outside.join("\n  ")));
        }
        let taken = self.contents.summary.taken;
        // The data of a running cluster may have been moved since the snapshot.
        let has_cluster = in_use.map(Path::new).into_iter().chain([&*self.data]).any(|it| it.join("member").exists());
        let question = match (has_cluster, outside.is_empty() && self.outside.unexplained.is_empty()) {
            (true, true) => format!("Take the whole cluster back to {taken:.0}?"),
            (true, false) => format!("Write these files, and take the whole cluster back to {taken:.0}?"),
            (false, false) => "Write these files?".into(),
            (false, true) => return Ok(()),
        };
        if is_given { Ok(()) } else { confirm(&self.environment, self.step, &question, "restore", Flag::Yes).await }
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
            let own = addresses::default_address().await?.map_or("NEW".into(), |own| own.to_string());
            checks.refuse("AdvertiseAddress", fault.help(format!("give it the address, or pass --address {own}")));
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
            timeout(BRIEFLY, async { etcd::client(&self.environment.files)?.known_members().await }).await
        {
            let own = self.etcd.flag("initial-advertise-peer-urls").unwrap_or_default();
            let moved = |url: &String| self.relocation.as_ref().map_or(url.clone(), |it| it.in_text(url));
            let members =
                members.into_iter().map(|it| Member { peer_urls: it.peer_urls.iter().map(moved).collect(), ..it });
            others.extend(members.filter(|it| !it.is_at(own)).map(|it| (it.label(), it.client_urls)));
        }
        // The machine that the snapshot was taken on would be a second cluster too.
        let own = addresses::all_addresses().await.unwrap_or_default();
        for &old in self.relocation.iter().flat_map(|it| &it.from).filter(|old| !own.contains(old)) {
            others.insert(self.contents.summary.node.to_string(), vec![client_url(old)]);
        }
        for (name, urls) in others {
            let Some(address) = urls.first().and_then(|url| url.parse::<Uri>().ok()?.into_parts().authority) else {
                continue;
            };
            if matches!(timeout(BRIEFLY, TcpStream::connect(address.as_str())).await, Ok(Ok(_))) {
                let fault = Fault::new(format!("the etcd member {name} still runs, at {address}"));
                checks.fail_unless_named("EtcdMembers", fault.help(OTHERS_RUN));
            }
        }
    }
}
