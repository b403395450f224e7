//! Configuration files as people save and mistype them.

use serde_json::Value;

use crate::root::{CONFIGURATION, Root};

const MANIFESTS: &str = "init phase control-plane all --config cluster.yaml";

fn edited(old: &str, new: &str) -> String {
    assert!(CONFIGURATION.contains(old), "the configuration has no {old:?}");
    CONFIGURATION.replacen(old, new, 1)
}

fn manifests(configuration: impl AsRef<[u8]>) -> Vec<Vec<u8>> {
    let root = Root::with(configuration);
    assert_eq!(root.run(MANIFESTS).success().stderr, "");
    root.contents().into_values().collect()
}

#[test]
fn the_manifests_are_as_expected() {
    let root = Root::control_plane();
    let names = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];
    let all = names.map(|name| root.read(&format!("manifests/{name}.yaml"))).join("---\n");
    insta::with_settings!({ snapshot_path => "../../testdata/expected", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("manifests", all);
    });
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        "\u{feff}".encode_utf16().chain(CONFIGURATION.encode_utf16()).flat_map(bytes).collect()
    };
    let (first, second) = CONFIGURATION.split_once("---\n").unwrap();
    let variants: [Vec<u8>; 14] = [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("\u{feff}{CONFIGURATION}").into(),
        format!("\u{feff}{first}---\n\u{feff}{second}").into(),
        CONFIGURATION.replace('\n', "\r\n").into(),
        CONFIGURATION.replace('\n', "  \n").trim_end().into(),
        format!("# ours\n---\n{second}--- # next\n---\n{first}...\n").into(),
        edited("value: \"2\"", "value: 2").into(),
        edited("v1.34.3", "1.34.3").into(),
        edited("name: first", "name: FIRST").into(),
        edited("  podSubnet", "  dnsDomain: \"\"\n  serviceSubnet:\n  podSubnet").into(),
        edited("scheduler:\n  extraArgs:\n    - name: v\n      value: \"2\"", "scheduler: {extraArgs: [*v]}")
            .replace("- name: v\n      value: \"2\"", "- &v {name: v, value: '2'}")
            .into(),
        edited("nodeRegistration:\n", "nodeRegistration:\n  <<: {imagePullSerial: false}\n").into(),
        edited("kind: InitConfiguration\n", "kind: InitConfiguration\nbootstrapTokens: []\npatches: {}\n").into(),
    ];
    let expected = manifests(CONFIGURATION);
    for variant in variants {
        assert!(manifests(&variant) == expected, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn an_unquoted_value_is_passed_on_as_it_was_typed() {
    for typed in ["1.10", "0644", "yes", "1e3", "0x1F", "12345678901234567890123"] {
        let root = Root::with(format!("# Überall\n{}", edited("\"90s\"", typed)));
        root.run(MANIFESTS).success();
        assert!(
            root.read("manifests/kube-apiserver.yaml").contains(&format!("--request-timeout={typed}\n")),
            "{typed}"
        );
    }
}

#[test]
fn a_mistake_is_named_with_its_place_and_nothing_is_written() {
    let cases: [(String, &[&str]); 21] = [
        (
            edited("podSubnet", "podSubnets"),
            &["networking.podSubnets is not a field", "cluster.yaml:14:3", "mean podSubnet?"],
        ),
        (edited("  podSubnet", "\tpodSubnet"), &["line 14", "spaces"]),
        (edited("  podSubnet", "\u{a0}\u{a0}podSubnet"), &["podSubnet"]),
        (edited("kind: Init", "kind:\u{a0}Init"), &["line 2", "no-break space"]),
        (format!("```yaml\n{CONFIGURATION}```\n"), &["Markdown"]),
        (edited("---\n", ""), &["apiVersion", "`---`"]),
        (edited("scheduler:", "networking:"), &["duplicate", "networking"]),
        (edited("kind: ClusterConfiguration", "kind: Clusterconfiguration"), &["did you mean ClusterConfiguration?"]),
        (edited("kind: InitConfiguration\n", ""), &["lacks its apiVersion or kind"]),
        (CONFIGURATION.replace("v1beta4", "v1beta2"), &["v1beta2", "1.22"]),
        (format!("{CONFIGURATION}---\n{CONFIGURATION}"), &["a second InitConfiguration"]),
        (edited("v1.34.3", "1.30"), &["kubernetesVersion", "v1.30.0"]),
        (edited("v1.34.3", "v1.30.0"), &["not supported", "1.33"]),
        (edited("name: request-timeout", "name: --request-timeout"), &["extraArgs[0].name", "without its dashes"]),
        (edited("\"90s\"", "„90s“"), &["extraArgs[0].value", "typographic"]),
        (edited("    - name: v\n      value: \"2\"\ns", "    - v=2\ns"), &["extraArgs[1]", "expected a map"]),
        (edited("ECDSA-P256", "ECDSA-256"), &["did you mean ECDSA-P256?"]),
        (edited("10.32.0.0/14", "10.96.0.0/16"), &["podSubnet", "serviceSubnet"]),
        (edited("10.32.0.0/14", "10.32.0.0/25"), &["node-cidr-mask-size"]),
        (edited("192.0.2.1", "192.0.2.1:6443"), &["advertiseAddress", "cluster.yaml:4:3"]),
        ("# nothing yet\n".into(), &["empty"]),
    ];
    for (configuration, words) in cases {
        let root = Root::with(configuration);
        root.write_files().refusal(words).says(&["cluster.yaml"]);
        assert!(!root.path("").exists());
    }
}

#[test]
fn all_mistakes_come_together_and_no_secret_with_them() {
    let configuration = edited(
        "nodeRegistration:",
        "certificateKey: hush1\nbootstrapTokens: [{token: hush2}, hush3]\nnodeRegistration:",
    )
    .replace("api.example:443", "https://api.example")
    .replace("certSANs", "certSans")
    .replace("name: v", "name: -v");
    let fields = [
        "certificateKey",
        "[0].token",
        "bootstrapTokens[1]",
        "controlPlaneEndpoint",
        "certSans",
        "scheduler.extraArgs",
    ];
    let outcome =
        Root::with(configuration).run("init --config cluster.yaml --token hush4 --service-cidr 10").refusal(&fields);
    assert!(!outcome.says(&["--token", "--service-cidr"]).stderr.contains("hush"));
}

#[test]
fn an_unknown_field_can_be_let_through() {
    let root = Root::with(edited("scheduler:", "fromTheFuture: 1\nscheduler:"));
    root.run(MANIFESTS).refusal(&["fromTheFuture"]);
    root.run(&format!("{MANIFESTS} --allow-unknown-fields")).success().says(&["warning: fromTheFuture"]);
}

#[test]
fn a_component_configuration_only_warns_of_an_unknown_field() {
    let kubelet = "---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";
    Root::with(format!("{CONFIGURATION}{kubelet}maxpods: 5"))
        .run(MANIFESTS)
        .success()
        .says(&["maxPods", "cluster.yaml:30"]);
    Root::with(format!("{CONFIGURATION}{kubelet}maxPods: many")).run(MANIFESTS).refusal(&["maxPods"]);
}

#[test]
fn a_huge_or_exploding_file_is_refused() {
    Root::with(format!("{CONFIGURATION}#{}", " ".repeat(4 << 20))).run(MANIFESTS).refusal(&["4 MiB"]);
    Root::new().run("config validate --config /dev/zero").refusal(&["4 MiB"]);
    let level = |n: usize| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(9));
    let bomb = format!("{CONFIGURATION}l0: &l0 [a]\n{}", (1..12).map(level).collect::<String>());
    Root::with(bomb).run(MANIFESTS).refusal(&["cluster.yaml", "aliases"]);
}

#[test]
fn v1beta3_migrates_to_the_same_cluster() {
    let old = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\n\
               scheduler: {extraArgs: {v: 4}}\napiServer: {timeoutForControlPlane: 90s}\n";
    let root = Root::with(old);
    let migrated = root.run("config migrate --old-config cluster.yaml").success().stdout;
    assert_eq!(root.run("config migrate --old-config cluster.yaml --new-config -").success().stdout, migrated);
    let documents: Vec<Value> = nodectl_cluster::yaml::documents(&migrated).unwrap();
    assert_eq!(documents[0]["timeouts"]["controlPlaneComponentHealthCheck"], "1m30s");
    let scheduler = |configuration: &str| {
        let root = Root::with(configuration);
        root.run("init phase control-plane scheduler --config cluster.yaml").success();
        root.read("manifests/kube-scheduler.yaml")
    };
    assert!(scheduler(old).contains("--v=4") && scheduler(old).contains("failureThreshold: 90"));
    assert_eq!(scheduler(&migrated), scheduler(old));
    Root::with(format!("{old}encryptionAlgorithm: RSA-4096")).run(MANIFESTS).refusal(&["of v1beta4, not of v1beta3"]);
}

#[test]
fn the_printed_defaults_are_valid() {
    for defaults in [
        "init-defaults --component-configs KubeletConfiguration,KubeProxyConfiguration",
        "join-defaults",
        "reset-defaults",
        "upgrade-defaults",
    ] {
        let root = Root::with(Root::new().run(&format!("config print {defaults}")).success().stdout);
        let validated = root.run("config validate --config cluster.yaml").success();
        assert_eq!((validated.stdout.as_str(), validated.stderr.as_str()), ("ok\n", ""));
    }
}

#[test]
fn a_patch_that_does_not_fit_stops_the_run_before_anything_is_written() {
    let root = Root::new();
    root.put("patches/kube-scheduler+merge.yaml", "spec: {hostNetwrok: false}");
    root.put("patches/notes.txt", "");
    root.run(&format!("{MANIFESTS} --patches patches")).refusal(&[
        "hostNetwork",
        "kube-scheduler+merge.yaml",
        "notes.txt",
    ]);
    assert!(!root.path("").exists());
}
