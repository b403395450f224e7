//! Choosing phases, and what `--dry-run` and `--rootfs` do to them.

use serde_json::{Value, json};

use crate::root::{CONFIGURATION, Root};

#[test]
fn a_second_run_changes_nothing() {
    let root = Root::control_plane();
    let first = root.contents();
    assert_eq!(first.len(), 22 + 5 + 4);
    root.write_files().success();
    assert!(root.contents() == first);
}

#[test]
fn progress_is_plain_lines_in_the_order_of_the_phases() {
    let stdout = Root::new().write_files().success().stdout;
    let mut tags: Vec<_> = stdout.lines().map(|line| line.split(' ').next().unwrap()).collect();
    tags.dedup();
    assert_eq!(tags, ["[certs]", "[kubeconfig]", "[etcd]", "[control-plane]"]);
    assert!(!stdout.contains('\u{1b}'));
}

#[test]
fn a_dry_run_goes_through_every_phase_and_writes_nothing() {
    let root = Root::new();
    let stdout =
        root.run("init --config cluster.yaml --skip-phases preflight --upload-certs --dry-run").success().stdout;
    for expected in ["would start the node agent", "would apply Deployment coredns", "pki/ca.key", "- kube-apiserver"] {
        assert!(stdout.contains(expected), "no {expected:?} in {stdout}");
    }
    assert!(!stdout.contains("PRIVATE KEY") && !stdout.contains("client-key-data"));
    assert!(!root.path("").exists());
}

#[test]
fn json_output_is_all_that_is_on_standard_output() {
    let command =
        "init --config cluster.yaml --skip-phases preflight --dry-run --token abcdef.0123456789abcdef -o json";
    let result: Value = serde_json::from_str(&Root::new().run(command).success().stdout).unwrap();
    let join = result["joinCommand"].as_str().unwrap();
    assert!(
        join.starts_with("nodectl join api.example:443 --token abcdef.0123456789abcdef --discovery-token-ca-cert-hash")
    );
    let withheld = Root::new().run(&format!("{command} --skip-token-print")).success();
    assert!(!format!("{}{}", withheld.stdout, withheld.stderr).contains("0123456789abcdef"));
}

#[test]
fn what_would_touch_the_running_system_is_refused_under_a_root() {
    for command in ["init --config cluster.yaml", "reset --force", "agent", "config images pull"] {
        let root = Root::new();
        root.run(command).refusal(&["--rootfs"]);
        assert!(!root.path("").exists());
    }
    Root::new()
        .run("init phase kubelet-start --config cluster.yaml")
        .refusal(&["cannot start the node agent under --rootfs"]);
}

#[test]
fn skip_phases_replaces_the_list_in_the_file() {
    let configuration = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nskipPhases: [addon, preflight]\n\
                         dryRun: true\nnodeRegistration: {name: a}\nlocalAPIEndpoint: {advertiseAddress: 192.0.2.1}";
    let addons = |flags: &str| {
        let stdout = Root::with(configuration).run(&format!("init --config cluster.yaml {flags}")).success().stdout;
        ["CoreDNS", "kube-proxy"].map(|addon| stdout.contains(&format!("installing {addon}")))
    };
    assert_eq!(addons(""), [false, false]);
    assert_eq!(addons("--skip-phases=preflight --skip-phases addon/kube-proxy"), [true, false]);
    Root::new().run("init --skip-phases addon/kubeproxy").refusal(&["did you mean addon/kube-proxy?"]);
}

#[test]
fn a_phase_takes_only_the_flags_that_it_uses() {
    let root = Root::new();
    root.run("init phase certs ca --upload-certs").refusal(&["--upload-certs"]);
    root.run("init --upload-certs phase certs ca").refusal(&["--upload-certs"]);
    root.run("init --config cluster.yaml phase certs ca --cert-dir /elsewhere -v 5").success();
    assert!(root.path("/elsewhere/ca.key").exists());
}

#[test]
fn the_built_in_network_is_the_default_unless_the_host_has_another() {
    let has_pod_subnet = |root: Root, flags: &str| {
        root.run(&format!("init phase control-plane controller-manager --kubernetes-version 1.34.3 {flags}")).success();
        root.read("manifests/kube-controller-manager.yaml").contains("--cluster-cidr=10.244.0.0/16")
    };
    assert!(has_pod_subnet(Root::new(), ""));
    assert!(!has_pod_subnet(Root::new(), "--pod-network none"));
    let root = Root::new();
    root.put("root/etc/cni/net.d/10-other.conflist", "{}");
    assert!(!has_pod_subnet(root, ""));
}

#[test]
fn join_says_all_that_it_lacks() {
    Root::new().run("join --token abcdef.0123456789abcdef").refusal(&["HOST:PORT", "--discovery-token-ca-cert-hash"]);
    Root::new().run("join --config cluster.yaml").refusal(&["has no JoinConfiguration"]);
}

#[test]
fn a_rerun_that_forgets_its_configuration_is_refused() {
    let root = Root::with(format!("{CONFIGURATION}etcd: {{local: {{dataDir: /data/etcd}}}}\n"));
    root.write_files().success();
    root.put("root/data/etcd/member/wal", "");
    let record = json!({
        "format": 1, "name": "first", "role": "first-control-plane", "nodeAgent": "embedded",
        "kubernetesVersion": "v1.34.3", "podNetwork": "builtin",
    });
    root.put("root/var/lib/nodectl/node.json", record.to_string());
    root.write_files().success();

    root.run("init --apiserver-advertise-address 192.0.2.9 --cert-dir /pki --skip-phases preflight --dry-run").refusal(
        &[
            "etcd from /data/etcd to /var/lib/etcd",
            "pod subnet from 10.32.0.0/14 to 10.244.0.0/16",
            "advertise address from 192.0.2.1 to 192.0.2.9",
            "CA from /etc/kubernetes/pki/ca.crt to /pki/ca.crt",
            "endpoint from https://api.example:443",
        ],
    );
}

#[test]
fn an_empty_dry_run_is_not_a_real_one() {
    let root = Root::new();
    root.run("init phase certs ca --config cluster.yaml --dry-run=").refusal(&["neither true nor false"]);
    assert!(root.contents().is_empty());
}

#[test]
fn a_lost_ca_is_not_replaced_under_its_certificates() {
    let root = Root::control_plane();
    for file in ["pki/etcd/ca.crt", "pki/etcd/ca.key"] {
        std::fs::remove_file(root.file(file)).unwrap();
    }
    let before = root.contents();
    root.write_files().refusal(&["etcd/ca.crt is missing", "restore the CA"]);
    assert!(root.contents() == before);
}

#[test]
fn a_flag_may_stand_anywhere_among_the_words() {
    let root = Root::new();
    root.run("--config cluster.yaml init phase --cert-dir /ca certs -v 2 ca").success();
    assert!(root.path("/ca/ca.crt").exists());
}
