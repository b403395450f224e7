//! What is checked before anything is changed.

use crate::harness::{INIT, Lab, Trait};

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn all_failures_are_reported_together_and_each_can_be_ignored() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.sh("busybox httpd -p 10259; sysctl net.ipv4.ip_forward=0; mkdir -p /var/lib/etcd/member
             mount --bind -o ro /proc/sys/net /proc/sys/net");
    let checks = ["Port-10259", "FileContent--proc-sys-net-ipv4-ip_forward", "DirAvailable--var-lib-etcd"];
    let before = host.fingerprint();
    host.run(INIT).refusal(&checks);
    assert_eq!(host.fingerprint(), before);

    let preflight = "nodectl init phase preflight --config /root/cluster.yaml --ignore-preflight-errors";
    host.run(&format!("{preflight}={}", checks[..2].join(","))).refusal(&checks[2..]);
    host.sh(&format!("{preflight}={}", checks.join(",")));
    host.sh(&format!("{preflight}=all"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_plugin_directory_that_cannot_be_written_is_named() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.sh("mount --bind -o ro /opt/cni /opt/cni");
    host.run(INIT).refusal(&["cannot be written to /opt/cni/bin"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_program_that_others_can_replace_is_a_warning() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.sh("install -D /usr/local/bin/nodectl /root/tools/nodectl");
    for (owner, mode, is_exposed) in
        [("0:0", 775, false), ("0:50", 755, false), ("0:50", 775, true), ("1:0", 755, true)]
    {
        host.sh(&format!("chown {owner} /root/tools; chmod {mode} /root/tools"));
        let outcome = host.run("/root/tools/nodectl init phase preflight --config /root/cluster.yaml");
        assert!(outcome.succeeded(), "{outcome:?}");
        assert_eq!(outcome.stderr.contains("replace, through /root/tools"), is_exposed, "{owner} {mode}: {outcome:?}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_working_kubelet_is_refused_and_left_running() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd, Trait::Kubelet]);
    // A kubelet on its own, on none of the ports that preflight looks at.
    let configuration = host.sh("sed -n '/^apiVersion: kubelet/,/^---/p' /root/cluster.yaml | grep -v ^---");
    let standalone = "enableServer: false\nhealthzPort: 0\nauthentication: {webhook: {enabled: false}}\nauthorization: {mode: AlwaysAllow}";
    host.write("/root/kubelet.yaml", &format!("{configuration}\n{standalone}\n"));
    let drop_in = "[Service]\nExecStart=\nExecStart=/usr/local/bin/kubelet --config /root/kubelet.yaml\n";
    host.write("/etc/systemd/system/kubelet.service.d/standalone.conf", drop_in);
    host.sh("systemctl daemon-reload; systemctl restart kubelet");
    let kubelet = host.sh("pgrep -x kubelet || systemctl show --value -p MainPID kubelet");

    host.run(INIT).refusal(&["kubelet"]);
    assert_eq!(host.sh("pgrep -x kubelet"), kubelet);
    assert_eq!(host.agents(), "");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn another_sandbox_image_or_a_missing_one_is_a_warning() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    let sandbox = host.sh("cat /opt/lab/sandbox-image");
    let warnings = || {
        let outcome = host.run("nodectl init phase preflight --config /root/cluster.yaml");
        assert!(outcome.succeeded(), "{outcome:?}");
        outcome.stderr
    };
    assert!(!warnings().contains(&sandbox));

    let flag = "kubeletExtraArgs: [{name: pod-infra-container-image, value: 'corp.example/pause:1'}]";
    host.configure("  taints: []", &format!("  {flag}\n  imagePullPolicy: Never"));
    host.sh(&format!("ctr -n k8s.io images rm {sandbox}"));
    let told = warnings();
    assert!(told.contains(&format!("sandbox image {sandbox}, not corp.example/pause:1")), "{told}");
    assert!(told.contains(&format!("{sandbox} is not on this host")), "{told}");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_external_etcd_without_a_ca_file_is_checked_against_the_systems_cas() {
    let lab = Lab::new();
    let [host, store] = [("cp1", 1), ("store", 2)].map(|(name, number)| lab.host(name, number, &[]));
    store.sh("nodectl init phase certs all --config /root/cluster.yaml; cd /etc/kubernetes/pki/etcd
              setsid /opt/lab/bin/etcd --data-dir /var/lib/store --cert-file server.crt --key-file server.key \\
                --advertise-client-urls https://172.30.0.2:2379 --listen-client-urls https://0.0.0.0:2379 \\
                >/var/log/etcd.log 2>&1 </dev/null &");
    store.etcd_members();
    host.configure("local:\n    imageTag: 3.5.16-0", "external: {endpoints: ['https://172.30.0.2:2379']}");
    let preflight = "nodectl init phase preflight --config /root/cluster.yaml";
    host.run(preflight).refusal(&["ExternalEtcdVersion", "UnknownIssuer"]);

    store.copy("/etc/kubernetes/pki/etcd", "ca.crt", &host, "/etc/store");
    host.sh(&format!("SSL_CERT_FILE=/etc/store/ca.crt {preflight}"));
}
