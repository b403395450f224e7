//! The traffic of the node and of its pods.

use std::fmt::Display;

use futures::future::join_all;
use nodectl_host::runtime::{self, Runtime, cri, labels};
use procfs::FromRead;
use procfs::net::{DeviceStatus, InterfaceDeviceStatus};

use super::summary::{Interface, Network, Summary, now};

pub async fn fill_in(summary: &mut Summary, runtime: &Runtime) -> runtime::Result<()> {
    summary.node.network = seen_by("self");
    let mut sandboxes = runtime.sandboxes(&[]).await?;
    sandboxes.retain(|sandbox| sandbox.state() == cri::PodSandboxState::SandboxReady);
    let of_pod = async |uid: &String| {
        let sandbox = sandboxes.iter().find(|sandbox| sandbox.labels.get(labels::POD_UID) == Some(uid))?;
        seen_by(runtime.inspect_sandbox(&sandbox.id).await.ok()?.pid?)
    };
    let networks = join_all(summary.pods.iter().map(|pod| of_pod(&pod.pod_ref.uid))).await;
    for (pod, network) in summary.pods.iter_mut().zip(networks) {
        pod.network = network;
    }
    Ok(())
}

/// Loopback and the node's ends of pods' links are left out, as by the kubelet.
pub fn interfaces(process: impl Display) -> Vec<DeviceStatus> {
    let all = InterfaceDeviceStatus::from_file(format!("/proc/{process}/net/dev"))
        .into_iter()
        .flat_map(|it| it.0.into_values());
    let mut interfaces: Vec<_> = all.filter(|it| it.name != "lo" && !it.name.starts_with("veth")).collect();
    interfaces.sort_by(|one, other| one.name.cmp(&other.name));
    interfaces
}

fn seen_by(process: impl Display) -> Option<Network> {
    let interfaces: Vec<_> = interfaces(process)
        .into_iter()
        .map(|device| Interface {
            name: device.name,
            rx_bytes: device.recv_bytes,
            rx_errors: device.recv_errs,
            tx_bytes: device.sent_bytes,
            tx_errors: device.sent_errs,
        })
        .collect();
    let main = interfaces.iter().find(|interface| interface.name == "eth0").cloned();
    (!interfaces.is_empty()).then(|| Network { time: now(), main, interfaces })
}
