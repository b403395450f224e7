//! A cluster that is set up as the CIS benchmark and kubespray's guide to hardening have it.

use serde_json::{Value, json};

use crate::harness::{Cluster, INIT, KUBECTL, Lab, Pod, Trait};

const FIELDS: &str = r#"protectKernelDefaults: true
failSwapOn: true
readOnlyPort: 0
serverTLSBootstrap: true
streamingConnectionIdleTimeout: 5m
makeIPTablesUtilChains: true
eventRecordQPS: 5
seccompDefault: true
podPidsLimit: 4096
kubeletCgroups: /system.slice/kubelet.service
tlsCipherSuites: [TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305, TLS_RSA_WITH_AES_128_GCM_SHA256]
"#;
const FLAGS: &str = "  kubeletExtraArgs:
  - {name: anonymous-auth, value: 'false'}
  - {name: tls-min-version, value: VersionTLS12}
  - {name: rotate-server-certificates, value: 'true'}
  - {name: runtime-cgroups, value: /system.slice/containerd.service}
  - {name: v, value: '2'}
";
const SETTINGS: &str = "vm.overcommit_memory=1 vm.panic_on_oom=0 kernel.panic=10 kernel.panic_on_oops=1 \
                        kernel.keys.root_maxkeys=1000000 kernel.keys.root_maxbytes=25000000";
const PENDING: &str = "csr --field-selector spec.signerName=kubernetes.io/kubelet-serving";

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_hardened_file_works_as_it_is_and_only_a_nodes_own_certificate_is_approved() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, &[]));
    control.configure("cgroupDriver:", &format!("{FIELDS}cgroupDriver:"));
    control.configure("  taints: []\n", &format!("  taints: []\n{FLAGS}"));
    // A lab host has copies of these six.
    control.sh("echo 0 >/proc/sys/kernel/panic");
    control.run(INIT).refusal(&["protectKernelDefaults", "kernel.panic = 10", "sysctl --system"]);
    assert_eq!(control.sh("cat /proc/sys/kernel/panic"), "0");
    for host in [&control, &worker] {
        host.sh(&format!(
            "for it in {SETTINGS}; do name=${{it%=*}}; echo ${{it#*=}} >/proc/sys/${{name//./\\/}}; done"
        ));
    }
    let told = control.sh(&format!("{INIT} 2>&1"));
    assert!(told.contains("--approve-serving-certificates") && !told.contains("not honoured"), "{told}");
    let cluster = Cluster::on(&control);
    cluster.wait(PENDING, |list| list["items"][0]["status"] == json!({}));
    control.sh("nodectl config apply --approve-serving-certificates --yes");
    cluster.join(&worker);
    let namespace = cluster.namespace("hardened");
    for node in ["cp1", "w1"] {
        namespace.ended(&Pod::new(node, "grep Seccomp: /proc/self/status").on(node));
        assert_eq!(control.until(&format!("{KUBECTL} -n hardened logs {node}")), "Seccomp:\t2");
    }

    let curl =
        "curl -s --cacert /etc/kubernetes/pki/ca.crt -o /dev/null -w '%{http_code}' https://172.30.0.2:10250/pods";
    let with = |suite| control.run(&format!("{curl} --tls-max 1.2 --ciphers ECDHE-ECDSA-{suite}")).stdout;
    assert_eq!([with("AES256-GCM-SHA384"), with("AES128-GCM-SHA256"), control.sh(curl)], ["401", "000", "401"]);
    assert_found_as_a_kubelet(&cluster);
    assert_a_false_claim_is_not_approved(&cluster);
}

fn assert_found_as_a_kubelet(cluster: &Cluster) {
    let host = &cluster.control;
    let command = host.sh("ps -C kubelet -o cmd=");
    assert!(
        command.starts_with("kubelet --config=/var/lib/kubelet/config.yaml")
            && command.contains(" --anonymous-auth=false "),
        "{command}"
    );
    assert_eq!(host.sh("pgrep -x kubelet"), host.sh("systemctl show -P MainPID nodectl-agent"));
    for choice in ["-u kubelet", "-t kubelet", "-u nodectl-agent"] {
        host.until(&format!("journalctl {choice} | grep 'starting as node cp1'"));
    }
    assert_eq!(cluster.kubectl("get nodes -l nodectl/node-agent=embedded -o name"), "node/cp1\nnode/w1");
    let files = "/etc/systemd/system/nodectl-agent.service /etc/kubernetes/kubelet.conf /var/lib/kubelet/config.yaml";
    assert_eq!(host.sh(&format!("stat -c '%a %U:%G' {files} | uniq")), "600 root:root");
    host.until("iptables -t mangle -S KUBE-IPTABLES-HINT; [[ $(iptables -S KUBE-FIREWALL | grep -c DROP) == 1 ]]");
}

/// The worker's status gains an address of the cluster's, and so it asks for a certificate for that.
fn assert_a_false_claim_is_not_approved(cluster: &Cluster) {
    let claim =
        json!([{"op": "add", "path": "/status/addresses/-", "value": {"type": "ExternalIP", "address": "10.96.0.1"}}]);
    cluster.kubectl(&format!("patch node w1 --subresource status --type json -p '{claim}'"));
    let events = cluster.wait("events --field-selector reason=NotApproved", |list| list["items"][0].is_object());
    let event = &events["items"][0];
    assert!(event["message"].as_str().is_some_and(|message| message.contains("10.96.0.1 is ")), "{event}");
    let request = cluster.get(&format!("csr {}", event["involvedObject"]["name"]));
    assert_eq!(request["status"]["conditions"], Value::Null);
}
