//! The two tools, and the hosts that suit each.

use serde_json::json;

use crate::api::Api;
use crate::harness::{FOR_KUBEADM, Host, INIT, KUBECTL, LENIENT, Lab, Trait};
use crate::table::{Figures, compare};

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Kubeadm,
    Nodectl,
}

impl Tool {
    pub fn compare(rounds: usize, measure: impl Fn(Self) -> Figures) {
        compare(["kubeadm", "nodectl"], [Self::Kubeadm, Self::Nodectl], rounds, measure);
    }

    /// kubeadm brings no pod network, so its hosts have the cheapest one beforehand.
    pub fn host(self, lab: &Lab, name: &str, number: u8) -> Host {
        self.host_with(lab, name, number, &[])
    }

    pub fn host_with(self, lab: &Lab, name: &str, number: u8, traits: &[Trait]) -> Host {
        if self == Self::Nodectl {
            return lab.host(name, number, &[traits, &[Trait::Systemd]].concat());
        }
        let host = lab.host(name, number, &[traits, FOR_KUBEADM].concat());
        let ipam = json!({"type": "host-local", "subnet": format!("10.244.{}.0/24", number - 1)});
        let bridge = json!({"type": "bridge", "isDefaultGateway": true, "ipam": ipam});
        let list = json!({"cniVersion": "1.0.0", "name": "plain", "plugins": [bridge]});
        host.write("/etc/cni/net.d/10-plain.conflist", &list.to_string());
        host
    }

    /// A control plane of nodectl's, and this tool's worker `w1` with idle pods.
    pub fn worker_with_pods(self, lab: &Lab, count: usize) -> (Api, Host, Host) {
        let (control, worker) = (Self::Nodectl.host(lab, "cp1", 1), self.host(lab, "w1", 2));
        control.configure("cgroupDriver:", "maxPods: 120\ncgroupDriver:");
        let api = Api::of(&control);
        init_and_settle(&control, &api);
        worker.sh(&self.join_command(&control));
        api.run_pods("w1", "idle", count);
        (api, control, worker)
    }

    pub fn init(self, control: &Host) {
        match self {
            Self::Kubeadm => control.sh(&format!("kubeadm init --config /root/cluster.yaml {LENIENT}")),
            Self::Nodectl => control.sh(INIT),
        };
    }

    /// Starts the proxy. kubeadm's Corefile has lines that would keep the lab's CoreDNS crashing.
    pub fn follow_up(self, control: &Host) {
        control.sh(Api::START);
        if self == Self::Kubeadm {
            let corefile = format!("{KUBECTL} -n kube-system get configmap coredns -o yaml");
            control.sh(&format!("{corefile} | sed '/^ *disable /d' | {KUBECTL} replace -f -"));
        }
    }

    pub fn join_command(self, control: &Host) -> String {
        match self {
            Self::Kubeadm => format!("{} {LENIENT}", control.sh("kubeadm token create --print-join-command")),
            Self::Nodectl => control.sh("nodectl token create --print-join-command"),
        }
    }
}

/// Makes a control plane of nodectl's, and returns when its DNS is up.
pub fn init_and_settle(control: &Host, api: &Api) {
    Tool::Nodectl.init(control);
    Tool::Nodectl.follow_up(control);
    await_dns(api);
}

/// Returns when both of CoreDNS's pods are Ready.
pub fn await_dns(api: &Api) {
    api.watch("/apis/apps/v1/namespaces/kube-system/deployments", |it| it["status"]["readyReplicas"] == 2);
}
