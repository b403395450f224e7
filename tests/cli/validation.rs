//! `config validate` gives the verdict of the command that would read the file.

use crate::root::{CONFIGURATION, Root};

const VALIDATE: &str = "config validate --config cluster.yaml";
const KUBELET: &str = "---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";
const START_AGENT: &str = "init phase kubelet-start";

fn document(kind: &str, fields: &str) -> String {
    format!("apiVersion: kubeadm.k8s.io/v1beta4\nkind: {kind}Configuration\n{fields}\n")
}

fn init_with(fields: &str) -> String {
    CONFIGURATION.replace("kind: InitConfiguration\n", &format!("kind: InitConfiguration\n{fields}\n"))
}

#[test]
fn what_a_command_refuses_is_not_valid() {
    let flag = "nodeRegistration: {kubeletExtraArgs: [{name: max-pods, value: many}]}";
    for (configuration, command, words) in [
        (format!("{CONFIGURATION}{KUBELET}tlsCipherSuites: [TLS_NONE]"), START_AGENT, "tlsCipherSuites"),
        (document("Init", flag), START_AGENT, "max-pods"),
        (init_with("skipPhases: [adon]"), "init", "did you mean addon?"),
        (init_with("patches: {directory: pod}"), "init phase etcd local", "hostNetwrok"),
        (init_with("patches: {directory: kubelet}"), START_AGENT, "maxPods"),
        (document("Join", ""), "join phase kubelet-start", "no word of which cluster to join"),
        (document("Join", "skipPhases: [nope]"), "join", "no phase \"nope\""),
        (document("Reset", "skipPhases: [nope]"), "reset", "no phase \"nope\""),
        (document("Upgrade", "node: {skipPhases: [nope]}"), "upgrade node", "no phase \"nope\""),
        ("apiVersion: v1\nkind: Pod".into(), "init", "has no InitConfiguration"),
    ] {
        let root = Root::with(configuration);
        root.put("pod/etcd.yaml", "spec: {hostNetwrok: true}");
        root.put("kubelet/kubeletconfiguration.yaml", "maxPods: many");
        root.run(&format!("{command} --config cluster.yaml --dry-run")).refusal(&[words]);
        assert_eq!(root.run(VALIDATE).refusal(&[words]).stdout, "");
        assert!(!root.path("").exists());
    }
    Root::with(document("Init", "localAPIEndpoint: {advertiseAddress: 'fd00::1'}"))
        .run(VALIDATE)
        .refusal(&["AddressFamily"]);
    let discovery = "discovery: {file: {kubeConfigPath: /elsewhere}}";
    Root::with(document("Join", discovery)).run(VALIDATE).success();
    Root::with(document("Join", &format!("{discovery}\n{flag}"))).run(VALIDATE).refusal(&["max-pods"]);
}

#[test]
fn the_verdict_is_for_the_agent_that_is_named() {
    let root = Root::with(format!("{CONFIGURATION}{KUBELET}cpuManagerPolicyOptions: {{align-by-socket: 'true'}}"));
    root.run(VALIDATE).refusal(&["align-by-socket", "--node-agent=kubelet"]);
    root.run(&format!("{VALIDATE} --node-agent=kubelet")).success();
}

#[test]
fn patches_that_are_on_another_machine_are_only_mentioned() {
    Root::with(init_with("patches: {directory: elsewhere}"))
        .run(VALIDATE)
        .success()
        .says(&["not checked", "elsewhere"]);
}
