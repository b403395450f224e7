//! A new `kubernetesVersion` is all that an upgrade takes.

use serde_json::json;

use super::listing;
use crate::harness::{Cluster, Desk, KUBECTL, Lab, Pod, Trait};
use crate::upgrade::wait_until_upgraded;

const POLL: &str = "until timeout 5 wget -qO /dev/null http://$WEB_SERVICE_HOST:8080/; do sleep 0.5; done 2>/dev/null
    while :; do timeout 20 wget -qO- http://$WEB_SERVICE_HOST:8080/ || echo FAILED; sleep 0.1; done";
const APPLY: &str = "apply --yes --bundle /opt/lab/bundle.tar";

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_service_loses_no_request_from_1_33_to_1_34() {
    let lab = Lab::new();
    let desk = Desk::new(&lab);
    let machine = |name: &str, number, traits: &[Trait]| {
        let host = lab.host_to_upgrade(name, number, &[traits, &[Trait::Sshd, Trait::Systemd]].concat());
        desk.introduce(&host);
        host
    };
    let [cp1, cp2, cp3] = [1, 2, 3].map(|number| machine(&format!("cp{number}"), number, &[]));
    let (w1, w2) = (machine("w1", 4, &[]), machine("w2", 5, &[Trait::Kubelet]));
    desk.describe(&format!("virtualAddress: 172.30.0.100\n{}", listing(&[&cp1, &cp2, &cp3, &w1, &w2])));
    desk.edit("172.30.0.5, role: worker", "172.30.0.5, role: worker, agent: kubelet");
    desk.edit("v1.34.3", "v1.33.4");
    desk.cluster("apply --yes").success();

    // One of the Service's two pods is on the node with the stock kubelet, which has to be drained.
    let cluster = Cluster::on(&cp1);
    let shop = cluster.namespace("shop");
    shop.serve("web", "w1");
    let lingering = json!({"lifecycle": {"preStop": {"sleep": {"seconds": 8}}}});
    let pod = Pod::server("web").container(lingering).spec(json!({"terminationGracePeriodSeconds": 10})).on("w2");
    let mut pod: serde_json::Value = serde_json::from_str(&pod.manifest()).expect("a pod");
    pod["metadata"]["name"] = "second".into();
    shop.apply(&pod);
    shop.kubectl("wait --for=condition=Ready --timeout=2m pod/second");
    shop.kubectl("create poddisruptionbudget web --selector app=web --min-available 1");
    shop.running(&Pod::new("client", POLL).on("cp2"));
    cp1.until(&format!("{KUBECTL} -n shop logs client | grep hello"));
    let containers = || shop.kubectl("get pods web client -o jsonpath='{..containerID} {..restartCount}'");
    let workload = containers();

    desk.edit("v1.33.4", "v1.34.3");
    w1.sh("systemctl stop nodectl-agent");
    cp1.until(&format!("{KUBECTL} get node w1 | grep NotReady"));
    desk.cluster(APPLY).refusal(&["root@172.30.0.4: w1 is not Ready"]);
    w1.sh("systemctl start nodectl-agent");
    cp1.sh(&format!("{KUBECTL} wait --for=condition=Ready node/w1 --timeout=2m; {KUBECTL} -n shop wait --for=condition=Ready pod/web --timeout=2m"));

    w2.sh("ln -sf /var/lib/1.34.3/bin/kubelet /usr/local/bin/");
    let steps = desk.steps(APPLY);
    let loads = ["cp1", "cp2", "cp3", "w1", "w2"].map(|name| format!("load-bundle {name}"));
    let upgrades = ["cp1", "cp2", "cp3", "w1", "w2"].map(|name| format!("upgrade {name}"));
    assert_eq!(steps, [&["snapshot cp1".into()][..], &loads, &upgrades, &["restart-kubelet w2".into()]].concat());
    wait_until_upgraded(&cluster);
    cp1.sh("tar -tf /var/lib/nodectl-snapshots/before-v1.34.3-*.tar etcd.db");
    assert!(shop.get("pod/second").is_null() && cluster.get("node/w2")["spec"]["unschedulable"].is_null());
    assert_eq!(containers(), workload);
    let polled = shop.kubectl("logs client");
    let lost = polled.lines().filter(|line| *line != "hello").count();
    println!("{} requests, of which {lost} were lost", polled.lines().count());
    assert!(polled.lines().count() > 500 && lost == 0);
    assert_eq!(desk.steps(APPLY), [""; 0]);
}
