//! The same `apply` follows each edit of the file.

use serde_json::json;

use super::{line, listing};
use crate::harness::{Cluster, Desk, Lab, Pod, Trait, is_ready};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn hosts_come_and_go_and_settings_are_rolled_out() {
    let lab = Lab::new();
    let desk = Desk::new(&lab);
    let [cp1, cp2, cp3, cp4] = [1, 2, 3, 4].map(|number| desk.machine(&lab, &format!("cp{number}"), number, &[]));
    let [w1, w2] = [("w1", 5), ("w2", 6)].map(|(name, number)| desk.machine(&lab, name, number, &[Trait::Systemd]));
    desk.describe(&listing(&[&cp1, &w1]));
    desk.cluster("apply --yes").success();

    // w2 is reached at one address, and is to be known by that of a second link.
    w2.sh("ip address add 172.30.0.66/24 dev eth0");
    let w2_line = "- {ssh: root@172.30.0.6, role: worker, address: 172.30.0.66, labels: {rack: a, old: b}}\n";
    desk.edit(&line(&w1), &[&line(&w1), &line(&cp2), &line(&cp3), w2_line].concat());
    assert_eq!(desk.steps("apply --yes")[5..], ["join cp2", "join cp3", "join w2"]);
    let cluster = Cluster::on(&cp2);
    assert_eq!(cluster.get("node/w2")["status"]["addresses"][0]["address"], "172.30.0.66");

    // What others have set stays.
    cluster.kubectl("label node w2 theirs=1");
    cluster.edit("kubelet-config", "kubelet", "healthzPort:", "podPidsLimit: 4000\nhealthzPort:");
    desk.edit("rack: a, old: b}", "rack: b}, kubeletExtraArgs: [{name: max-pods, value: '44'}]");
    desk.edit("cgroupDriver:", "maxPods: 77\ncgroupDriver:");
    desk.edit("networking:", "scheduler: {extraArgs: [{name: v, value: '2'}]}\nnetworking:");
    let planned = desk.cluster("plan").success();
    assert!(["+ maxPods: 77", "+ --v=2", "- label old"].iter().all(|it| planned.contains(it)), "{planned}");
    desk.cluster("apply --yes").success();
    let node = cluster.wait("node/w2", |node| node["status"]["capacity"]["pods"] == "44");
    let labels = ["rack", "old", "theirs"].map(|key| node["metadata"]["labels"][key].clone());
    assert_eq!(labels, [json!("b"), json!(null), json!("1")]);
    cluster.wait("node/w1", |node| node["status"]["capacity"]["pods"] == "77");
    cp3.sh(
        "grep -e --v=2 /etc/kubernetes/manifests/kube-scheduler.yaml; grep podPidsLimit /var/lib/kubelet/config.yaml",
    );
    assert_eq!(desk.steps("plan"), [""; 0]);

    // A drain waits for a disruption budget.
    let shop = cluster.namespace("shop");
    shop.running(&Pod::server("web").on("w2"));
    shop.kubectl("create poddisruptionbudget web --selector app=web --min-available 1");
    desk.run("sed -i /172.30.0.66/d cluster.yaml").success();
    assert!(desk.cluster("apply").stderr.contains("stay as they are: w2"));
    desk.cluster("apply --yes --prune --drain-timeout 3s").refusal(&["w2 is not drained", "shop/web", "budget"]);
    assert!(is_ready(&shop.get("pod/web")) && cluster.get("node/w2")["spec"]["unschedulable"].is_null());
    shop.kubectl("delete poddisruptionbudget web");
    assert_eq!(desk.steps("apply --yes --prune"), ["remove w2"]);
    assert!(cluster.get("node/w2").is_null() && !w2.has("/etc/kubernetes/kubelet.conf"));

    // The first control plane, which is also the endpoint, is lost and replaced.
    lab.power_off(&cp1);
    desk.cluster("apply --yes").refusal(&["root@172.30.0.1: it is unreachable"]);
    assert!(desk.cluster("kubeconfig").success().contains("https://172.30.0.2:6443"));
    cp2.until("kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout 5s get node cp1 | grep NotReady");
    let status = desk.cluster("status");
    assert!(
        status.stdout.lines().any(|row| row.contains("cp1") && row.contains("Unreachable") && row.contains("down")),
        "{status:?}"
    );
    desk.edit(&line(&cp1), &line(&cp4));
    desk.edit("maxPods: 77\n", "");
    desk.cluster("apply --yes --prune").success();
    assert_eq!(cp4.etcd_members(), ["cp2", "cp3", "cp4"]);
    w1.until("grep 172.30.0.2:6443 /etc/kubernetes/kubelet.conf");
    cluster.wait("node/w1", |node| node["status"]["capacity"]["pods"] == "110");
    desk.cluster("status").success();

    // One that is alive leaves too, even the new endpoint.
    desk.edit(&line(&cp2), "");
    desk.cluster("apply --yes --prune").success();
    assert_eq!(cp4.etcd_members(), ["cp3", "cp4"]);
    assert_eq!(desk.steps("plan --prune"), [""; 0]);

    assert_eq!(desk.steps("reset --yes"), ["reset w1", "reset cp3", "reset cp4"]);
    for host in [&cp2, &cp3, &cp4, &w1] {
        assert!(host.containers().is_empty() && !host.has("/var/lib/etcd/member"), "{}", host.name);
    }
    assert_eq!(desk.steps("reset"), [""; 0]);
}
