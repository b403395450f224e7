//! A node of the released program has no record of what it was given.

use super::{INSTALLED, with_released};
use crate::harness::{Cluster, INIT, KUBECTL, Lab};
use crate::settings::{APPLY, CLUSTER, encrypting_by, serves, state, write_keys};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn nothing_on_it_is_dropped_without_consent() {
    let lab = Lab::new();
    let (control, worker) = (with_released(lab.host("cp1", 1, &[])), with_released(lab.host("w1", 2, &[])));
    let patch = "[{op: add, path: /spec/containers/0/command/-, value: --v=3}]";
    control.write("/root/patches/kube-scheduler+json.yaml", patch);
    let init = format!("{INIT} --patches /root/patches");
    control.sh(&init);
    let cluster = Cluster::on(&control);
    cluster.join(&worker);
    write_keys(&control, "one.yaml", &["one"]);
    cluster.edit("kubeadm-config", CLUSTER, "apiServer: {}", &encrypting_by("one.yaml"));
    cluster.edit("kubelet-config", "kubelet", "imageGCHighThresholdPercent: 100", "imageGCHighThresholdPercent: 99");
    control.sh("nodectl upgrade node --patches /root/patches");
    cluster.kubectl("create secret generic precious --from-literal a=b");
    control.install(env!("CARGO_BIN_EXE_nodectl"), INSTALLED);

    let before = state(&cluster, &control);
    control
        .run(&init)
        .refusal(&["imageGCHighThresholdPercent is 99 in the ConfigMap kubelet-config, and is given here as 100"]);
    control.configure("Percent: 100", "Percent: 99");
    for command in [INIT, APPLY] {
        control
            .run(command)
            .refusal(&["--v=3 is in /etc/kubernetes/manifests/kube-scheduler.yaml, and would be dropped"]);
    }
    let manifest = "/etc/kubernetes/manifests/kube-apiserver.yaml";
    control.sh("iptables -I INPUT -p tcp --dport 6443 -j REJECT");
    let forced = format!("{init} --ignore-preflight-errors=StoredData");
    control.run(&forced).refusal(&[&format!("one.yaml is in {manifest}, and would be dropped")]);
    control.sh("iptables -D INPUT -p tcp --dport 6443 -j REJECT");
    control.until(&format!("{KUBECTL} get --raw /readyz"));
    control.sh(&format!("{APPLY} --patches /root/patches"));
    control.sh(INIT);
    assert_eq!(state(&cluster, &control), before);
    assert_eq!(cluster.stored("nodectl-config", "snapshotInterval"), "");

    control.configure("networking:", "apiServer: {certSANs: [new.example]}\nnetworking:");
    let told = control.sh(&format!("{APPLY} --config /root/cluster.yaml"));
    assert!(told.ends_with("compares them: w1") && serves(&control, "new.example"), "{told}");
    assert_eq!(cluster.kubectl("get secret precious -o jsonpath={.data.a}"), "Yg==");
}
