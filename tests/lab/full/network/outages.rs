//! Policies hold while things are away, and can be turned on and off.

use std::net::SocketAddr;
use std::time::Duration;

use serde_json::json;

use crate::harness::{Cluster, FOR_KUBEADM, INIT, Inside, KUBECTL, Lab, Pod, Trait, eventually, is_ready};
use crate::pod_network::deny_all;

const POD_WATCHES: &str = r#"get --raw /metrics | awk '/^apiserver_longrunning_requests.*resource="pods".*WATCH/ { n += $2 } END { print n }'"#;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn policies_are_turned_on_by_one_command_and_hold_through_outages_beside_the_kubelet() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, FOR_KUBEADM));
    control.sh(&format!("{INIT} --network-policy=false"));
    let cluster = Cluster::on(&control);
    worker.sh(&format!("{} --node-agent=kubelet", cluster.join_command()));
    let (guarded, free) = (cluster.namespace("guarded"), cluster.namespace("free"));
    let at_80 = |addresses: Vec<String>| ("TCP", SocketAddr::new(addresses[0].parse().unwrap(), 80));
    let targets = [at_80(guarded.serve("web", "w1")), at_80(free.serve("web", "w1"))];
    free.running(&Pod::new("client", "sleep 100000").on("cp1"));
    let client = Inside::of(&free, "client");
    let reached = || client.reaches(&targets, Duration::from_secs(2));
    let is_enforced = |reached: &Vec<bool>| *reached == [false, true];
    let may_list_pods =
        || control.run(&format!("{KUBECTL} auth can-i list pods --as system:node:w1 --as-group system:nodes")).stdout;

    guarded.apply(&deny_all());
    cluster.kubectl("-n kube-system patch configmap nodectl-config -p '{\"data\": {\"networkPolicy\": null}}'");
    let told = control.run("nodectl doctor");
    assert!(!told.succeeded() && told.stdout.contains("guarded/deny-all, and nothing enforces them"), "{told:?}");
    assert!(may_list_pods().starts_with("no") && reached() == [true, true]);
    let watches: usize = cluster.kubectl(POD_WATCHES).parse().unwrap();
    control.sh(&format!("{} --yes", told.stdout.split('`').find(|it| it.starts_with("nodectl config")).unwrap()));
    eventually("the policy is enforced", reached, is_enforced);
    control.until("nodectl doctor");
    control.until(&format!("[[ $({KUBECTL} {POD_WATCHES}) == {} ]]", watches + 2));

    worker.sh("nft delete table inet nodectl-policy");
    eventually("the rules are back", reached, is_enforced);

    // The kubelet goes on without the agent, and must not start a pod that nothing would close.
    worker.sh("systemctl stop nodectl-agent");
    guarded.start(&Pod::server("late").on("w1"));
    guarded.events("late", &["FailedCreatePodSandBox"]);
    assert!(guarded.kubectl("get events").contains("the pod must wait for its network policies"));
    assert!(is_enforced(&reached()));
    control.sh("mv /etc/kubernetes/manifests/kube-apiserver.yaml /root");
    control.until("! pgrep -x kube-apiserver");
    worker.sh("systemctl start nodectl-agent");
    assert!([(); 3].iter().all(|()| is_enforced(&reached())));
    control.sh("mv /root/kube-apiserver.yaml /etc/kubernetes/manifests");
    control.until(&format!("{KUBECTL} get pods -A"));
    let late = guarded.wait("pod/late", is_ready)["status"]["podIP"].as_str().unwrap().to_owned();
    assert_eq!(client.reaches(&[at_80(vec![late]), targets[1]], Duration::from_secs(2)), [false, true]);

    guarded.kubectl("delete networkpolicy deny-all");
    worker.until("! nft list table inet nodectl-policy && [[ ! -e /var/lib/nodectl/network-policies ]]");
    control.until(&format!("[[ $({KUBECTL} {POD_WATCHES}) == {watches} ]]"));
    guarded.apply(&deny_all());
    eventually("it is enforced again", reached, is_enforced);
    control.sh("nodectl config apply --network-policy=false --yes");
    eventually("it is lifted", reached, |reached| *reached == [true, true]);
    assert!(may_list_pods().starts_with("no"));
    assert!(control.until("nodectl doctor").contains("nothing enforces them"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_pod_is_closed_from_its_first_packet_after_a_reboot_too() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[Trait::Systemd]));
    let cluster = Cluster::init(&control);
    cluster.join(&worker);
    let namespace = cluster.namespace("closed");
    control.sh("iptables -A INPUT -p icmp --icmp-type echo-request -m length --length 777");
    let counted = || control.sh("iptables -vxnL INPUT | awk '/length 777/ { print $1 }'");
    let script = format!("ping -i 0.05 -s 749 {}", control.address);
    namespace.apply(&deny_all());
    namespace.running(&Pod::new("eager", &script).on("w1").spec(json!({"restartPolicy": "Always"})));
    lab.reboot(&worker);
    namespace.wait("pod/eager", |pod| is_ready(pod) && pod["status"]["containerStatuses"][0]["restartCount"] == 1);
    assert_eq!(counted(), "0");
    assert_eq!(worker.sh("ls /var/lib/cni/networks/nodectl | grep -c '^10'"), "1");
    namespace.kubectl("delete networkpolicy deny-all");
    eventually("its pings arrive", counted, |count| count != "0");
}
