//! Where things live on a node. All but nodectl's own are kubeadm's and the kubelet's places.

pub const KUBERNETES_DIR: &str = "/etc/kubernetes";
pub const MANIFESTS_DIR: &str = "/etc/kubernetes/manifests";
pub const PKI_DIR: &str = "/etc/kubernetes/pki";
pub const CA_CERTIFICATE: &str = "/etc/kubernetes/pki/ca.crt";
pub const ADMIN_KUBECONFIG: &str = "/etc/kubernetes/admin.conf";
pub const KUBELET_KUBECONFIG: &str = "/etc/kubernetes/kubelet.conf";
pub const BOOTSTRAP_KUBECONFIG: &str = "/etc/kubernetes/bootstrap-kubelet.conf";

pub const KUBELET_DIR: &str = "/var/lib/kubelet";
pub const KUBELET_CONFIG: &str = "/var/lib/kubelet/config.yaml";
pub const KUBELET_INSTANCE_CONFIG: &str = "/var/lib/kubelet/instance-config.yaml";
pub const KUBELET_FLAGS: &str = "/var/lib/kubelet/kubeadm-flags.env";
pub const KUBELET_PKI_DIR: &str = "/var/lib/kubelet/pki";
pub const KUBELET_CLIENT_CURRENT: &str = "/var/lib/kubelet/pki/kubelet-client-current.pem";
/// It is read last, and so wins over the delay that some distributions set for their own upgrades.
pub const LOGIND_SETTINGS: &str = "/etc/systemd/logind.conf.d/zz-nodectl.conf";
/// What the agent keeps in `--root-dir`, which is [`KUBELET_DIR`] by default.
pub const IN_ROOT_DIR: [&str; 8] = [
    "pods",
    "plugins",
    "pod-resources",
    "image_manager",
    "allocations.json",
    "cpu_manager_state",
    "memory_manager_state",
    "plugins_registry",
];
pub const PLUGINS_DIR: &str = "/var/lib/kubelet/plugins";
pub const PLUGINS_REGISTRY_DIR: &str = "/var/lib/kubelet/plugins_registry";

pub const POD_LOGS_DIR: &str = "/var/log/pods";
pub const CONTAINER_LOGS_DIR: &str = "/var/log/containers";

pub const ETCD_DATA_DIR: &str = "/var/lib/etcd";
pub const CNI_CONFIG_DIR: &str = "/etc/cni/net.d";
/// Where Debian's and Red Hat's kubelet packages have the operator put more flags.
pub const KUBELET_EXTRA_FLAGS: [&str; 2] = ["/etc/default/kubelet", "/etc/sysconfig/kubelet"];
pub const CNI_BIN_DIR: &str = "/opt/cni/bin";

/// Where nodectl installs itself, and a bundle's programs.
pub const PROGRAMS_DIR: &str = "/usr/local/bin";
pub const INSTALLED_PROGRAM: &str = "/usr/local/bin/nodectl";
pub const STATE_DIR: &str = "/var/lib/nodectl";
pub const NODE_RECORD: &str = "/var/lib/nodectl/node.json";
/// A link to the agent's `--root-dir`, if it works in one.
pub const ROOT_DIR_IN_USE: &str = "/var/lib/nodectl/root-dir";
pub const RETIRED_ETCD_MANIFEST: &str = "/var/lib/nodectl/retired-etcd.yaml";
pub const RETIRED_ETCD_CLIENT: &str = "/var/lib/nodectl/retired-etcd-client.pem";
pub const UPGRADE_UNDO: &str = "/var/lib/nodectl/undo.json";
pub const AGENT_UNDO: &str = "/var/lib/nodectl/agent-undo.json";
pub const APPLIED_SETTINGS: &str = "/var/lib/nodectl/applied.json";
pub const VIRTUAL_ADDRESS: &str = "/var/lib/nodectl/virtual-address.json";
pub const POD_NETWORK_LAYOUT: &str = "/var/lib/nodectl/pod-network.json";
pub const API_SERVERS: &str = "/var/lib/nodectl/api-servers.json";
pub const RELOCATION: &str = "/var/lib/nodectl/move.json";
/// Not in [`STATE_DIR`], as they outlive `reset`, and may have a disk of their own.
pub const SNAPSHOTS_DIR: &str = "/var/lib/nodectl-snapshots";
pub const LAST_KNOWN_GOOD: &str = "/var/lib/nodectl/last-known-good.json";
/// What is about the node's present state, and means nothing once that is replaced.
pub const PASSING_STATE: [&str; 4] = [UPGRADE_UNDO, AGENT_UNDO, RELOCATION, LAST_KNOWN_GOOD];
pub const BACKUPS_DIR: &str = "/etc/kubernetes/tmp";
pub const RUN_DIR: &str = "/run/nodectl";
/// There while the stock kubelet runs on an earlier `kubelet.conf`.
pub const KUBELET_RESTART_DUE: &str = "/run/nodectl/kubelet-restart-due";
/// There until the agent has passed the virtual address on.
pub const HANDOVER_REQUEST: &str = "/run/nodectl/hand-over";
/// There while another API server stands in for the cluster's endpoint.
pub const DIVERSIONS: &str = "/run/nodectl/diversions";
