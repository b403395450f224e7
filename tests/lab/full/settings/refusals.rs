//! Changes that must not go through, and what is left when one fails.

use crate::harness::{Cluster, INIT, Lab, Pod, eventually};
use crate::settings::{APPLY, APPLY_FILE, CLUSTER, encrypting_by, serves, state, write_keys};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn what_would_make_data_unreadable_is_refused_unless_forced() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    for (file, keys) in [("one.yaml", &["one"][..]), ("both.yaml", &["two", "one"]), ("two.yaml", &["two"])] {
        write_keys(&host, file, keys);
    }
    let plain = host.sh("cat /root/cluster.yaml");
    let configure =
        |lines: &str| host.write("/root/cluster.yaml", &plain.replace("networking:", &format!("{lines}networking:")));
    configure(&encrypting_by("one.yaml"));
    let cluster = Cluster::init(&host);
    cluster.kubectl("create secret generic precious --from-literal a=b");
    host.sh("cd /etc/kubernetes/pki; openssl genrsa -out new.key; openssl rsa -in new.key -pubout -out new.pub");

    let before = state(&cluster, &host);
    let with_flags = |flags: &str| encrypting_by("one.yaml").replace("extraArgs: [", &format!("extraArgs: [{flags}, "));
    let other_key = "{name: service-account-signing-key-file, value: /etc/kubernetes/pki/new.key}, \
                     {name: service-account-key-file, value: /etc/kubernetes/pki/new.pub}";
    for (lines, reason) in [
        (String::new(), "2 secrets are encrypted with the aescbc key one"),
        (encrypting_by("two.yaml"), "2 secrets are encrypted with the aescbc key one"),
        (encrypting_by("none.yaml"), "/etc/kubernetes/keys/none.yaml"),
        (with_flags("{name: etcd-prefix, value: /other}"), "under the etcd prefix /registry"),
        (with_flags("{name: etcd-servers, value: 'https://172.30.0.9:2379'}"), "looked for at https://172.30.0.9:2379"),
        (with_flags(other_key), "the public key of /etc/kubernetes/pki/sa.key would be gone"),
    ] {
        configure(&lines);
        let alone = "nodectl init phase control-plane apiserver --config /root/cluster.yaml";
        for command in [APPLY_FILE, &format!("{INIT} --ignore-preflight-errors=all"), alone] {
            host.run(command).refusal(&[reason]);
            assert_eq!(state(&cluster, &host), before, "{command}");
        }
    }
    cluster.edit("kubeadm-config", CLUSTER, "one.yaml", "two.yaml");
    host.run("nodectl upgrade node").refusal(&["the aescbc key one", "--ignore-preflight-errors=StoredData"]);
    cluster.edit("kubeadm-config", CLUSTER, "two.yaml", "one.yaml");
    write_keys(&host, "one.yaml", &["two"]);
    host.run(APPLY).refusal(&["has changed since kube-apiserver read it", "the aescbc key one"]);
    write_keys(&host, "one.yaml", &["one"]);

    configure(&encrypting_by("both.yaml"));
    host.sh(APPLY_FILE);
    cluster.kubectl("annotate secrets --all --all-namespaces written=again");
    configure(&encrypting_by("two.yaml"));
    host.sh(APPLY_FILE);
    assert_eq!(cluster.kubectl("get secret precious -o jsonpath={.data.a}"), "Yg==");

    configure(&encrypting_by("two.yaml").replace("extraArgs: [", &format!("extraArgs: [{other_key}, ")));
    host.sh(&format!("{APPLY_FILE} --force; grep -q new.key /etc/kubernetes/manifests/kube-apiserver.yaml"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_change_that_fails_is_taken_back_and_is_not_stored() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.write("/root/patches/kube-scheduler.yaml", "metadata: {labels: {patched: 'yes'}}");
    let init = format!("{INIT} --patches /root/patches");
    host.sh(&init);
    let (cluster, plain) = (Cluster::on(&host), host.sh("cat /root/cluster.yaml"));
    cluster.kubectl("-n kube-system rollout status daemonset/kube-proxy");
    let stored =
        || [("kubeadm-config", CLUSTER), ("kube-proxy", "config.conf")].map(|(name, key)| cluster.stored(name, key));
    let before = stored();

    let misspelt =
        "apiServer: {certSANs: [new.example]}\nscheduler: {extraArgs: [{name: no-such, value: x}]}\nnetworking:";
    for (old, new, command, words) in [
        ("networking:", misspelt, APPLY_FILE, ["unknown flag: --no-such", "kube-scheduler is rolled back"]),
        ("networking:", misspelt, &init, ["unknown flag: --no-such", "kube-scheduler is rolled back"]),
        (
            "conntrack:",
            "iptables: {masqueradeBit: 99}\nconntrack:",
            APPLY_FILE,
            ["kube-proxy exits", "back on its earlier configuration"],
        ),
        ("10.244.0.0/16", "10.200.0.0/16", APPLY_FILE, ["the pod subnet is 10.244.0.0/16", "put it back"]),
        ("v1.34.3", "v1.34.9", APPLY_FILE, ["the Kubernetes version is v1.34.3", "upgrade plan"]),
        ("0.1:6443", "0.1:7443", APPLY_FILE, ["172.30.0.1:7443 does not lead to this cluster", "refused"]),
        ("cgroupDriver:", "maxPods: many\ncgroupDriver:", APPLY_FILE, ["maxPods", "/root/cluster.yaml"]),
    ] {
        host.write("/root/cluster.yaml", &plain.replace(old, new));
        host.run(command).refusal(&words);
        assert_eq!(stored(), before, "{new}");
        assert!(!serves(&host, "new.example"));
        host.until("nodectl doctor");
    }
    host.write("/root/cluster.yaml", &plain);

    let unfit = "iptables: {masqueradeBit: 99}\nmode:";
    cluster.edit("kube-proxy", "config.conf", "mode:", unfit);
    for _ in 0..2 {
        host.run(APPLY).refusal(&["kube-proxy exits", "mend the ConfigMap kube-proxy"]);
    }
    cluster.edit("kube-proxy", "config.conf", unfit, "mode:");
    host.sh(APPLY);

    let manifest = "/etc/kubernetes/manifests/kube-scheduler.yaml";
    host.sh(&format!("sed -i 's/^\\( *\\)- kube-scheduler$/&\\n\\1- --v=3/; s/cpu: 100m/cpu: 111m/' {manifest}"));
    host.until("pgrep -f 'kube-scheduler --v=[3]' && nodectl doctor | grep '^warning  settings'");
    for skipped in ["", "--skip-phases=kubeconfig/super-admin"] {
        let dropped = format!("--v=3 is in {manifest}, and would be dropped");
        host.run(&format!("{init} {skipped}")).refusal(&[&dropped, "resources.requests.cpu: 111m is in"]);
    }
    host.sh(&format!("rm -r /root/patches; {APPLY}; grep -q patched {manifest}; ! grep -q v=3 {manifest}"));

    for (name, command) in
        [("upgraded.example", "nodectl upgrade node"), ("renewed.example", "nodectl certs renew apiserver")]
    {
        let listed = stored()[0].lines().find(|line| line.starts_with("apiServer")).unwrap().to_owned();
        cluster.edit("kubeadm-config", CLUSTER, &listed, &format!("apiServer: {{certSANs: [{name}]}}"));
        host.run("nodectl doctor").refusal(&["settings"]);
        host.sh(&format!("{command}; grep -q patched {manifest}"));
        eventually("the name is served", || serves(&host, name), |is_served| *is_served);
    }
    host.sh(APPLY);
    assert!(!serves(&host, "upgraded.example"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_kube_proxy_that_fails_on_another_node_is_taken_back_and_deleted_settings_take_no_network_away() {
    let lab = Lab::new();
    let (host, worker) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[]));
    let cluster = Cluster::init(&host);
    cluster.join(&worker);
    let namespace = cluster.namespace("shop");
    namespace.serve("web", "w1");
    cluster.kubectl("-n kube-system rollout status daemonset/kube-proxy");
    let before = cluster.stored("kube-proxy", "config.conf");

    // Only the first node has this address.
    host.configure("conntrack:", "metricsBindAddress: 172.30.0.1:10249\nbindAddressHardFail: true\nconntrack:");
    host.run(APPLY_FILE).refusal(&["kube-proxy exits on w1", "back on its earlier configuration"]);
    assert_eq!(cluster.stored("kube-proxy", "config.conf"), before);

    let address = || namespace.kubectl("get pod web -o jsonpath={.status.podIP}");
    let (first, restarts) = (address(), "get pod web -o jsonpath={.status.containerStatuses[0].restartCount}");
    cluster.kubectl("-n kube-system delete configmap nodectl-config");
    worker.until("grep 'nodectl-config is missing' /var/log/nodectl-agent.log");
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/").on("cp1")), "hello");
    assert_eq!((address(), namespace.kubectl(restarts)), (first, "0".into()));
}
