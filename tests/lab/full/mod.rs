//! The long tests, which `scripts/test --full` adds.

mod agent_limits;
mod beside_kubelet;
mod causes;
mod configuration;
mod credentials;
mod csi;
mod data_safety;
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
mod stock_hosts;
mod suspicions;
mod true_success;
mod unusual_input;
mod upgrade_from_kubeadm;
mod upgrade_kills;
mod upgrade_plan;
mod virtual_machine;
