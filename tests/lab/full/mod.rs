//! The long tests, which `scripts/test --full` adds.

mod beside_kubelet;
mod causes;
mod configuration;
mod credentials;
mod csi;
mod doctor;
mod etcd;
mod faults;
mod installation;
mod interruptions;
mod mixing;
mod node_settings;
mod pressure;
mod renewal;
mod rotation;
mod secrets;
mod suspicions;
mod upgrade_from_kubeadm;
mod upgrade_kills;
mod upgrade_plan;
mod virtual_machine;
