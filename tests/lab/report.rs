//! `nodectl doctor --report`.

use serde_json::json;

use crate::harness::{Cluster, Host, INIT, Lab, Pod, Trait};

const TOKEN: &str = "abc123.plantedtoken0001";
const SECRET_SETTINGS: &str = "\
apiServer:
  extraEnvs: [{name: ANY_NAME, value: planted-variable}]
scheduler:
  extraEnvs: [{name: HTTPS_PROXY, value: 'http://me:planted-proxy@proxy.example:3128'}, {name: NO_PROXY, value: '*'}]
networking:";

/// Gives the names of the report's files, and all their text.
fn report(host: &Host) -> (String, String) {
    let outcome =
        host.run("rm -rf /root/report.tar.gz /root/nodectl-report; nodectl doctor --report /root/report.tar.gz");
    assert!(outcome.stderr.contains("The report is in /root/report.tar.gz"), "{outcome:?}");
    assert_eq!(host.sh("stat -c %a /root/report.tar.gz"), "600");
    (host.sh("tar -C /root -xvzf /root/report.tar.gz"), host.sh("grep -r '' /root/nodectl-report"))
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str]) {
    let missing: Vec<_> = wanted.iter().filter(|words| !text.contains(*words)).collect();
    assert!(missing.is_empty(), "no {missing:?} in {text}");
}

#[track_caller]
fn assert_lacks(text: &str, secrets: &str) {
    let leaks: Vec<_> = text.lines().filter(|line| secrets.lines().any(|secret| line.contains(secret))).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_report_tells_all_about_a_node_but_its_secrets() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd]);
    assert_has(&report(&host).1, &["this host is not a node", "cgroupVersion", "name: containerd"]);
    host.run("nodectl doctor --report /root/cluster.yaml").refusal(&["/root/cluster.yaml", "name a new file"]);

    host.configure("networking:", SECRET_SETTINGS);
    host.configure("cgroupDriver:", "staticPodURLHeader: {X-Any: [planted-header]}\ncgroupDriver:");
    host.sh(&format!("{INIT} --token {TOKEN}"));
    let namespace = Cluster::on(&host).namespace("shop");
    namespace.kubectl("create secret generic db --from-literal=word=planted-secret");
    namespace.kubectl("annotate node cp1 example.com/note=planted-annotation");
    let own = json!({"env": [{"name": "OWN", "value": "planted-in-a-pod"}]});
    let pod = Pod::new("till", "echo planted-output; sleep 1000").volume("db", json!({"secret": {"secretName": "db"}}));
    namespace.running(&pod.container(own));
    let account_token = namespace.kubectl("create token default");
    host.sh(&format!(
        r#"echo '# planted-comment' >>/var/lib/kubelet/config.yaml
           echo 'KUBELET_EXTRA_ARGS=--manifest-url-header=X-Any:planted-flag' >/etc/default/kubelet
           {{ cat /etc/kubernetes/pki/{{ca,sa}}.key; grep key-data /etc/kubernetes/admin.conf
              echo careless: {TOKEN} {account_token} planted-variable planted-header planted-proxy planted-flag
              echo dialling me:planted-login@db
              echo '--db-password=planted-password {{"apiKey": "planted key"}}'
           }} | sed 's/^/2026-01-01T00:00:00Z stderr F /' >>$(ls /var/log/pods/*/kube-scheduler/0.log)"#
    ));
    let keys = host.sh(r"cat /etc/kubernetes/pki/{,etcd/}*.key | grep -v -e ----- | grep -E '.{20}'
          awk '/key-data/ { print substr($2, 100, 40) }' /etc/kubernetes/*.conf");
    let secrets = format!("planted\n{}\n{keys}", &account_token[account_token.len() - 40..]);

    let (names, text) = report(&host);
    assert_has(&names, &["findings.yaml", "cluster/kubeadm-config.yaml", "logs/agent.log", "logs/etcd.log"]);
    assert_has(&text, &["a quorum, with cp1", "apiServer: v1.34.3", "pod: shop/till", "careless: ***", "ANY_NAME"]);
    assert_has(&text, &["--etcd-keyfile=/etc/kubernetes/pki", "http://me:***@proxy.example", "registered the node"]);
    assert_lacks(&text, &secrets);

    host.sh("systemctl stop nodectl-agent containerd
             echo ' [token: planted-in-a-broken-file' >>/etc/kubernetes/manifests/kube-scheduler.yaml
             kill -KILL $(pidof kube-apiserver)
             mv /var/log/pods /var/log/moved; mkdir /root/drop-ins
             echo '{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, podLogsDir: /var/log/moved}' \
               >/root/drop-ins/logs.conf
             echo 'KUBELET_EXTRA_ARGS=--manifest-url-header=X-Any:planted-flag --config-dir=/root/drop-ins' \
               >/etc/default/kubelet");
    let (_, text) = report(&host);
    assert_has(&text, &["the agent does not run", "missing.txt:runtime/", "missing.txt:cluster/", "no valid YAML"]);
    assert_has(&text, &["logs/etcd.log:", "careless: ***"]);
    assert_lacks(&text, &secrets);
}
