//! What the smaller commands print, and whether each tool accepts what the other has written.

use nodectl_cluster::node_setup::CONTROL_PLANE_ROLE;
use serde_json::{Value, json};

use super::comparison::{Allowance, Comparison, added, dropped};
use super::files::{CASES, KEY_FORMAT, KEY_IDS, ZERO_VALUES};
use super::{both, install_samples, meaning};
use crate::harness::{Host, Lab};

const CONFIG: &[Allowance] = &[
    Allowance { row: "version", at: "print init* kubernetesVersion", when: |_, ours| ours.is_string() },
    Allowance { row: "version", at: "version * clientVersion *", when: |theirs, _| theirs.is_string() },
    Allowance { row: "version", at: "version * kubernetes", when: added },
    Allowance { at: "print * Kube*Configuration *", ..ZERO_VALUES },
    Allowance { row: "`config migrate`", at: "migrate * Kube*Configuration", when: added },
    Allowance {
        row: "`config migrate`",
        at: "migrate * nodeRegistration taints",
        when: |theirs, ours| ours.is_null() && theirs[0]["key"] == CONTROL_PLANE_ROLE,
    },
    Allowance { row: "`config migrate`", at: "migrate * bootstrapTokens", when: dropped },
    Allowance { row: "`config migrate`", at: "migrate * localAPIEndpoint *", when: dropped },
    Allowance { row: "`config migrate`", at: "* nodeRegistration name", when: dropped },
    Allowance { row: "`config migrate`", at: "migrate * nodeRegistration criSocket", when: dropped },
    Allowance {
        row: "`config migrate`",
        at: "migrate * controlPlaneComponentHealthCheck",
        when: |theirs, _| theirs == "0s",
    },
];

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn config_prints_what_kubeadm_prints_and_each_accepts_the_others() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    install_samples(&host);
    let mut comparison = Comparison::allowing(CONFIG);
    let defaults = [
        "init-defaults --component-configs KubeletConfiguration,KubeProxyConfiguration",
        "join-defaults",
        "reset-defaults",
        "upgrade-defaults",
    ];
    let migrations = CASES.iter().map(|(name, ..)| format!("migrate --old-config {name}.yaml"));
    for command in defaults.iter().map(|which| format!("print {which}")).chain(migrations) {
        let printed = both(|tool| sh(&host, &format!("{tool} config {command} | tee {tool}.out")));
        comparison.compare(&command, &printed.map(|text| meaning::by_name(meaning::documents(&text))));
        let verdicts =
            sh(&host, "kubeadm config validate --config nodectl.out; nodectl config validate --config kubeadm.out");
        assert_eq!(verdicts, "ok\nok", "{command}");
    }
    let by_file = CASES.iter().map(|(name, ..)| format!("config images list --config {name}.yaml"));
    let by_flags =
        ["v1.34.0-rc.1", "ci/v1.34.1-beta.0.2+abc", "1.34.2 --image-repository mirror.example:5000/k8s -v 5"];
    for command in by_file.chain(by_flags.map(|flags| format!("config images list --kubernetes-version {flags}"))) {
        comparison.compare(&command, &both(|tool| json!(sh(&host, &format!("{tool} {command}")))));
    }
    for command in [
        "config images list --config node.yaml -o json",
        "config images list --config node.yaml -oYAML",
        "version -o json",
        "version --output=yaml",
    ] {
        comparison.compare(command, &both(|tool| meaning::of_text(&sh(&host, &format!("{tool} {command}")))));
    }
    for command in [
        "token --dry-run=0 generate | tr a-z0-9 x",
        "certs certificate-key | tr a-f0-9 x",
        "version -o short | tr -s 0-9 x",
    ] {
        comparison.compare(command, &both(|tool| json!(sh(&host, &format!("{tool} {command}")))));
    }
    comparison.finish();
}

const CERTS: &[Allowance] = &[
    KEY_FORMAT,
    KEY_IDS,
    Allowance {
        row: "`kubeconfig user`",
        at: "user * hours",
        when: |theirs, ours| theirs[1] == 8760 && ours[1] == 2000,
    },
    Allowance {
        row: "`certs generate-csr`",
        at: "requests */kubelet.conf * server",
        when: |_, ours| ours == "https://[fd30::1]:6443",
    },
    Allowance { row: "`certs generate-csr`", at: "requests * extensions *eyUsage", when: added },
    Allowance { row: "`certs check-expiration`, `certs renew`", at: "missing * code", when: |_, ours| ours == 1 },
    Allowance { row: "`certs check-expiration`, `certs renew`", at: "renewed files */kubelet.conf", when: added },
    Allowance {
        row: "`certs check-expiration`, `certs renew`",
        at: "renewed kept",
        when: |theirs, ours| {
            let others = theirs.as_array().into_iter().flatten().filter(|path| *path != "/etc/kubernetes/kubelet.conf");
            others.cloned().collect::<Value>() == *ours
        },
    },
];

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn each_tool_reads_and_renews_the_others_certificates() {
    const WITH_FILE: &str = "--config ipv6.yaml";
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    install_samples(&host);
    let mut comparison = Comparison::allowing(CERTS);
    let make =
        |tool: &str| format!("{tool} init phase certs all {WITH_FILE}; {tool} init phase kubeconfig all {WITH_FILE}");
    let state = || sh(&host, "find /etc/kubernetes -type f | sort | xargs sha256sum");

    let renewed = both(|tool| {
        let other = if tool == "kubeadm" { "nodectl" } else { "kubeadm" };
        sh(&host, &format!("rm -rf /etc/kubernetes; {}", make(other)));
        let before = state();
        sh(&host, &make(tool));
        assert_eq!(state(), before, "{tool} keeps what {other} made");
        compare_expiration(&host, "whole", WITH_FILE, &mut comparison);
        for proof in ["", "--org a,b --org c --validity-period 48h", "--token abc", "--token ''"] {
            let user = |tool| sh(&host, &format!("{tool} kubeconfig user --client-name ada {proof} {WITH_FILE}"));
            comparison.compare(&format!("user {proof}"), &both(|tool| meaning::of_text(&user(tool))));
        }

        sh(&host, &format!("{tool} certs renew all {WITH_FILE}; {}", make(other)));
        let kept = state()
            .lines()
            .filter(|line| before.contains(line))
            .map(|line| line.split(' ').next_back())
            .collect::<Value>();
        // The other tool made what is kept.
        let mut files = meaning::of_files(&host, "/etc/kubernetes");
        files.as_object_mut().expect("files").retain(|path, _| !kept.as_array().expect("paths").contains(&json!(path)));
        json!({"kept": kept, "files": files})
    });
    comparison.compare("renewed", &renewed);

    sh(&host, "cd /etc/kubernetes; rm pki/apiserver.crt pki/front-proxy-ca.key");
    compare_expiration(&host, "missing", WITH_FILE, &mut comparison);

    let requests = both(|tool| {
        sh(&host, &format!("rm -rf /etc/kubernetes; {tool} certs generate-csr {WITH_FILE}"));
        meaning::of_files(&host, "/etc/kubernetes")
    });
    comparison.compare("requests", &requests);
    comparison.finish();
}

fn compare_expiration(host: &Host, label: &str, flags: &str, comparison: &mut Comparison) {
    const OWN: &str = "kubelet.conf";
    for format in ["text", "json", "yaml"] {
        let reports = both(|tool| {
            let outcome = host.run(&format!("cd /root; {tool} certs check-expiration {flags} -o {format}"));
            // Seconds pass between the two commands.
            let timeless = |line: &str| match line.split_once("residualTime") {
                Some((start, seconds)) => {
                    format!("{start}residualTime{}\n", seconds.replace(|c: char| c.is_ascii_digit(), "1"))
                }
                None => format!("{line}\n"),
            };
            // Only nodectl lists the node's own certificate.
            let report = match format {
                "text" => {
                    outcome.stdout.lines().filter(|row| !row.contains(OWN)).flat_map(str::split_whitespace).collect()
                }
                _ => {
                    let mut report = meaning::of_text(&outcome.stdout.lines().map(timeless).collect::<String>());
                    report["certificates"].as_array_mut().expect("a list").retain(|entry| entry["name"] != OWN);
                    report
                }
            };
            json!({"code": outcome.code, "report": report})
        });
        comparison.compare(&format!("{label} {format}"), &reports);
    }
}

#[track_caller]
fn sh(host: &Host, script: &str) -> String {
    host.sh(&format!("cd /root; set -o pipefail; {script}"))
}
