//! A definite fault ends a command with its cause, and once that is mended the same command succeeds.
//!
//! The timeouts stay at their minutes. So an error that does not speak of one came without waiting for it.

use crate::harness::{Cluster, Host, INIT, Lab, Trait};

const SCHEDULER: &str = "registry.k8s.io/kube-scheduler:v1.34.3";
const TAG: &str = "ctr -n k8s.io images tag --force";
const CONTAINERD: &str = "/etc/containerd/config.toml";

#[track_caller]
pub fn fails_early(host: &Host, command: &str, words: &[&str]) {
    let told = host.run(&format!("time {command}")).refusal(words);
    assert!(told.contains("help: ") && !told.contains("m0s"), "{told}");
    eprintln!("{told}\n");
}

fn add_to_cluster(host: &Host, section: &str) {
    host.configure("networking:", &format!("{section}\nnetworking:"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_unknown_flag_and_a_file_that_is_not_mounted() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd]);
    add_to_cluster(&host, "apiServer: {extraArgs: [{name: audit-policy-fil, value: /etc/audit/policy.yaml}]}");
    fails_early(
        &host,
        INIT,
        &["kube-apiserver keeps exiting", "unknown flag: --audit-policy-fil", "correct apiServer"],
    );
    fails_early(&host, INIT, &["unknown flag: --audit-policy-fil"]);

    host.configure("audit-policy-fil,", "audit-log-path, value: '-'}, {name: audit-policy-file,");
    fails_early(&host, INIT, &["does not mount /etc/audit/policy.yaml", "no such file", "apiServer.extraVolumes"]);
    host.configure(
        "apiServer: {",
        "apiServer: {extraVolumes: [{name: audit, hostPath: /srv, mountPath: /etc/audit}], ",
    );
    fails_early(&host, INIT, &["put the file that --audit-policy-file names at /srv/policy.yaml"]);
    // This mends it with no change to the manifest.
    host.write("/srv/policy.yaml", "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: None}]");
    host.sh(INIT);

    // The scheduler that runs is healthy, and must not answer for the new one.
    add_to_cluster(&host, "scheduler: {extraArgs: [{name: no-such-flag, value: x}]}");
    fails_early(&host, INIT, &["kube-scheduler keeps exiting", "no-such-flag"]);
    host.configure("no-such-flag, value: x", "v, value: '1'");
    host.configure("apiServer: {", "apiServer: {certSANs: [new.test], ");
    host.sh(INIT);
    host.sh("pgrep -f '^kube-scheduler.* --v=1'");
    host.sh(
        "curl -sS --cacert /etc/kubernetes/pki/ca.crt --resolve new.test:6443:172.30.0.1 https://new.test:6443/livez",
    );
    host.run(&format!("{INIT} --service-cidr 10.100.0.0/16")).refusal(&["service subnet"]);
    host.run(&format!("{INIT} --kubernetes-version v1.34.4")).refusal(&["Kubernetes version", "nodectl upgrade"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_image_that_is_absent_or_cannot_start() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    let (init, image) = (format!("{INIT} --patches /root/patches"), "localhost:5000/scheduler:1");
    host.write(
        "/root/patches/kube-scheduler.yaml",
        &format!("spec: {{containers: [{{name: kube-scheduler, image: '{image}'}}]}}"),
    );
    fails_early(&host, &init, &[&format!("kube-scheduler: cannot pull {image}"), "connection refused"]);
    host.sh(&format!("{TAG} docker.io/library/busybox:lab {image}"));
    fails_early(&host, &init, &[&format!("kube-scheduler cannot start from {image}"), "executable file not found"]);
    host.sh(&format!("{TAG} {SCHEDULER} {image}"));
    host.sh(&init);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_runtime_that_is_unfit_a_taken_port_and_missing_plugins() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd]);
    let (pause, good) = (host.sh("cat /opt/lab/sandbox-image"), host.sh(&format!("cat {CONTAINERD}")));
    let restart_with = |configuration: &str| {
        host.write(CONTAINERD, configuration);
        host.run("systemctl reset-failed; systemctl restart containerd");
    };
    restart_with("version = [");
    fails_early(&host, INIT, &["CRI", "containerd", CONTAINERD]);
    restart_with("disabled_plugins = ['cri']");
    host.until("ctr version");
    fails_early(&host, INIT, &["does not speak CRI", "disabled_plugins"]);

    let sandbox = "localhost:5000/pause:1";
    restart_with(&good.replace(&pause, sandbox));
    host.until("ctr version");
    host.sh("busybox httpd -p 127.0.0.1:10248; mount --bind -o ro /opt/cni /opt/cni");
    fails_early(&host, INIT, &[&format!("cannot pull {sandbox}"), "port 10248 is in use by busybox", "/opt/cni/bin"]);
    host.sh("kill $(pgrep -x busybox); umount /opt/cni");

    host.sh(&format!(
        r#"cd $(mktemp -d); tar -xf /opt/lab/busybox.tar
           sed -i 's/"sh"/"gone"/' config.json; sed -i 's|busybox:lab|{sandbox}|' manifest.json
           tar -c * | ctr -n k8s.io images import -"#
    ));
    fails_early(&host, INIT, &["cannot start any pod", sandbox, "executable file not found"]);
    host.sh(&format!("{TAG} {pause} {sandbox}"));
    host.sh(INIT);
    assert!(!host.sh("ctr -n k8s.io containers ls 'labels.\"io.kubernetes.pod.name\"==nodectl-errand'").contains('\n'));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_joining_control_plane_whose_api_server_cannot_run() {
    let lab = Lab::new();
    let (cp1, cp2) = (lab.host("cp1", 1, &[]), lab.host("cp2", 2, &[]));
    let join = format!("{} --patches /root/patches", Cluster::init(&cp1).control_plane_join_command());
    let patch = "[{op: add, path: /spec/containers/0/command/-, value: --no-such-flag}]";
    cp2.write("/root/patches/kube-apiserver+json.yaml", patch);
    fails_early(&cp2, &join, &["kube-apiserver keeps exiting", "no-such-flag"]);
    cp2.sh("rm /root/patches/*");
    cp2.sh(&join);
    assert_eq!(cp1.etcd_members(), ["cp1", "cp2"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_agent_that_cannot_start() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.configure("cgroupDriver:", "kubeReserved: {memory: 900Ti}\ncgroupDriver:");
    fails_early(&host, INIT, &["the node agent keeps exiting", "900Ti"]);
    host.configure("900Ti", "9Mi");
    host.sh(INIT);
}
