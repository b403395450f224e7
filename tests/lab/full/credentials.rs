//! The node's certificates, from the cluster's real signer.

use crate::harness::{Cluster, Host, KUBECTL, Lab, Pod, Trait, eventually, is_ready};

pub const CURRENT: &str = "/var/lib/kubelet/pki/kubelet-client-current.pem";
pub const CLIENT: &str = "kubernetes.io/kube-apiserver-client-kubelet";
const SERVING: &str = "kubernetes.io/kubelet-serving";
const KUBECONFIG: &str = "/etc/kubernetes/kubelet.conf";

pub struct Request {
    pub name: String,
    /// Without the id of a bootstrap token.
    pub requester: String,
    pub made: jiff::Timestamp,
}

/// The requests to `signer` for `node`, oldest first.
pub fn requests(cluster: &Cluster, signer: &str, node: &str) -> Vec<Request> {
    let fields = r#"{.metadata.name} {.spec.username} {.metadata.creationTimestamp} {.spec.request}{"\n"}"#;
    let listed = cluster.control.sh(&format!(
        "{KUBECTL} get csr --field-selector spec.signerName={signer} --sort-by .metadata.creationTimestamp \
           -o jsonpath='{{range .items[*]}}{fields}{{end}}' |
         while read -r name user made request; do
           if base64 -d <<<$request | openssl req -noout -subject | grep -q system:node:{node}; then
             echo $name ${{user/bootstrap:*/bootstrap}} $made
           fi
         done"
    ));
    let parse = |line: &str| {
        let words: Vec<_> = line.split(' ').collect();
        Request { name: words[0].into(), requester: words[1].into(), made: words[2].parse().expect("a time") }
    };
    listed.lines().map(parse).collect()
}

pub fn requesters(cluster: &Cluster, node: &str) -> Vec<String> {
    requests(cluster, CLIENT, node).into_iter().map(|request| request.requester).collect()
}

/// Writes a bootstrap kubeconfig, as `join` does and takes away again.
pub fn give_token(cluster: &Cluster, host: &Host) {
    let token = cluster.control.sh("nodectl token create");
    host.sh(&format!(
        "export KUBECONFIG=/root/bootstrap.conf
         kubectl config set-cluster c --server https://{}:6443 --certificate-authority /etc/kubernetes/pki/ca.crt
         kubectl config set-credentials u --token {token}
         kubectl config set-context c --cluster c --user u; kubectl config use-context c
         kubectl config view --raw --flatten > /etc/kubernetes/bootstrap-kubelet.conf",
        cluster.control.address
    ));
}

fn connections(host: &Host) -> String {
    host.until("ss -Htnp state established 'dport = :6443' | awk '/\"kubelet\"/ { print $3 }' | grep .")
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_node_gets_new_certificates_on_demand_after_damage_and_for_serving() {
    let lab = Lab::new();
    let cluster = Cluster::init(&lab.host("cp1", 1, &[]));
    let worker = lab.host("w1", 2, &[Trait::Systemd]);
    cluster.join(&worker);
    forced_rotation(&cluster, &worker);
    damaged_kubeconfig(&cluster, &worker);
    signed_serving_certificate(&cluster, &worker);
}

fn forced_rotation(cluster: &Cluster, worker: &Host) {
    let (first, before) = (worker.sh(&format!("cat {CURRENT}")), connections(worker));
    assert!(worker.sh("nodectl agent rotate-certificate").starts_with("system:node:w1 has a new certificate"));
    assert_ne!(worker.sh(&format!("cat {CURRENT}")), first);
    assert_eq!(worker.sh(&format!("grep -c {CURRENT} {KUBECONFIG}")), "2");
    assert_eq!(requesters(cluster, "w1"), ["system:bootstrap", "system:node:w1"]);
    let have_moved = |now: &String| now.lines().all(|now| before.lines().all(|old| old != now));
    eventually("no connection of the old certificate is left", || connections(worker), have_moved);
}

fn damaged_kubeconfig(cluster: &Cluster, worker: &Host) {
    let whoami = format!("kubectl --kubeconfig {KUBECONFIG} auth whoami | grep system:node:w1");
    worker.write(KUBECONFIG, "clusters: [");
    worker.run("nodectl agent rotate-certificate").refusal(&[KUBECONFIG, "`join`"]);
    give_token(cluster, worker);
    worker.until(&whoami);
    worker.sh(&format!("rm {KUBECONFIG}; systemctl restart nodectl-agent"));
    worker.until(&whoami);
    assert_eq!(requesters(cluster, "w1")[2..], ["system:bootstrap"; 2]);
}

fn signed_serving_certificate(cluster: &Cluster, worker: &Host) {
    let newest = |count: usize| {
        let found = eventually(
            "there is a new request",
            || requests(cluster, SERVING, "w1").into_iter().map(|it| (it.name, it.requester)).collect::<Vec<_>>(),
            |found| found.len() == count,
        );
        assert_eq!(found[count - 1].1, "system:node:w1");
        found[count - 1].0.clone()
    };
    worker.sh("echo 'serverTLSBootstrap: true' >> /var/lib/kubelet/config.yaml");
    cluster.kubectl(&format!("certificate deny {}", newest(1)));
    let second = newest(2);
    // Pods run while the request waits.
    let namespace = cluster.namespace("serving");
    namespace.running(&Pod::new("p", "echo hello; sleep 600").on("w1"));
    let verified = format!("curl -sS --cacert /etc/kubernetes/pki/ca.crt https://{}:10250/healthz", worker.address);
    assert!(!worker.run(&verified).succeeded());

    cluster.kubectl(&format!("certificate approve {second}"));
    assert_eq!(worker.until(&verified), "Unauthorized");
    assert_eq!(namespace.kubectl("logs p"), "hello");
    worker.sh("systemctl restart nodectl-agent");
    worker.until(&verified);

    worker.sh("ip address add 172.30.0.77/24 dev eth0");
    worker.sh("sed -i 's/ARGS=\"/&--node-ip=172.30.0.77 /' /var/lib/kubelet/kubeadm-flags.env");
    let third = newest(3);
    // A request that waits does not hold up a stop.
    worker.sh("systemctl stop nodectl-agent; [[ $(systemctl show -P Result nodectl-agent) == success ]]");
    cluster.kubectl(&format!("delete csr {third}"));
    worker.sh("systemctl start nodectl-agent");
    cluster.kubectl(&format!("certificate approve {}", newest(3)));
    worker.until("curl -sS --cacert /etc/kubernetes/pki/ca.crt https://172.30.0.77:10250/healthz");
    cluster.wait("node/w1", is_ready);
}
