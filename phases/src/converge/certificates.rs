//! Gives a control plane's serving certificates other names. The API server and etcd read them again as they run.

use std::collections::BTreeSet;

use anyhow::Result;
use nodectl_cluster::config::ClusterConfiguration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::Host;
use nodectl_cluster::pki::{Issued, Leaf, Profile};
use nodectl_host::health::Prober;

use crate::local;
use crate::runner::Step;
use crate::setup::Setup;
use crate::waiting::{Poll, until};

pub struct Reissue {
    pub leaf: Leaf,
    old: BTreeSet<Host>,
    new: BTreeSet<Host>,
}

impl Reissue {
    /// For each serving certificate on this node whose names `rename` changes.
    pub fn of_each(setup: &Setup, rename: impl Fn(Leaf, &mut Profile) -> Result<()>) -> Result<Vec<Self>> {
        let mut reissues = Vec::new();
        for leaf in [Leaf::ApiServer, Leaf::EtcdServer, Leaf::EtcdPeer] {
            let is_used = leaf.ca().belongs_to(&setup.plan.cluster);
            // One that is missing or damaged is for `init` or `join` to make anew.
            let Some(Some(old)) = setup.pki().certificate_of(Issued::Leaf(leaf)).ok().filter(|_| is_used) else {
                continue;
            };
            let (old, mut new) = (old.profile().hosts.clone(), old.profile().clone());
            rename(leaf, &mut new)?;
            reissues.extend((old != new.hosts).then_some(Self { leaf, old, new: new.hosts }));
        }
        Ok(reissues)
    }

    /// To the plan's names. Any other name stays, as somebody may use it, unless it was listed in the `earlier`
    /// configuration and has been taken out since.
    pub fn to_plan(setup: &Setup, earlier: &ClusterConfiguration) -> Result<Vec<Self>> {
        Self::of_each(setup, |leaf, profile| {
            let wanted = leaf.profile(&setup.plan)?.hosts;
            if !setup.pki().is_external(leaf.ca()) {
                profile.hosts.retain(|host| wanted.contains(host) || !leaf.listed_hosts(earlier).contains(host));
            }
            let missing: Vec<_> = wanted.into_iter().filter(|host| !profile.covers(host)).collect();
            profile.hosts.extend(missing);
            Ok(())
        })
    }

    pub fn added(&self) -> Vec<String> {
        self.new.difference(&self.old).map(Host::to_string).collect()
    }

    /// Why this node cannot do it.
    pub fn obstacle(&self, setup: &Setup) -> Option<Fault> {
        let message = format!("{}.crt lacks {}, and its CA is external", self.leaf.stem(), self.added().join(", "));
        let help = "get one that has them, with `nodectl certs generate-csr` and `nodectl certs import`";
        setup.pki().is_external(self.leaf.ca()).then(|| Fault::new(message).help(help))
    }

    pub(super) fn describe(&self, setup: &Setup) -> Vec<String> {
        let dropped = self.old.difference(&self.new).map(|host| format!("  - {host}"));
        let added = self.added().into_iter().map(|host| format!("  + {host}"));
        [setup.pki().shown(setup.pki().path_of(Issued::Leaf(self.leaf)))]
            .into_iter()
            .chain(dropped)
            .chain(added)
            .collect()
    }

    pub(super) fn write(&self, setup: &Setup, step: &Step) -> Result<()> {
        step.note(format!("issuing {}.crt for its new names", self.leaf.stem()));
        setup.pki().reissue(Issued::Leaf(self.leaf), &self.new).map(drop)
    }

    pub(super) fn take_back(&self, setup: &Setup, step: &Step) {
        if let Err(error) = setup.pki().reissue(Issued::Leaf(self.leaf), &self.old) {
            step.warn(Fault::new(format!("{}.crt keeps its new names: {error:#}", self.leaf.stem())));
        }
    }
}

/// etcd reads its files for each connection. The API server takes a moment, or a minute where it cannot watch them.
pub(super) async fn wait_until_served(setup: &Setup, reissues: &[Reissue], step: &Step) -> Result<()> {
    let Some(reissue) = reissues.iter().find(|reissue| reissue.leaf == Leaf::ApiServer) else { return Ok(()) };
    let Some(manifest) = local::manifest(&setup.environment.files, Component::ApiServer)? else { return Ok(()) };
    let is_ours =
        manifest.flag("tls-cert-file").is_some_and(|file| file == setup.plan.cluster.pki_file("apiserver.crt"));
    let Some(url) = manifest.health_url().filter(|_| is_ours) else { return Ok(()) };
    let look = async || {
        Ok(match Prober::certificate(&url).await {
            Ok(served) if served.profile().hosts == reissue.new => Poll::Done(()),
            Ok(_) => Poll::NotYet("it still serves the old one".into()),
            Err(error) => Poll::NotYet(error.root_cause().to_string()),
        })
    };
    step.waiting("waiting for kube-apiserver to serve its new certificate");
    let limit = setup.timeouts.control_plane_component_health_check;
    let unserved = |why| Fault::new(format!("kube-apiserver has not taken its new certificate after {limit}: {why}"));
    Ok(until(limit, look).await?.map_err(unserved)?)
}
