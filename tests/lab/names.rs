//! A node's name, and the ways in which a node finds its cluster.

use std::thread;

use crate::harness::{Cluster, INIT, Lab, is_ready, shared};

const TOKEN: &str = "abcdef.0123456789abcdef";

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_name_of_a_ready_node_is_refused_before_anything_is_written() {
    let shared = shared();
    let twin = shared.lab.host("twin", 10, &[]);
    let (join, before) = (shared.cluster.join_command(), twin.fingerprint());
    let header = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration";
    let overridden = "nodeRegistration: {name: free, kubeletExtraArgs: [{name: hostname-override, value: W1}]}";
    twin.write("/root/join.yaml", &format!("{header}\n{overridden}"));
    for flags in ["--node-name W1 --ignore-preflight-errors all", "--node-name free --config /root/join.yaml"] {
        twin.run(&format!("{join} {flags}")).refusal(&["already has a Ready node named w1"]);
    }
    twin.run(&format!("hostname w1; {join}")).refusal(&["already has a Ready node named w1"]);
    assert_eq!(twin.fingerprint(), before);

    // A copy of the node's credentials does not make another machine that node.
    let credentials = "etc/kubernetes/kubelet.conf var/lib/kubelet/pki";
    shared.near.copy("/", credentials, &twin, "/");
    twin.run(&join).refusal(&["already has a Ready node named w1"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_unknown_token_fails_as_such() {
    let shared = shared();
    let stranger = shared.lab.host("late", 11, &[]);
    let join = shared.cluster.join_command();
    let token = join.split_whitespace().skip_while(|&word| word != "--token").nth(1).unwrap();
    stranger.run(&join.replace(token, "zzzzzz.0123456789abcdef")).refusal(&["zzzzzz is unknown or expired"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_early_join_waits_and_a_file_finds_the_cluster_and_a_dead_name_is_taken_over() {
    let lab = Lab::new();
    let [cp1, early, by_file] =
        [("cp1", 1), ("early", 2), ("by-file", 3)].map(|(name, number)| lab.host(name, number, &[]));
    let join = format!("nodectl join 172.30.0.1:6443 --token {TOKEN} --discovery-token-unsafe-skip-ca-verification");
    thread::scope(|scope| {
        scope.spawn(|| early.sh(&format!("{join} >/root/join.log")));
        early.until("grep 'waiting for https://172.30.0.1:6443' /root/join.log");
        cp1.sh(&format!("{INIT} --token {TOKEN}"));
    });
    let cluster = Cluster::on(&cp1);
    assert!(is_ready(&cluster.get("node/early")));

    cluster.kubectl("create -f - <<<$'apiVersion: v1\\nkind: Node\\nmetadata: {name: by-file}'");
    by_file.write(
        "/root/cluster.conf",
        &cluster.kubectl("-n kube-public get configmap cluster-info -o jsonpath={.data.kubeconfig}"),
    );
    by_file.run("nodectl join --discovery-file /root/cluster.conf").refusal(&["--tls-bootstrap-token"]);
    by_file.sh("cd /root; openssl req -x509 -newkey rsa:2048 -noenc -keyout web.key -out web.crt -subj /CN=web \\
                  -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
                setsid openssl s_server -WWW -accept 127.0.0.1:8443 -cert web.crt -key web.key >/dev/null 2>&1 </dev/null &");
    by_file.until("curl -sf --cacert /root/web.crt https://localhost:8443/cluster.conf");
    let by_url =
        format!("nodectl join --discovery-file https://localhost:8443/cluster.conf --tls-bootstrap-token {TOKEN}");
    by_file.run(&by_url).refusal(&["cannot fetch", "certificate"]);
    let printed = by_file.sh(&format!("SSL_CERT_FILE=/root/web.crt {by_url}"));
    assert!(printed.contains("taking over the Node by-file"), "{printed}");
    assert!(is_ready(&cluster.get("node/by-file")));
}
