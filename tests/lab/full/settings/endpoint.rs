//! A new `controlPlaneEndpoint`.

use super::{add_address, assert_it_works, drop_address};
use crate::harness::{Cluster, FOR_KUBEADM, Host, INIT, Lab, Trait};
use crate::settings::{APPLY, APPLY_FILE};

fn server(host: &Host, kubeconfig: &str) -> String {
    host.sh(&format!("sed -n 's/^ *server: //p' /etc/kubernetes/{kubeconfig}"))
}

/// Has `address` spread its connections over the first `count` control planes.
fn balance(balancer: &Host, address: &str, count: u8) {
    balancer.sh("sysctl -w net.ipv4.ip_forward=1; iptables -t nat -F; iptables -t nat -A POSTROUTING -j MASQUERADE");
    for number in (1..=count).rev() {
        let every = format!("-m statistic --mode nth --every {number} --packet 0");
        balancer
            .sh(&format!("iptables -t nat -A PREROUTING -d {address} -p tcp {every} -j DNAT --to 172.30.0.{number}"));
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_cluster_gains_an_endpoint_grows_to_three_and_moves_to_another() {
    let lab = Lab::new();
    let [cp1, cp2, cp3] = [1, 2, 3].map(|number| lab.host(&format!("cp{number}"), number, &[]));
    let (own, stock) = (lab.host("w1", 4, &[]), lab.host("w2", 5, FOR_KUBEADM));
    let balancer = lab.host("lb", 100, &[Trait::ContainerdStopped]);
    cp1.configure("controlPlaneEndpoint: 172.30.0.1:6443\n", "");
    let cluster = Cluster::init(&cp1);
    let first_join = cluster.join_command();
    own.sh(&first_join);
    stock.sh(&format!("{first_join} --node-agent=kubelet"));

    balance(&balancer, "172.30.0.100", 1);
    cp1.configure("networking:", "controlPlaneEndpoint: 172.30.0.100\nnetworking:");
    let told = cp1.sh(INIT);
    assert!(told.contains("nodectl join 172.30.0.100:6443") && !told.contains("have not followed"), "{told}");
    for worker in [&own, &stock] {
        assert_eq!(server(worker, "kubelet.conf"), "https://172.30.0.100:6443");
    }
    assert_eq!(server(&cp1, "kubelet.conf"), "https://172.30.0.1:6443");
    for control in [&cp2, &cp3] {
        control.sh(&cluster.control_plane_join_command());
    }
    assert_eq!(cp1.etcd_members(), ["cp1", "cp2", "cp3"]);
    let told = cp2
        .sh("sed /^controlPlaneEndpoint/d /root/cluster.yaml >less.yaml; nodectl config diff --config less.yaml 2>&1");
    assert!(told.contains("not in the file, and they stay") && told.contains("Endpoint: 172.30.0.100:6443"), "{told}");

    let new = add_address(&balancer, 101);
    balance(&balancer, "172.30.0.100/31", 3);
    cp1.configure("172.30.0.100", &new);
    let mut last = String::new();
    lab.while_cut_off(&own, || {
        let told = cp1.sh(APPLY_FILE);
        assert!(told.ends_with("on each in turn: cp2, cp3"), "{told}");
        cp2.sh(APPLY);
        assert_eq!(server(&stock, "kubelet.conf"), "https://172.30.0.100:6443");
        last = cp3.sh(APPLY);
        drop_address(&balancer, "172.30.0.100");
        balance(&balancer, &new, 3);
    });
    assert!(last.ends_with("on each: w1"), "{last}");
    own.run("nodectl move --control-plane-endpoint 172.30.0.5:10250 --yes").refusal(&["does not lead to this cluster"]);
    own.sh(last.rsplit('`').nth(1).unwrap());

    for (host, kubeconfig) in
        [(&cp1, "admin.conf"), (&cp2, "admin.conf"), (&cp3, "admin.conf"), (&stock, "kubelet.conf")]
    {
        assert_eq!(server(host, kubeconfig), "https://172.30.0.101:6443", "{}", host.name);
    }
    assert!(cluster.stored("kube-proxy", "kubeconfig.conf").contains("https://172.30.0.101:6443"));
    assert!(cluster.kubectl("-n kube-public get configmap cluster-info -o yaml").contains("https://172.30.0.101:6443"));
    own.sh(&first_join);
    assert_eq!(server(&own, "kubelet.conf"), "https://172.30.0.101:6443");
    assert_it_works(&cluster, "moved", &["w1", "w2", "cp1", "cp2", "cp3"]);
    for host in [&cp1, &cp2, &cp3, &own, &stock] {
        host.until("nodectl doctor");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_agent_stays_when_the_announced_endpoint_is_another_cluster() {
    let lab = Lab::new();
    let (control, worker, stranger) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[]), lab.host("other", 3, &[]));
    let cluster = Cluster::init(&control);
    cluster.join(&worker);
    stranger.configure("172.30.0.1", "172.30.0.3");
    Cluster::init(&stranger);
    control.configure("172.30.0.1", "172.30.0.3");
    control.run(APPLY_FILE).refusal(&["a certificate of another CA"]);

    let keys = r#"{"data": {"endpoint": "https://172.30.0.3:6443", "formerEndpoints": "https://172.30.0.1:6443"}}"#;
    cluster.kubectl(&format!("-n kube-system patch configmap nodectl-config -p '{keys}'"));
    worker.until("grep 'https://172.30.0.3:6443 is not this cluster' /var/log/nodectl-agent.log");
    assert_eq!(server(&worker, "kubelet.conf"), "https://172.30.0.1:6443");

    let alias = add_address(&control, 11);
    cluster.kubectl("-n kube-system patch configmap nodectl-config -p '{\"data\": {\"endpoint\": null}}'");
    control.configure("172.30.0.3", &alias);
    lab.while_cut_off(&worker, || {
        drop(control.sh(&format!("{APPLY_FILE}; iptables -A INPUT -s 172.30.0.2 -d 172.30.0.1 -p tcp -j DROP")))
    });
    worker.sh(&cluster.join_command());
    assert_eq!(server(&worker, "kubelet.conf"), "https://172.30.0.11:6443");
}
