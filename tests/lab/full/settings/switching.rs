//! From the stock kubelet to the agent, and back.

use serde_json::{Value, json};

use super::assert_it_works;
use crate::harness::{
    Cluster, FOR_KUBEADM, Host, KUBECTL, LENIENT, Lab, Pod, Trait, eventually, is_ready, with_other_network,
};
use crate::settings::{APPLY, CLUSTER, serves};

#[track_caller]
pub fn assert_runs(cluster: &Cluster, host: &Host, agent: &str) {
    let version = if agent == "embedded" { "v1.34.3+nodectl" } else { "v1.34.3" };
    // A switch restarts the API server, which refuses all requests for a moment.
    let node = || cluster.control.until(&format!("{KUBECTL} get node/{} -o json", host.name));
    let node = || serde_json::from_str::<Value>(&node()).expect("kubectl prints JSON");
    eventually("the Node shows it", node, |node| {
        is_ready(node) && node["status"]["nodeInfo"]["kubeletVersion"] == version
    });
    host.until("nodectl doctor");
    assert_eq!(host.sh("basename $(readlink /proc/$(pgrep -x kubelet)/exe)") == "kubelet", agent == "kubelet");
    let label = |node: &Value| node["metadata"]["labels"]["nodectl/node-agent"] == "embedded";
    eventually("its label says so", node, |node| label(node) == (agent == "embedded"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_cluster_of_kubeadm_adopts_the_agent_and_goes_back() {
    let lab = Lab::new();
    let [control, worker] =
        [("cp1", 1), ("w1", 2)].map(|(name, number)| with_other_network(lab.host(name, number, FOR_KUBEADM), number));
    control.sh(&format!("kubeadm init --config /root/cluster.yaml {LENIENT}"));
    worker.sh(&format!("{} {LENIENT}", control.sh("kubeadm token create --print-join-command")));
    let cluster = Cluster::on(&control);
    let namespace = cluster.namespace("kept");
    namespace.kubectl("create configmap settings --from-literal key=value");
    let keeper = Pod::new("keeper", "[ -e /scratch/made ] || date +%s%N >/scratch/made; sleep 100000").on("w1");
    let keeper = keeper.spec(json!({"restartPolicy": "Always"})).volume("scratch", json!({"emptyDir": {}}));
    namespace.running(&keeper.volume("settings", json!({"configMap": {"name": "settings"}})));
    let read = format!("{KUBECTL} -n kept exec keeper -- cat /scratch/made /settings/key");
    let made = control.until(&read);

    namespace.start(
        &Pod::new("odd", "sleep 1000").on("w1").volume("share", json!({"flexVolume": {"driver": "example.com/share"}})),
    );
    worker.run("nodectl agent switch embedded --yes").refusal(&["kept/odd", "flexVolume"]);
    namespace.kubectl("delete pod odd --force");
    worker.feed("nodectl agent switch embedded", "n\n").refusal(&["not confirmed"]);
    assert!(!worker.has("/var/lib/nodectl/node.json"));

    for agent in ["embedded", "kubelet"] {
        for host in [&control, &worker] {
            host.sh(&format!("nodectl agent switch {agent} --yes"));
            assert_runs(&cluster, host, agent);
            assert_eq!(
                namespace.output(&Pod::new(&format!("{agent}-{}", host.name), "echo hello").on(&host.name)),
                "hello"
            );
        }
        assert_eq!(control.until(&read), made);
        lab.reboot(&worker);
        assert_runs(&cluster, &worker, agent);
        assert_eq!(control.until(&read), made);
    }

    cluster.edit("kubeadm-config", CLUSTER, "apiServer: {}", "apiServer: {certSANs: [adopted.example]}");
    assert!(control.sh(APPLY).contains("Nothing restarts."));
    assert!(serves(&control, "adopted.example"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_switch_keeps_the_built_in_network_and_one_that_fails_goes_back() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, FOR_KUBEADM));
    let cluster = Cluster::init(&control);
    let join = format!("{} --node-agent=embedded", cluster.join_command());
    worker.sh(&join);
    control.run("nodectl agent switch kubelet --yes").refusal(&["Service-Kubelet"]);

    worker.write(
        "/etc/systemd/system/kubelet.service.d/99-broken.conf",
        "[Service]\nExecStart=\nExecStart=/bin/false\nRestartSec=1\n",
    );
    worker.run("nodectl agent switch kubelet --yes").refusal(&["keeps exiting", "back on its earlier configuration"]);
    assert_runs(&cluster, &worker, "embedded");
    worker.sh("rm /etc/systemd/system/kubelet.service.d/99-broken.conf; nodectl agent switch kubelet --yes");
    // Its flags have not changed, so they change nothing.
    worker.sh(&join);
    assert_runs(&cluster, &worker, "kubelet");
    assert_it_works(&cluster, "switched", &["w1", "cp1"]);
}
