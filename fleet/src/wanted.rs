//! The cluster that the file asks for. Control planes take its `InitConfiguration`, and workers its `JoinConfiguration`.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::Path;

use anyhow::{Context, Result};
use nodectl_cluster::config::{self, Configuration, HostRole, InventoryHost, Kind, NodeRegistration, SshDestination};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::record::NodeAgent;
use nodectl_host::files::Files;
use nodectl_phases::runner::Step;

use crate::listing::Listing;

/// The text of each, by its file's name.
pub type Patches = BTreeMap<String, String>;

pub struct Wanted {
    pub file: Configuration,
    pub hosts: Vec<Host>,
}

/// A host of the inventory, laid over the document of its role.
pub struct Host {
    pub ssh: SshDestination,
    pub role: HostRole,
    pub address: Option<IpAddr>,
    pub labels: BTreeMap<String, String>,
    pub agent: Option<NodeAgent>,
    pub registration: NodeRegistration,
    /// Unset, a node keeps those that it has.
    pub patches: Option<Patches>,
}

impl Wanted {
    /// Takes a file that has passed its checks.
    pub fn of(file: &Configuration, mut read: impl FnMut(&Path) -> Result<Patches>) -> Result<Self> {
        if !file.has(Kind::Inventory) {
            let help = "add a document with `apiVersion: nodectl/v1alpha1`, `kind: Inventory` and `hosts:`";
            return Err(Fault::new("the file has no Inventory").help(help).into());
        }
        let first = file.inventory.hosts.iter().position(|host| host.role == Some(HostRole::ControlPlane));
        let (mut hosts, mut directories) = (Vec::new(), BTreeMap::new());
        for (index, listed) in file.inventory.hosts.iter().cloned().enumerate() {
            let InventoryHost { ssh, role, name, address, labels, taints, agent, kubelet_extra_args, patches } = listed;
            let (ssh, role) = ssh.zip(role).context("a host lacks its ssh or its role")?;
            let (shared, shared_patches) = match role {
                HostRole::ControlPlane => (file.init.node_registration.clone(), &file.init.patches),
                HostRole::Worker => (file.join.node_registration.clone(), &file.join.patches),
            };
            // As under kubeadm, these two of the InitConfiguration are the first control plane's.
            let is_first = first == Some(index);
            let advertised =
                file.init.local_api_endpoint.advertise_address.filter(|it| is_first && !it.is_unspecified());
            let directory = patches.directory.or(shared_patches.directory.clone());
            if let Some(directory) = directory.as_ref().filter(|directory| !directories.contains_key(*directory)) {
                directories.insert(directory.clone(), read(directory)?);
            }
            let registration = NodeRegistration {
                name: name.or(shared.name.clone().filter(|_| is_first)),
                taints: taints.or(shared.taints.clone()),
                kubelet_extra_args: shared.kubelet_extra_args.clone().with(&kubelet_extra_args),
                ..shared
            };
            let patches = directory.and_then(|directory| directories.get(&directory).cloned());
            hosts.push(Host { ssh, role, address: address.or(advertised), labels, agent, registration, patches });
        }
        Ok(Self { file: file.clone(), hosts })
    }

    /// The places in the file of the hosts of one role.
    pub fn of_role(&self, role: HostRole) -> impl Iterator<Item = usize> + Clone {
        self.hosts.iter().enumerate().filter(move |(_, host)| host.role == role).map(|(index, _)| index)
    }
}

impl Host {
    pub fn listing(&self) -> Listing {
        Listing {
            ssh: Some(self.ssh.clone()),
            labels: self.labels.clone(),
            taints: self.registration.taints.clone(),
            kubelet_extra_args: self.registration.kubelet_extra_args.clone(),
        }
    }
}

pub fn read_patches(directory: &Path, step: &Step) -> Result<Patches> {
    let configured = config::Patches { directory: Some(directory.into()) };
    let patches = nodectl_phases::read_patches(&Files::default(), &configured, step)?;
    let by_name = |(path, text): (&String, &String)| (path.rsplit('/').next().unwrap_or(path).into(), text.clone());
    Ok(patches.texts().iter().map(by_name).collect())
}
