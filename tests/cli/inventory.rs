//! The `Inventory`, as far as it can be judged with no host.

use crate::root::Root;

const HEAD: &str = "apiVersion: nodectl/v1alpha1\nkind: Inventory\n";
const FIRST: &str = "hosts:\n- {ssh: root@192.0.2.1, role: control-plane}\n";

fn kubeadms(kind: &str, fields: &str) -> String {
    format!("{HEAD}{FIRST}---\n{{apiVersion: kubeadm.k8s.io/v1beta4, kind: {kind}, {fields}}}\n")
}

#[test]
fn a_whole_file_is_valid_however_it_was_saved() {
    let worker = "- ssh: ops@w1.example:2222\n  role: worker\n  name: W1\n  address: 192.0.2.2\n  agent: kubelet\n  \
                  labels: {rack: a, node-role.kubernetes.io/worker: ''}\n  taints: [{key: a, effect: NoSchedule}]\n";
    let file = kubeadms("JoinConfiguration", "timeouts: {discovery: 1m}")
        .replace("---", &format!("{worker}virtualAddress: 192.0.2.100\n---"));
    for saved in [file.clone(), format!("\u{feff}{}", file.replace('\n', "\r\n"))] {
        let outcome = Root::with(saved).run("config validate --config cluster.yaml").success();
        assert_eq!((outcome.stdout.trim(), &*outcome.stderr), ("ok", ""));
    }
}

#[test]
fn each_mistake_is_named_with_its_place() {
    let with = |host: &str| format!("{HEAD}{FIRST}- {{{host}}}\n");
    let cases = [
        (format!("{HEAD}hosts: []"), "no host is a control plane"),
        (with("role: worker"), "hosts[1].ssh: it is missing"),
        (with("ssh: w1"), "hosts[1].role: it is missing"),
        (with("ssh: w1, role: master"), "control-plane"),
        (with("ssh: w1, role: worker, lables: {}"), "did you mean labels?"),
        (with("ssh: '-oProxyCommand=id', role: worker"), "not a destination for ssh"),
        (with("ssh: 'ops@192.0.2.1:22', role: worker"), "ops@192.0.2.1:22 is a duplicate: hosts[0] has the same ssh"),
        (with("ssh: w1, role: worker, labels: {a: $(id)}"), "is not a label"),
        (with("ssh: w1, role: worker, taints: [{key: a, effect: Never}]"), "hosts[1].taints[0].effect"),
        (format!("{HEAD}{FIRST}virtualAddress: 192.0.2.100/24"), "with no port or prefix length"),
        (format!("{HEAD}{FIRST}virtualAddress: 192.0.2.1"), "is that of hosts[0]"),
        (
            kubeadms("ClusterConfiguration", "controlPlaneEndpoint: 192.0.2.1")
                .replace("---", "virtualAddress: 192.0.2.9\n---"),
            "the virtual address makes it 192.0.2.9:6443",
        ),
        (kubeadms("JoinConfiguration", "controlPlane: {}"), "control planes take the InitConfiguration"),
        (kubeadms("InitConfiguration", "dryRun: true"), "`nodectl cluster plan` changes nothing"),
    ];
    for (file, words) in cases {
        Root::with(file).run("config validate --config cluster.yaml").refusal(&[words, "cluster.yaml:"]);
    }
}

#[test]
fn a_command_for_one_node_says_that_it_does_not_read_it() {
    let root = Root::with(kubeadms("ClusterConfiguration", "kubernetesVersion: v1.34.3"));
    let outcome = root.run("config images list --config cluster.yaml").success();
    assert!(outcome.stderr.contains("only `nodectl cluster` reads the Inventory"), "{outcome:?}");
}

#[test]
fn a_virtual_address_becomes_the_endpoint_unless_a_flag_names_another() {
    let root = Root::new();
    root.run("init phase certs all --config cluster.yaml").success();
    let admin =
        "init phase kubeconfig admin --config cluster.yaml --virtual-address 192.0.2.100 --control-plane-endpoint";
    root.run(&format!("{admin} 192.0.2.7")).refusal(&["the virtual address makes it 192.0.2.100:6443"]);
    root.run(&format!("{admin} 192.0.2.100")).success();
    let written = std::fs::read_to_string(root.path("/etc/kubernetes/admin.conf")).expect("a kubeconfig");
    assert!(written.contains("https://192.0.2.100:6443"), "{written}");
}
