//! kubeadm's configuration: its documents as types, read from a file as people really write it.

mod arguments;
mod cluster;
mod documents;
mod example;
mod file;
mod inventory;
mod node;
mod reader;
mod subnets;
mod tree;
mod v1beta3;
mod validation;

pub use arguments::{Argument, Arguments};
pub use cluster::{
    ApiServer, ClusterConfiguration, Component, Dns, Etcd, ExternalEtcd, FeatureGate, HostPathMount, LocalEtcd,
    Networking, PathType, Proxy,
};
pub use documents::{
    Discovery, FileDiscovery, InitConfiguration, JoinConfiguration, JoinControlPlane, Kind, ResetConfiguration,
    TokenDiscovery, UnmountFlag, UpgradeApply, UpgradeConfiguration,
};
pub use file::{Configuration, MAX_FILE_BYTES, UnknownFields};
pub use inventory::{HostRole, Inventory, InventoryHost, SshDestination};
pub use node::{ApiEndpoint, NodeRegistration, Patches, PullPolicy, RuntimeSocket, Timeouts};
pub use reader::{read_leniently, read_value};
pub use subnets::{Subnets, overlap};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
