//! Whether this machine can take the snapshot's place, and the operator means it.

use std::path::Path;

use anyhow::{Context, Result};
use http::Uri;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::paths;
use nodectl_cluster::pki::Certificate;
use nodectl_cluster::record::PodNetwork;
use nodectl_host::addresses;
use nodectl_host::pki::{read_kubeconfig, trusted_by};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::Restore;
use crate::bundle::Bundle;
use crate::etcd;
use crate::preflight::runtime::{self, Working};
use crate::preflight::{BRIEFLY, Checks, confirm, machine};
use crate::request::Request;

const OTHERS_RUN: &str = "to mend only this node, take it out with `nodectl etcd remove-member` there, and join it \
                          again; to take the whole cluster back, take a snapshot there and then `nodectl reset` it";

impl Restore<'_> {
    pub(super) async fn check(&self, request: &Request) -> Result<Working> {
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
            timeout(BRIEFLY, async { etcd::client(&self.environment.files)?.known_members().await }).await
        {
            let own = self.etcd.flag("initial-advertise-peer-urls").unwrap_or_default();
            others.extend(members.into_iter().filter(|it| !it.is_at(own)).map(|it| (it.label(), it.client_urls)));
        }
        for (name, urls) in others {
            let Some(address) = urls.first().and_then(|url| url.parse::<Uri>().ok()?.into_parts().authority) else {
                continue;
            };
            if matches!(timeout(BRIEFLY, TcpStream::connect(address.as_str())).await, Ok(Ok(_))) {
                let fault = Fault::new(format!("the etcd member {name} still runs, at {address}"));
                checks.fail("EtcdMembers", fault.help(OTHERS_RUN));
            }
        }
    }
}
