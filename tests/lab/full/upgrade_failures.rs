//! A single control plane whose upgrade goes wrong.

use crate::harness::{Cluster, Host, INIT, Lab, Pod};
use crate::upgrade::{APPLY, BUNDLE, running_version, tags, wait_until_upgraded};

const API_SERVER: &str = "registry.k8s.io/kube-apiserver";
const MANIFESTS: &str = "/etc/kubernetes/manifests";
const APPLY_WHAT_IS_HERE: &str = "nodectl upgrade apply v1.34.3 --yes";

fn with_new_images(lab: &Lab) -> (Host, Cluster) {
    let control = lab.host_to_upgrade("cp1", 1, &[]);
    let cluster = Cluster::init(&control);
    control.sh("nodectl bundle load /var/lib/1.34.3/bundle.tar");
    cluster.kubectl("create configmap precious");
    (control, cluster)
}

fn replace_api_server_image(control: &Host, with: &str) {
    control.sh(&format!("ctr -n k8s.io images tag --force {with} {API_SERVER}:v1.34.3"));
}

fn files(control: &Host) -> String {
    control.sh("cd /etc/kubernetes; find manifests pki *.conf -type f | sort | xargs sha256sum")
}

/// Kills an upgrade as soon as `condition` holds.
fn kill_when(control: &Host, command: &str, condition: &str) {
    control.sh(&format!("{command} >/dev/null 2>&1 & until {condition}; do kill -0 $!; sleep 0.01; done; kill -9 $!"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_component_that_does_not_come_up_is_rolled_back() {
    let lab = Lab::new();
    let (control, cluster) = with_new_images(&lab);
    let before = files(&control);
    let works_as_before = || {
        assert_eq!((files(&control), running_version(&control)), (before.clone(), "v1.33.4".into()));
        assert!(cluster.get("configmap/precious").is_object());
    };

    control
        .run("nodectl upgrade apply v1.35.0 --yes --force --skip-phases preflight")
        .refusal(&["one minor at a time"]);
    control.feed("nodectl upgrade apply v1.34.3", "no\n").refusal(&["not confirmed"]);
    control.sh(&format!("{APPLY} --dry-run"));
    control.write("/root/moved/etcd.yaml", "spec: {volumes: [{name: etcd-data, hostPath: {path: /var/lib/empty}}]}");
    control.run(&format!("{APPLY} --patches /root/moved")).refusal(&["EtcdData", "/var/lib/empty"]);
    assert!(!control.has("/etc/kubernetes/tmp"));
    control.sh("mkdir /etc/kubernetes/tmp; mount -t tmpfs -o size=64k tmpfs /etc/kubernetes/tmp");
    control.run(APPLY_WHAT_IS_HERE).refusal(&["DiskSpace"]);
    control.run(&format!("{APPLY_WHAT_IS_HERE} --ignore-preflight-errors=DiskSpace")).refusal(&["No space left"]);
    assert_eq!(control.sh("ls -A /etc/kubernetes/tmp; umount /etc/kubernetes/tmp"), "");
    works_as_before();

    replace_api_server_image(&control, "docker.io/library/busybox:lab");
    control.run(APPLY_WHAT_IS_HERE).refusal(&["kube-apiserver keeps exiting", "not found", "is rolled back"]);
    works_as_before();

    replace_api_server_image(&control, &format!("{API_SERVER}:v1.33.4"));
    control.run(APPLY_WHAT_IS_HERE).refusal(&["says that it is v1.33.4", "is rolled back"]);
    works_as_before();

    let wreck = "cd /var/lib/etcd/member; echo junk | tee snap/db wal/*.wal; exit 3";
    let container = format!(
        "{{name: etcd, image: 'docker.io/library/busybox:lab', command: [sh, -c, '{wreck}', --data-dir=/var/lib/etcd]}}"
    );
    control.write("/root/wreck/etcd.yaml", &format!("spec: {{containers: [{container}]}}"));
    let wrecked = control.run(&format!("{APPLY} --patches /root/wreck"));
    assert!(wrecked.stdout.contains("etcd's data is back"), "{wrecked:?}");
    wrecked.refusal(&["etcd keeps exiting (code 3", "etcd is rolled back"]);
    works_as_before();
    control.sh("grep junk /var/lib/etcd/member.2*/snap/db");
    let pod = Pod::new("after", "echo works");
    assert_eq!(cluster.namespace("after").output(&pod), "works");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_upgrade_that_is_killed_finishes_when_it_is_run_again() {
    let lab = Lab::new();
    let (control, cluster) = with_new_images(&lab);
    control.write("/root/patches/etcd.yaml", "metadata: {labels: {patched: 'yes'}}");
    let apply = format!("{APPLY_WHAT_IS_HERE} --patches /root/patches");

    let interrupt = format!("until [[ ! -e {MANIFESTS}/etcd.yaml ]]; do kill -0 $!; sleep 0.01; done; kill $!");
    control.sh(&format!(
        "{apply} >/dev/null 2>&1 & {interrupt}; wait $! || [[ $? == 130 ]]; test -e {MANIFESTS}/etcd.yaml"
    ));
    control.sh("nodectl upgrade apply phase resume");
    kill_when(&control, &apply, &format!("[[ ! -e {MANIFESTS}/etcd.yaml ]]"));
    // This one leaves no API server to ask.
    replace_api_server_image(&control, "docker.io/library/busybox:lab");
    kill_when(&control, &apply, &format!("grep -q v1.34.3 {MANIFESTS}/kube-apiserver.yaml"));
    kill_when(
        &control,
        &format!("{apply} {BUNDLE}"),
        &format!("grep -q v1.34.3 {MANIFESTS}/kube-controller-manager.yaml"),
    );
    assert_eq!(tags(&control), "v1.34.3 v1.34.3 v1.33.4");

    let plan = control.run("nodectl upgrade plan");
    assert!(plan.stderr.contains("was interrupted"), "{plan:?}");
    assert!(plan.success().contains("nodectl upgrade apply v1.34.3    on cp1"));
    control.run(INIT).refusal(&["has not finished"]);
    control.run(&format!("flock /run/nodectl/run.lock {apply}")).refusal(&["another nodectl"]);
    control.run("nodectl upgrade apply phase upload-config all").refusal(&["has not finished"]);
    control.run("nodectl upgrade node").refusal(&["has not finished", "upgrade apply v1.34.3"]);
    control.sh(&apply);
    wait_until_upgraded(&cluster);
    assert!(cluster.get("configmap/precious").is_object());
    assert_eq!(control.sh("ls /var/lib/etcd"), "member");
    assert_eq!(cluster.get("-n kube-system pod/etcd-cp1")["metadata"]["labels"]["patched"], "yes");

    let back = "nodectl upgrade apply v1.33.4 --yes --patches /root/patches";
    control.run(back).refusal(&["newer than the control plane: cp1"]);
    let told = control.sh(&format!("{back} --force"));
    assert!(told.find("starting kube-scheduler").zip(told.find("starting kube-apiserver")).is_some_and(|(a, b)| a < b));
    assert_eq!(running_version(&control), "v1.33.4");
}
