//! A cluster that was made some other way is taken as it is.

use super::{line, listing};
use crate::harness::{Cluster, Desk, FOR_KUBEADM, INIT, LENIENT, Lab, Trait, is_ready, with_other_network};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_cluster_of_kubeadms_is_adopted_and_kubeadm_still_manages_it() {
    let lab = Lab::new();
    let desk = Desk::new(&lab);
    let [cp1, w1, w2, w3] = [("cp1", 1), ("w1", 2), ("w2", 3), ("w3", 4)]
        .map(|(name, number)| with_other_network(desk.machine(&lab, name, number, FOR_KUBEADM), number));
    cp1.write("/root/cluster.yaml", include_str!("../../cluster.yaml"));
    cp1.sh(&format!("kubeadm init --config /root/cluster.yaml {LENIENT}"));
    let join = || format!("{} {LENIENT}", cp1.sh("kubeadm token create --print-join-command"));
    w1.sh(&format!("{} --node-name renamed", join()));
    let cluster = Cluster::on(&cp1);
    cluster.wait("node/renamed", is_ready);

    let running = || [&cp1, &w1].map(|host| host.sh("pidof kubelet kube-apiserver etcd || true"));
    let before = running();
    desk.describe(&listing(&[&cp1, &w1]));
    assert_eq!(
        desk.steps("apply --yes"),
        ["install-nodectl cp1", "install-nodectl renamed", "apply-settings cp1", "record cp1", "record renamed"]
    );
    assert_eq!((running(), desk.steps("plan")), (before, Vec::new()));

    desk.edit(&line(&w1), &[line(&w1), line(&w2)].concat());
    desk.edit("role: control-plane", "role: control-plane, agent: embedded");
    desk.edit("hosts:", "virtualAddress: 172.30.0.100\nhosts:");
    desk.cluster("apply --yes").success();
    assert!(!cp1.agents().is_empty() && w1.agents().is_empty() && !w2.agents().is_empty());
    [&w1, &w2].iter().for_each(|host| drop(host.sh("grep 172.30.0.100:6443 /etc/kubernetes/kubelet.conf")));
    desk.cluster("status").success();

    // A node that was never in the file is reached at its own address.
    w3.sh(&join());
    cluster.wait("node/w3", is_ready);
    // From the desk, that address may lead to a stranger on another network, who has files that `reset` would remove.
    let stranger = desk.machine(&lab, "stranger", 5, &[]);
    stranger.sh("echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore; ip address add 172.30.0.4/32 dev lo
                 install -D /dev/null /var/lib/nodectl/retired-etcd.yaml");
    desk.run("printf 'Host 172.30.0.4\\n  HostName 172.30.0.5\\n' >.ssh/config").success();
    desk.cluster("apply --yes --prune").refusal(&["w3 is Ready", "another machine answers there"]);
    assert!(stranger.has("/var/lib/nodectl/retired-etcd.yaml") && is_ready(&cluster.get("node/w3")));
    desk.run("rm .ssh/config").success();
    assert_eq!(desk.steps("apply --yes --prune"), ["remove w3"]);
    assert!(!w3.has("/etc/kubernetes/kubelet.conf"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_cluster_that_was_made_by_hand_gets_this_nodectl_and_more_control_planes() {
    let lab = Lab::new();
    let desk = Desk::new(&lab);
    let [cp1, w1, other] =
        [("cp1", 1), ("w1", 2), ("w9", 9)].map(|(name, number)| lab.host(name, number, &[Trait::Sshd]));
    [&cp1, &w1, &other].iter().for_each(|host| desk.introduce(host));
    let cp2 = desk.machine(&lab, "cp2", 3, &[]);
    cp1.configure("controlPlaneEndpoint: 172.30.0.1:6443\n", "");
    let cluster = Cluster::init(&cp1);
    w1.sh("echo 'another build' >> /usr/local/bin/nodectl");
    cluster.join(&w1);
    other.sh(&format!("{INIT} --control-plane-endpoint 172.30.0.9"));

    // The file need have nothing but the Inventory.
    let describe = |hosts: &[_]| {
        let text = format!("apiVersion: nodectl/v1alpha1\nkind: Inventory\n{}", listing(hosts));
        desk.host.write("/home/guest/cluster.yaml", &text);
    };
    describe(&[&cp1, &w1, &other]);
    desk.cluster("apply --yes").refusal(&["root@172.30.0.9: it is a node of another cluster"]);
    desk.cluster("reset --yes")
        .refusal(&["root@172.30.0.9: it is a node of another cluster", "nothing has been reset"]);
    describe(&[&cp1, &w1]);
    let (agent, pods) = (w1.agents(), w1.until("pidof kube-proxy"));
    assert_eq!(desk.steps("apply --yes"), ["install-nodectl w1", "record cp1", "record w1"]);
    assert!(w1.agents() != agent && w1.sh("pidof kube-proxy") == pods);

    describe(&[&cp1, &w1, &cp2]);
    desk.edit(
        "role: control-plane}\n- {ssh: root@172.30.0.2",
        "role: control-plane, kubeletExtraArgs: [{name: v, value: '1'}]}\n- {ssh: root@172.30.0.2",
    );
    assert!(desk.cluster("apply --yes").success().contains("+ controlPlaneEndpoint: 172.30.0.1:6443"));
    assert_eq!((cp2.etcd_members(), desk.steps("plan")), (vec!["cp1".into(), "cp2".into()], Vec::new()));
    assert!(cluster.stored("kubeadm-config", "ClusterConfiguration").contains("3.5.16-0"));
    cp1.sh("grep -e --v=1 /var/lib/kubelet/kubeadm-flags.env; grep cgroupfs /var/lib/kubelet/config.yaml");
}
