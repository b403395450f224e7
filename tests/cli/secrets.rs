//! Secrets that a command writes to the node, and must not print.

use crate::root::{CONFIGURATION, Root};

#[test]
fn no_dry_run_or_printed_manifest_shows_a_proxys_password() {
    let root = Root::new();
    for proxy in ["u:hush@127.0.0.1:9", "http://u:a \"b' #/@hush@127.0.0.1:9/", "u:a://hush@localhost"] {
        let run =
            |words| root.run_with(&[("https_proxy", proxy)], &format!("{words} --config cluster.yaml -v=9")).success();
        let printed = run("init phase addon kube-proxy --print-manifest").says(&["shown as ***"]);
        for outcome in [run("init phase control-plane all --dry-run"), printed] {
            assert!(outcome.stdout.contains("u:***@") && !format!("{outcome:?}").contains("hush"), "{outcome:#?}");
        }
        run("init phase control-plane all");
        assert!(root.read("manifests/kube-apiserver.yaml").contains("hush"));
    }
}

#[test]
fn a_dry_run_hides_the_secrets_of_a_configuration_that_migrate_keeps() {
    let configuration =
        CONFIGURATION.replace("scheduler:\n", "scheduler:\n  extraEnvs: [{name: VAULT_TOKEN, value: hush}]\n").replace(
            "nodeRegistration:\n",
            "nodeRegistration:\n  kubeletExtraArgs: [{name: manifest-url-header, value: 'A:hush'}]\n",
        );
    let kubelet = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";
    let root = Root::with(format!("{configuration}---\n{kubelet}staticPodURLHeader: {{Authorization: [Bearer hush]}}"));
    for (phase, shown) in [
        ("control-plane scheduler", &["VAULT_TOKEN"][..]),
        ("kubelet-start --node-agent=kubelet", &["Authorization", "--manifest-url-header"]),
    ] {
        let outcome = root.run(&format!("init phase {phase} --config cluster.yaml --dry-run")).success();
        assert!(shown.iter().all(|word| outcome.stdout.contains(word)), "{outcome:#?}");
        assert!(!format!("{outcome:?}").contains("hush"), "{outcome:#?}");
    }
    assert_eq!(root.run("config migrate --old-config cluster.yaml").success().stdout.matches("hush").count(), 3);
}
