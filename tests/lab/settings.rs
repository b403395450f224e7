//! Changing the settings of a cluster that runs.

use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, Trait};

pub const APPLY: &str = "nodectl config apply --yes";
pub const APPLY_FILE: &str = "nodectl config apply --yes --config /root/cluster.yaml";
pub const CLUSTER: &str = "ClusterConfiguration";

/// `apiServer`, for a cluster that encrypts by the file of this name in `/etc/kubernetes/keys`.
pub fn encrypting_by(file: &str) -> String {
    let keys = "/etc/kubernetes/keys";
    format!(
        "apiServer:\n  extraArgs: [{{name: encryption-provider-config, value: {keys}/{file}}}]\n  \
         extraVolumes: [{{name: keys, hostPath: {keys}, mountPath: {keys}, readOnly: true}}]\n"
    )
}

pub fn write_keys(host: &Host, file: &str, names: &[&str]) {
    let key = |name: &&str| format!("{{name: {name}, secret: {name:A<43}=}}");
    let keys = names.iter().map(key).collect::<Vec<_>>().join(", ");
    let providers = format!("[{{aescbc: {{keys: [{keys}]}}}}, {{identity: {{}}}}]");
    host.write(
        &format!("/etc/kubernetes/keys/{file}"),
        &format!(
            "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\n\
             resources: [{{resources: [secrets], providers: {providers}}}]\n"
        ),
    );
}

pub fn serves(host: &Host, name: &str) -> bool {
    host.run(&format!("{KUBECTL} --server https://{}:6443 --tls-server-name {name} get --raw /livez", host.address))
        .succeeded()
}

/// Changes whenever a setting does, on the host or in the cluster.
pub fn state(cluster: &Cluster, host: &Host) -> String {
    let files = host
        .sh("find /etc/kubernetes /var/lib/kubelet/{config.yaml,kubeadm-flags.env} -type f | sort | xargs sha256sum");
    files
        + &cluster.kubectl(
            "-n kube-system get cm/{kubeadm,kubelet,nodectl}-config cm/kube-proxy -o jsonpath={.items..resourceVersion}",
        )
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn later_edits_outlive_a_second_init_and_a_conflict_stops_it() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, &[]));
    let cluster = Cluster::init(&control);
    let join = cluster.join_command();
    worker.sh(&join);
    assert_eq!(control.sh("nodectl config diff --config /root/cluster.yaml"), "There is nothing to change on cp1.");

    write_keys(&control, "one.yaml", &["one"]);
    let encrypting = encrypting_by("one.yaml") + "  certSANs: [edited.example]";
    cluster.edit("kubeadm-config", CLUSTER, "apiServer: {}", &encrypting);
    cluster.edit("kubelet-config", "kubelet", "oomScoreAdj: 0", "oomScoreAdj: 0\nmaxPods: 77");
    cluster.edit("kube-proxy", "config.conf", "strictARP: false", "strictARP: true");
    cluster.kubectl("-n kube-system set resources deployment/coredns --limits memory=222Mi");
    for host in [&control, &worker] {
        let examined = host.run("nodectl doctor");
        assert!(examined.stdout.contains("differs from the stored settings"), "{examined:?}");
        examined.refusal(&["faults: settings"]);
    }
    let before = state(&cluster, &control);
    let shown = control.sh("nodectl config diff");
    for line in ["+ edited.example", "+ maxPods: 77", "These restart: kube-apiserver, the node agent, kube-proxy."] {
        assert!(shown.contains(line), "{shown}");
    }
    control.feed("nodectl config apply", "n\n").refusal(&["not confirmed"]);
    assert_eq!(state(&cluster, &control), before);
    let told = control.feed("nodectl config apply", "y\n").success();
    assert!(told.ends_with("These workers are behind. Run `nodectl config apply` on each: w1"), "{told}");
    assert!(serves(&control, "edited.example"));
    worker.sh(APPLY);
    cluster.wait("node/w1", |node| node["status"]["capacity"]["pods"] == "77");
    cluster.kubectl("create secret generic precious --from-literal a=b");

    let before = state(&cluster, &control);
    control.sh(INIT);
    worker.sh(&join);
    assert_eq!(state(&cluster, &control), before);
    assert_eq!(control.sh(APPLY_FILE), "There is nothing to change on cp1.\ncp1 is at the stored settings.");
    let limit = "-n kube-system get deployment/coredns -o jsonpath={..limits.memory}";
    assert_eq!(cluster.kubectl(limit), "222Mi");

    control.configure("networking:", "apiServer: {certSANs: [filed.example]}\nnetworking:");
    control.configure("cgroupDriver:", "maxPods: 88\ncgroupDriver:");
    for command in [INIT, APPLY_FILE] {
        control.run(command).refusal(&["maxPods is 77 in the ConfigMap kubelet-config, and is given here as 88"]);
        assert_eq!(state(&cluster, &control), before);
    }
    control.sh(&format!("{INIT} --force-conflicts"));
    assert!(serves(&control, "filed.example") && serves(&control, "edited.example"));
    assert!(cluster.stored("kubelet-config", "kubelet").contains("maxPods: 88"));
    assert_eq!(cluster.kubectl("get secret precious -o jsonpath={.data.a}"), "Yg==");
    assert_eq!(cluster.kubectl(limit), "222Mi");
    control.until("nodectl doctor");
}
