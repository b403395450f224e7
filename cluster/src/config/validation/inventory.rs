//! How an `Inventory`'s hosts fit together, and with kubeadm's documents beside it.

use std::collections::BTreeMap;

use super::Review;
use crate::config::{Configuration, HostRole, Inventory, InventoryHost, Kind, NodeRegistration, is_default};
use crate::fault::Fault;
use crate::names::{is_label_key, is_label_value};
use crate::node_setup::CONTROL_PLANE_ROLE;

/// Kubernetes' own limit on a cluster.
const MOST_HOSTS: usize = 5000;
/// Each with the host's field that does its work.
const FLAGS_OF_ONE_NODE: [(&str, &str); 2] = [("node-ip", "address"), ("hostname-override", "name")];

impl Review {
    pub(super) fn inventory(&mut self, configuration: &Configuration) {
        let Inventory { hosts, virtual_address, .. } = &configuration.inventory;
        if hosts.len() > MOST_HOSTS {
            return self.refuse("hosts", Fault::new(format!("there are more than {MOST_HOSTS}")));
        }
        if hosts.iter().all(|host| host.role == Some(HostRole::Worker)) {
            let help = "list one like `- {ssh: root@192.0.2.1, role: control-plane}`";
            self.refuse("hosts", Fault::new("no host is a control plane").help(help));
        }
        hosts.iter().enumerate().for_each(|(index, host)| self.host(&format!("hosts[{index}]"), host));
        self.unique("ssh", hosts, |host| host.ssh.as_ref().map(|ssh| (ssh.host.clone(), ssh.port.unwrap_or(22))));
        self.unique("name", hosts, |host| host.name.as_ref().map(ToString::to_string));
        self.unique("address", hosts, |host| host.address);

        let Some(address) = virtual_address else { return };
        let is_at = |host: &InventoryHost| {
            host.address == Some(address.ip()) || host.ssh.as_ref().is_some_and(|ssh| ssh.host == address.to_string())
        };
        if let Some(index) = hosts.iter().position(is_at) {
            self.refuse(
                "virtualAddress",
                Fault::new(format!("{address} is that of hosts[{index}]")).help("name an unused one"),
            );
        }
        let port = configuration.init.local_api_endpoint.port();
        if let Some(Err(fault)) =
            configuration.cluster.control_plane_endpoint.as_ref().map(|it| address.admit(it, port))
        {
            self.refuse("virtualAddress", fault);
        }
    }

    /// What one of kubeadm's documents may not say, now that it stands for many hosts.
    pub(super) fn template(&mut self, configuration: &Configuration, kind: Kind) {
        let Configuration { init, join, reset, upgrade, inventory, .. } = configuration;
        let mut forbid = |field: &str, is_set: bool, help: &str| {
            if is_set {
                self.refuse(field, Fault::new("this has no meaning beside an Inventory").help(help));
            }
        };
        let (planning, per_host) = ("`nodectl cluster plan` changes nothing", "give it to a host in the Inventory");
        let (registration, role) = match kind {
            Kind::Init => {
                forbid("dryRun", init.dry_run, planning);
                let first = inventory.hosts.iter().find(|host| host.role == Some(HostRole::ControlPlane));
                let (name, address) = (&init.node_registration.name, init.local_api_endpoint.advertise_address);
                let agree = "it stands for the first control plane, which the Inventory gives another";
                let own = first.and_then(|host| host.name.as_ref());
                forbid("nodeRegistration.name", name.as_ref().zip(own).is_some_and(|(a, b)| a != b), agree);
                let own = first.and_then(|host| host.address);
                let differs = address.zip(own).is_some_and(|(a, b)| a != b && !a.is_unspecified());
                forbid("localAPIEndpoint.advertiseAddress", differs, agree);
                (&init.node_registration, HostRole::ControlPlane)
            }
            Kind::Join => {
                forbid("dryRun", join.dry_run, planning);
                forbid("discovery", !is_default(&join.discovery), "take it out: nodectl makes a token for each run");
                forbid("controlPlane", join.control_plane.is_some(), "control planes take the InitConfiguration");
                forbid("nodeRegistration.name", join.node_registration.name.is_some(), per_host);
                (&join.node_registration, HostRole::Worker)
            }
            Kind::Reset => return forbid("dryRun", reset.dry_run, planning),
            Kind::Upgrade => {
                let help = "set kubernetesVersion in the ClusterConfiguration";
                forbid("apply.kubernetesVersion", upgrade.apply.kubernetes_version.is_some(), help);
                forbid("apply.dryRun", upgrade.apply.dry_run == Some(true), planning);
                forbid("node.dryRun", upgrade.node.dry_run == Some(true), planning);
                forbid("apply.patches", upgrade.apply.patches.is_some(), per_host);
                return forbid("node.patches", upgrade.node.patches.is_some(), per_host);
            }
            _ => return,
        };
        let is_shared = inventory.hosts.iter().filter(|host| host.role == Some(role)).count() > 1;
        for (flag, field) in FLAGS_OF_ONE_NODE {
            let is_set = registration.kubelet_extra_args.get(flag).is_some();
            forbid(
                "nodeRegistration.kubeletExtraArgs",
                is_shared && is_set,
                &format!("in place of {flag}, give each host its {field}"),
            );
        }
    }

    fn host(&mut self, field: &str, host: &InventoryHost) {
        if host.ssh.is_none() {
            self.refuse(format!("{field}.ssh"), Fault::new("it is missing").help("write it like root@192.0.2.1"));
        }
        if host.role.is_none() {
            self.refuse(format!("{field}.role"), Fault::new("it is missing").help("use one of control-plane, worker"));
        }
        if let Some(address) = host.address.filter(|it| it.is_loopback() || it.is_multicast() || it.is_unspecified()) {
            self.refuse(
                format!("{field}.address"),
                Fault::new(format!("other nodes cannot reach a node at {address}")),
            );
        }
        for (key, value) in &host.labels {
            if !is_label_key(key) || !is_label_value(value) {
                let help = "use up to 63 letters, digits and -_. with a letter or digit at each end; a key may follow \
                            a DNS name and a slash";
                self.refuse(
                    format!("{field}.labels"),
                    Fault::new(format!("{key:?}: {value:?} is not a label")).help(help),
                );
            } else if key == CONTROL_PLANE_ROLE {
                self.refuse(format!("{field}.labels"), Fault::new(format!("{key} follows from the host's role")));
            }
        }
        let (taints, kubelet_extra_args) = (host.taints.clone(), host.kubelet_extra_args.clone());
        self.node(field, &NodeRegistration { taints, kubelet_extra_args, ..NodeRegistration::default() });
    }

    fn unique<T: Ord>(&mut self, field: &str, hosts: &[InventoryHost], key: impl Fn(&InventoryHost) -> Option<T>) {
        let mut seen = BTreeMap::new();
        for (index, host) in hosts.iter().enumerate() {
            if let Some(first) = key(host).map(|key| *seen.entry(key).or_insert(index)).filter(|first| *first != index)
            {
                let shown = host.ssh.as_ref().map_or("this host".into(), ToString::to_string);
                let fault = Fault::new(format!("{shown} is a duplicate: hosts[{first}] has the same {field}"));
                self.refuse(format!("hosts[{index}].{field}"), fault);
            }
        }
    }
}
