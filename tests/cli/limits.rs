//! Input that has no end, or that asks for much.

use std::io::Write;

use crate::root::{CONFIGURATION, Root};
use crate::server::{kubeconfig, listen, request};

const PATCHED: &str = "init phase etcd local --config cluster.yaml --patches patches";

fn many(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn a_file_without_end_is_refused_wherever_it_is_named() {
    let root = Root::new();
    root.put("ca", kubeconfig("https://127.0.0.1:9", "certificate-authority: /dev/zero", ""));
    root.put("token", kubeconfig("https://127.0.0.1:9", "", "tokenFile: /dev/zero"));
    root.put("patches/notes/.keep", "");
    std::os::unix::fs::symlink("/dev/zero", root.path("").with_file_name("patches").join("etcd.yaml")).unwrap();
    for words in [
        "token list --kubeconfig /dev/zero",
        "token list --kubeconfig ca",
        "token list --kubeconfig token",
        "join phase kubelet-start --discovery-file /dev/zero --dry-run",
        "bundle create -o bundle.tar --config cluster.yaml --image-repository 127.0.0.1:9 --registry-ca /dev/zero",
        PATCHED,
    ] {
        root.run(words).refusal(&["16 MiB"]);
    }
}

#[test]
fn an_answer_without_end_is_refused() {
    let address = listen(|mut stream| {
        request(&stream);
        write!(stream, "HTTP/1.1 200 OK\r\n\r\n").ok();
        while stream.write_all(&[b'\n'; 1 << 16]).is_ok() {}
    });
    let root = Root::new();
    root.put("kubeconfig", kubeconfig(&format!("http://{address}"), "", ""));
    root.run("token list --kubeconfig kubeconfig").refusal(&["cannot use", "longer than 128 MiB"]);
}

#[test]
fn of_very_many_mistakes_the_first_are_told() {
    let fields = many(50_000, |n| format!("field{n}: 1\n"));
    let proxy = "---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\n";
    let flags = many(20_000, |n| format!("  - {{name: -{n}}}\n"));
    for more in [fields.clone(), format!("{proxy}{fields}"), format!("controllerManager:\n  extraArgs:\n{flags}")] {
        let outcome = Root::with(format!("{CONFIGURATION}{more}")).run("config validate --config cluster.yaml");
        assert!(outcome.says(&["only the first 50"]).stderr.lines().count() < 200);
    }
}

#[test]
fn a_long_patch_is_applied_and_one_that_multiplies_is_refused() {
    let root = Root::new();
    let variables = many(30_000, |n| format!("    - {{name: V{n}, value: a}}\n"));
    root.put("patches/etcd.yaml", format!("spec:\n  containers:\n  - name: etcd\n    env:\n{variables}"));
    root.run(PATCHED).success();
    assert_eq!(root.read("manifests/etcd.yaml").matches("value: a\n").count(), 30_000);

    root.put("patches/etcd.yaml", "");
    root.put("patches/etcd+json.yaml", many(40, |n| format!("- {{op: copy, from: /spec, path: /spec/a{n}}}\n")));
    root.run(PATCHED).refusal(&["etcd+json.yaml", "1.5 MiB"]);
}
