//! nodectl beside `bare-node`, which makes only the keys, requests, mounts and calls that no tool could leave out.

use std::process::Command;

use nodectl_cluster::{access, controllers};

use crate::api::Api;
use crate::harness::{Host, INIT, Lab, Outcome, script};
use crate::race::{on_a_new_worker, seconds};
use crate::table::{Figures, compare};
use crate::tool::{Tool, await_dns};

const ROUNDS: usize = 7;
const START: &str = "systemctl enable --now bare-node";

pub fn run() {
    let program = Outcome::of(Command::new(script("peers")).arg("bare-node"), "").success() + "/bare-node";
    compare(["the floor", "nodectl"], [Some(program.as_str()), None], ROUNDS, measure);
}

fn measure(bare_node: Option<&str>) -> Figures {
    let lab = Lab::new();
    let host = |name, number| match bare_node {
        Some(program) => bare_host(&lab, name, number, program),
        None => Tool::Nodectl.host(&lab, name, number),
    };
    let (control, worker) = (host("cp1", 1), host("w1", 2));
    let api = Api::of(&control);
    let init = if bare_node.is_some() { prepare_founding(&control) } else { INIT };
    control.sh("sync");

    let founded = seconds(|| drop(control.sh(init)));
    let first_pod = seconds(|| {
        control.sh(Api::START);
        api.schedule_pod("cp1", "first");
    });
    await_dns(&api);
    let join =
        if bare_node.is_some() { prepare_joining(&control, &worker) } else { Tool::Nodectl.join_command(&control) };
    let of_init = vec![("`init` returns, s", founded), ("`init` to the first pod Ready, s", founded + first_pod)];
    [of_init, on_a_new_worker(&api, || drop(worker.sh(&join)))].concat()
}

/// It has the pod network of kubeadm's hosts.
fn bare_host(lab: &Lab, name: &str, number: u8, program: &str) -> Host {
    let host = Tool::Kubeadm.host(lab, name, number);
    host.sh("systemctl disable --now kubelet");
    host.install(program, "/usr/local/bin/bare-node");
    host
}

/// The files are written before the clock starts.
fn prepare_founding(control: &Host) -> &'static str {
    let phase = |name| control.sh(&format!("nodectl init phase {name} --config /root/cluster.yaml"));
    ["certs all", "kubeconfig all", "etcd local", "control-plane all"].into_iter().for_each(|name| drop(phase(name)));
    let made_ahead = controllers::first_objects(&(control.sh("cat /etc/kubernetes/pki/ca.crt") + "\n"));
    let objects = made_ahead.into_iter().chain([access::administrators()]).map(|object| object.to_string());
    let addons = ["addon kube-proxy --print-manifest", "addon coredns --print-manifest"].map(phase);
    let addons = addons.iter().map(|text| text.trim_start_matches("---\n").to_owned());
    control.write("/root/objects", &objects.chain(addons).collect::<Vec<_>>().join("\n---\n"));
    install_service(control, control, "-objects /root/objects");
    START
}

fn prepare_joining(control: &Host, worker: &Host) -> String {
    for phase in ["upload-config all", "bootstrap-token"] {
        control.sh(&format!("nodectl init phase {phase} --config /root/cluster.yaml"));
    }
    control.copy("/etc/kubernetes/pki", "ca.crt", worker, "/etc/kubernetes/pki");
    install_service(worker, control, &format!("-token {}", control.sh("nodectl token create")));
    START.into()
}

/// Its start ends when pods may go to the node.
fn install_service(host: &Host, control: &Host, flags: &str) {
    let (server, own) = (control.address, host.address);
    let command =
        format!("bare-node -server https://{server}:6443 -ca /etc/kubernetes/pki/ca.crt -address {own} {flags}");
    let unit = format!(
        "[Service]\nType=notify\nExecStart={command}\nStandardError=file:/var/log/bare-node\n[Install]\nWantedBy=multi-user.target\n"
    );
    host.write("/etc/systemd/system/bare-node.service", &unit);
}
