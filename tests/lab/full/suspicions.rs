//! What may be a fault is told at once, waited out, and told again if the command fails. What is slow is shown.

use crate::harness::{Cluster, Host, INIT, Lab, Trait};
use crate::images::{ON_LOOPBACK, start_registry};

const ENDPOINT: &str = "controlPlaneEndpoint: 172.30.0.1:6443";

fn set_timeouts(host: &Host, timeouts: &str) {
    host.sh(&format!(
        "sed -i -e '/^timeouts/d' -e '/^kind: InitConfiguration/a timeouts: {{{timeouts}}}' /root/cluster.yaml"
    ));
}

#[track_caller]
fn is_told_twice(host: &Host, command: &str, suspicion: &str) {
    let told = host.run(command).refusal(&[]);
    let (warnings, errors) = told.split_once("error: ").expect("an error");
    assert!(warnings.contains(suspicion) && errors.contains(suspicion), "{told}");
}

/// Runs `mend` once `init` has printed `words`. The same run must then succeed.
#[track_caller]
fn init_outwaits(host: &Host, words: &str, mend: &str) -> String {
    host.sh(&format!(
        "{INIT} >/root/log 2>&1 & init=$!
         trap 'cat /root/log' EXIT
         until grep -q '{words}' /root/log; do kill -0 $init; sleep 0.1; done
         {mend}
         wait $init"
    ))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_advertise_address_that_comes_late() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.configure("nodeRegistration:", "localAPIEndpoint: {advertiseAddress: 172.30.0.77}\nnodeRegistration:");
    set_timeouts(&host, "controlPlaneComponentHealthCheck: 10s");
    is_told_twice(&host, INIT, "172.30.0.77 is on none of this host's interfaces");
    set_timeouts(&host, "");
    init_outwaits(&host, "etcd keeps exiting", "ip address add 172.30.0.77/24 dev eth0");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_endpoint_that_comes_late_a_proxy_and_a_wrong_clock() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[Trait::Systemd]));
    control.configure(ENDPOINT, "controlPlaneEndpoint: api.test:6443");
    // A load balancer may be made only after `init`.
    let astray = "api.test:6443 does not lead to this API server";
    let first = control.run(INIT);
    assert!(
        first.succeeded() && ["api.test does not resolve", astray].iter().all(|it| first.stderr.contains(it)),
        "{first:?}"
    );
    control.sh("echo 172.30.0.2 api.test >> /etc/hosts; nodectl init phase upload-certs --upload-certs");
    assert!(control.run("nodectl doctor").stdout.contains(astray));
    control.sh("sed -i 's/172.30.0.2 api/172.30.0.1 api/' /etc/hosts");
    control.until("nodectl doctor");

    worker.sh("echo 172.30.0.1 api.test >> /etc/hosts");
    let brief = "{apiVersion: kubeadm.k8s.io/v1beta4, kind: JoinConfiguration, timeouts: {discovery: 8s}}";
    worker.write("/root/join.yaml", brief);
    let join = format!("{} --config /root/join.yaml", Cluster::on(&control).join_command());
    let proxy = "HTTPS_PROXY=http://127.0.0.1:3128";
    is_told_twice(&worker, &format!("{proxy} {join}"), "api.test goes through the proxy 127.0.0.1:3128");
    let told = control
        .run(&format!("{proxy} NO_PROXY=.test,172.30.0.0/16 nodectl init phase preflight --config /root/cluster.yaml"));
    let suspected: Vec<_> =
        told.stderr.lines().filter_map(|line| line.split_once("traffic to ")?.1.split(' ').next()).collect();
    assert_eq!(suspected, ["10.96.0.0/12", "10.244.0.0/16"], "{told:?}");

    // Only this one process sees another time.
    let skewed = |by: &str| format!("faketime --exclude-monotonic -f {by} {join}");
    is_told_twice(&worker, &skewed("-1h"), "60 minutes behind the cluster's");
    let ahead = worker.run(&skewed("+1h"));
    assert!(ahead.succeeded() && ahead.stderr.contains("60 minutes ahead of"), "{ahead:?}");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_slow_pull_and_a_slow_start_are_progress() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    let image = "localhost:5000/slow:1";
    start_registry(&host, ON_LOOPBACK);
    host.until(&format!("ctr -n k8s.io images push --plain-http {image} docker.io/library/busybox:lab"));
    let patch = format!("spec: {{initContainers: [{{name: slow, image: '{image}', command: [sleep, '25']}}]}}");
    host.write("/root/patches/kube-scheduler.yaml", &patch);
    host.configure("nodeRegistration:", "patches: {directory: /root/patches}\nnodeRegistration:");

    host.sh("kill -STOP $(pgrep -x docker-registry)");
    let log = init_outwaits(&host, "pulling .*, for", "kill -CONT $(pgrep -x docker-registry)");
    assert!(log.matches("waiting for kube-").count() > 1 && !log.contains("warning: kube"), "{log}");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_api_server_that_is_just_back_has_a_moment_to_read_its_roles() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    Cluster::init(&host).kubectl("delete clusterrolebinding kubeadm:cluster-admins");
    let after_an_outage = |then: &str| {
        host.run(&format!(
            "outage() {{ iptables $1 OUTPUT -p tcp --syn --dport 6443 -j REJECT --reject-with tcp-reset; }}
             outage -I; rm -f /root/log
             nodectl token list --kubeconfig /etc/kubernetes/admin.conf 2>/root/log & list=$!
             while ! grep -qs 'waiting for' /root/log && kill -0 $list; do sleep 0.05; done
             outage -D
             while ! ss -tnp state established | grep -q pid=$list, && kill -0 $list; do sleep 0.05; done
             {then}
             wait $list || {{ cat /root/log >&2; exit 1; }}"
        ))
    };
    let told = after_an_outage("").refusal(&["is forbidden"]);
    assert!(!told.contains("did not answer"), "{told}");
    let grant = "kubectl --kubeconfig /etc/kubernetes/super-admin.conf create clusterrolebinding late \
        --clusterrole cluster-admin --group kubeadm:cluster-admins";
    assert!(after_an_outage(grant).success().contains("system:bootstrappers"));
}
