//! What the phases of `init` write, for each configuration in `testdata/differential`.

use serde_json::{Value, json};

use super::comparison::{Allowance, Comparison, added, dropped, dropped_zero};
use super::{both, install_samples, meaning};
use crate::harness::{Host, Lab, Trait};

pub const KEY_FORMAT: Allowance =
    Allowance { row: "key format", at: "* format", when: |_, ours| ours == "PRIVATE KEY" };
pub const KEY_IDS: Allowance = Allowance { row: "key identifiers", at: "* extensions *KeyId", when: added };
pub const COREDNS_PROBE: Allowance =
    Allowance { row: "probes", at: "*/coredns * readinessProbe periodSeconds", when: |_, ours| ours == 2 };
pub const ZERO_VALUES: Allowance =
    Allowance { row: "component configurations", at: "* config.conf *", when: dropped_zero };
pub const OLD_COREFILE: Allowance = Allowance {
    row: "Corefile",
    at: "* data Corefile",
    when: |theirs, ours| {
        let halves = theirs.as_str().and_then(|text| text.split_once(" {\n       disable success"));
        halves
            .and_then(|(start, rest)| Some(format!("{start}{}", rest.split_once('}')?.1)))
            .is_some_and(|it| *ours == it)
    },
};

const ALLOWED: &[Allowance] = &[
    KEY_FORMAT,
    KEY_IDS,
    COREDNS_PROBE,
    ZERO_VALUES,
    OLD_COREFILE,
    Allowance { at: "*/kubelet/config.yaml content *", ..ZERO_VALUES },
    Allowance { row: "request rate", at: "*manager.yaml * --kube-api-qps", when: added },
    Allowance { row: "request rate", at: "*manager.yaml * --kube-api-burst", when: added },
    Allowance { row: "probes", at: "* startupProbe initialDelaySeconds", when: dropped },
    Allowance { row: "probes", at: "* startupProbe periodSeconds", when: |_, ours| ours == 1 },
    Allowance {
        row: "probes",
        at: "* startupProbe failureThreshold",
        when: |theirs, ours| theirs.as_u64() == ours.as_u64().map(|seconds| seconds / 10),
    },
    Allowance { row: "probe port", at: "arguments * ports 0 containerPort", when: |_, ours| ours == 20259 },
    Allowance {
        row: "repeated flags",
        at: "arguments * --service-account-issuer",
        when: |_, ours| *ours == json!(["https://new.example", "https://former.example"]),
    },
    Allowance { row: "order of variables", at: "volumes * env order", when: |_, ours| ours.is_array() },
    Allowance { row: "`--print-manifest`", at: "volumes DaemonSet/* env values *", when: added },
    Allowance { row: "runtime socket", at: "node */instance-config.yaml", when: added },
    Allowance { row: "runtime socket", at: "node * containerRuntimeEndpoint", when: |theirs, _| theirs == "" },
    Allowance { row: "kubelet configuration's mode", at: "*/kubelet/config.yaml mode", when: |_, ours| ours == "600" },
    Allowance { row: "node address", at: "ipv6 */kubeadm-flags.env content --node-ip", when: added },
];

const ALL_PHASES: &[&str] = &["certs all", "kubeconfig all", "etcd local", "control-plane all", "kubelet-start"];
/// Large keys take long to make.
const FEW_KEYS: &[&str] = &["certs ca", "certs sa", "kubeconfig admin"];

/// Each configuration, with the environment and the phases that it is given.
pub const CASES: &[(&str, &str, &[&str])] = &[
    ("defaults", "", ALL_PHASES),
    ("arguments", "", ALL_PHASES),
    ("volumes", "HTTPS_PROXY=http://172.30.0.1:3128 no_proxy=172.30.0.1,.example EMPTY_PROXY=", ALL_PHASES),
    ("patched", "", ALL_PHASES),
    ("external-etcd", "", ALL_PHASES),
    ("ipv6", "", ALL_PHASES),
    ("dual-stack", "", ALL_PHASES),
    ("node", "", ALL_PHASES),
    ("v1beta3", "", ALL_PHASES),
    ("v1beta3-external-etcd", "", ALL_PHASES),
    ("disabled", "", &["control-plane all"]),
    ("rsa-3072", "", FEW_KEYS),
    ("rsa-4096", "", FEW_KEYS),
];

const BY_FLAGS: &[&str] = &[
    "certs all --cert-dir /srv/pki --apiserver-advertise-address 172.30.0.9 --apiserver-cert-extra-sans a.example,10.0.0.1 \
     --apiserver-cert-extra-sans b.example --control-plane-endpoint api.example --service-cidr 10.8.0.0/16 \
     --service-dns-domain k.example --kubernetes-version 1.34.1",
    "kubeconfig all --cert-dir /srv/pki --kubeconfig-dir /srv/access --apiserver-advertise-address 172.30.0.9 \
     --apiserver-bind-port 7443 --control-plane-endpoint api.example --node-name other --kubernetes-version 1.34.1",
    "control-plane all --cert-dir /srv/pki --apiserver-advertise-address 172.30.0.9 --apiserver-bind-port 7443 \
     --control-plane-endpoint api.example --feature-gates NodeLocalCRISocket=false --image-repository mirror.example \
     --pod-network-cidr 10.9.0.0/16 --service-cidr 10.8.0.0/16 --patches patches --kubernetes-version 1.34.1",
];

/// `kubelet-start` restarts this, where a real kubelet would run the manifests.
const IDLE_KUBELET: &str = "[Unit]\nStartLimitIntervalSec=0\n[Service]\nExecStart=/bin/sleep infinity\n";

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_file_phases_write_what_kubeadm_writes() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd, Trait::DualStack]);
    install_samples(&host);
    host.write("/etc/systemd/system/kubelet.service", IDLE_KUBELET);
    let mut comparison = Comparison::allowing(ALLOWED);
    for (name, environment, phases) in CASES {
        let with_file = |phase: &&str| format!("{phase} --config {name}.yaml");
        let commands: Vec<_> = phases.iter().map(with_file).collect();
        comparison.compare(name, &both(|tool| written(&host, environment, tool, &commands)));
        if *phases == ALL_PHASES {
            let addons = ["addon coredns --print-manifest", "addon kube-proxy --print-manifest"];
            let commands: Vec<_> = addons.iter().map(with_file).collect();
            // With patches, kubeadm mixes its progress into the manifest, and leaves out a line break.
            let mend = "sed -e '/^.patches/d' -e 's/^---a/---\\na/'";
            let printed = |tool| {
                meaning::documents(
                    &host.sh(&format!("set -o pipefail; ({}) | {mend}", script(environment, tool, &commands))),
                )
            };
            comparison.compare(name, &both(|tool| meaning::by_name(printed(tool))));
        }
    }
    let commands: Vec<_> = BY_FLAGS.iter().map(ToString::to_string).collect();
    comparison.compare("flags", &both(|tool| written(&host, "", tool, &commands)));
    comparison.finish();

    // The comparison sees into manifests, kubeconfigs and certificates.
    let as_written = meaning::of_files(&host, "/etc/kubernetes /srv");
    for change in [
        "sed -i s/leader-elect=true/leader-elect=false/ /etc/kubernetes/manifests/kube-scheduler.yaml",
        "sed -i \"s/client-cert.*/$(grep -o 'client-cert.*' /srv/access/admin.conf)/\" /srv/access/super-admin.conf",
        "cp /srv/pki/etcd/peer.crt /srv/pki/apiserver.crt",
        "chmod 644 /srv/pki/ca.key",
    ] {
        host.sh(change);
        let path = change.rsplit(' ').next().expect("a path");
        assert_ne!(meaning::of_files(&host, path)[path], as_written[path], "{change}");
    }
}

fn written(host: &Host, environment: &str, tool: &str, phases: &[String]) -> Value {
    let places = "/etc/kubernetes /var/lib/kubelet /var/lib/etcd /srv/*";
    host.sh(&format!("rm -rf {places} /var/lib/nodectl; mkdir /etc/kubernetes; {}", script(environment, tool, phases)));
    meaning::of_files(host, &format!("$(ls -d {places} 2>/dev/null)"))
}

fn script(environment: &str, tool: &str, phases: &[String]) -> String {
    let line = |phase: &String| {
        let takes = |names: &[&str]| tool == "nodectl" && names.iter().any(|name| phase.starts_with(name));
        let network =
            if takes(&["control-plane", "kubelet-start", "addon kube-proxy"]) { "--pod-network=none" } else { "" };
        let agent = if takes(&["kubelet-start"]) { "--node-agent=kubelet" } else { "" };
        format!("{environment} {tool} init phase {phase} {network} {agent}\n")
    };
    format!("cd /root\n{}", phases.iter().map(line).collect::<String>())
}
