//! `upgrade plan`, on more Nodes than fit in a page.

use serde_json::{Value, json};

use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab};
use crate::upgrade::plan;

/// With these, a write would be refused.
const READER: &str = "--kubeconfig /root/reader.conf";
const LABELS: &str = "--release-url http://127.0.0.1:8099";

fn add_nodes(control: &Host, prefix: &str, count: usize, version: &str) {
    let node = |number| {
        let status = json!({"nodeInfo": {"kubeletVersion": version}});
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": format!("{prefix}{number}")}, "status": status})
    };
    let nodes: String = (0..count).map(|number| node(number).to_string()).collect();
    control.feed(&format!("{KUBECTL} create --validate=false -f - >/dev/null"), &nodes).success();
}

fn targets(plan: &Value) -> Vec<Value> {
    let upgrades = plan["availableUpgrades"].as_array().into_iter().flatten();
    upgrades.map(|upgrade| upgrade["components"][0]["newVersion"].clone()).collect()
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_plan_shows_every_node_and_offers_only_what_apply_would_do() {
    let lab = Lab::new();
    let control = lab.host_to_upgrade("cp1", 1, &[]);
    control.sh(&format!("{INIT} --pod-network=none --skip-phases addon/kube-proxy"));
    let cluster = Cluster::on(&control);
    control.until(&format!("[[ $({KUBECTL} -n kube-system get pods -l tier=control-plane -o name | wc -l) == 4 ]]"));
    cluster
        .kubectl("create clusterrole reader --verb=get,list --resource=nodes,pods,configmaps,daemonsets,deployments");
    cluster.kubectl("create clusterrolebinding reader --clusterrole=reader --user=reader");
    control.sh("nodectl kubeconfig user --client-name reader > /root/reader.conf
        mkdir /root/labels; cd /root/labels
        echo v1.33.9 > stable-1.33.txt; echo v1.34.7 > stable-1.34.txt
        echo v1.33.9 > latest-1.33.txt; echo v1.34.8-rc.0 > latest-1.34.txt
        setsid busybox httpd -fvv -p 127.0.0.1:8099 >/root/requests 2>&1 </dev/null &");
    add_nodes(&control, "old", 600, "v1.31.5");
    let plan = |arguments: &str| plan(&control, &format!("{arguments} {READER} {LABELS}"));
    let text = |arguments: &str| control.run(&format!("nodectl upgrade plan {arguments} {READER} {LABELS}"));

    let far = plan("v1.36.1");
    assert_eq!(targets(&far), ["v1.34.3"]);
    let components = far["availableUpgrades"][0]["components"].as_array().expect("components");
    assert_eq!(components.iter().filter(|row| row["currentVersion"] == "v1.31.5").count(), 600);
    assert!(components.iter().all(|row| row["currentVersion"] != "v1.34.3" && row["name"] != "kube-proxy"));
    let shown = text("v1.36.1");
    assert!(shown.stderr.contains("etcd 3.5.16-0 on cp1 is too old"), "{shown:?}");
    let shown = shown.success();
    assert!(shown.contains("control planes are not Ready: cp1"), "{shown}");
    for words in ["1. v1.34.3\n", "2. v1.35.0, held back", "behind: old0,", "and 597 more", "kube-apiserver:v1.34.3"] {
        assert!(shown.contains(words), "no {words:?} in {shown}");
    }
    assert_eq!(plan("v1.33.4")["availableUpgrades"], json!([]));
    for arguments in ["--offline", "stable-1.34", crate::upgrade::BUNDLE] {
        assert_eq!(targets(&plan(arguments)), ["v1.34.3"]);
    }
    let unheard_of = text("v1.34.99").success();
    assert!(
        unheard_of.contains("nothing shows that v1.34.99 exists") && !unheard_of.contains("apply v1.34.99"),
        "{unheard_of}"
    );
    assert_eq!(control.sh("cat /root/requests"), "");

    assert_eq!(targets(&plan("")), ["v1.33.9", "v1.34.7"]);
    assert_eq!(targets(&plan("--allow-release-candidate-upgrades")), ["v1.33.9", "v1.34.7", "v1.34.8-rc.0"]);
    assert!(control.sh("cat /root/requests").contains("/stable-1.34.txt"));

    add_nodes(&control, "ancient", 1, "v1.30.0");
    assert_eq!(targets(&plan("")), ["v1.33.9"]);
    assert!(text("v1.34.3").success().contains("more than 3 minors behind: ancient0"));
    control.run("nodectl upgrade apply v1.34.3 --yes").refusal(&["more than 3 minors behind: ancient0"]);
}
