//! The rules that keep the crates apart and the dependencies lean.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn cargo(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO")).args(arguments).arg("--frozen").current_dir(ROOT).output();
    let output = output.expect("cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The crates that end up in `package` on this platform, each with its versions. This asks `cargo tree`, because
/// `cargo metadata` also lists optional dependencies that no feature turns on.
fn linked_into(package: &str) -> BTreeMap<String, BTreeSet<String>> {
    let tree = cargo(&["tree", "--package", package, "--edges", "normal,no-proc-macro", "--prefix", "none"]);
    let mut crates = BTreeMap::<_, BTreeSet<_>>::new();
    for mut words in tree.lines().map(|line| line.split(' ').map(String::from)) {
        crates.entry(words.next().unwrap_or_default()).or_default().extend(words.next());
    }
    crates
}

fn sources(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).expect("a source directory").flatten().map(|entry| entry.path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn arrows_point_one_way() {
    let allowed: BTreeMap<&str, &[&str]> = BTreeMap::from([
        ("nodectl", &["nodectl-phases", "nodectl-agent", "nodectl-host", "nodectl-cluster"][..]),
        ("nodectl-phases", &["nodectl-host", "nodectl-cluster"]),
        ("nodectl-agent", &["nodectl-host", "nodectl-cluster"]),
        ("nodectl-host", &["nodectl-cluster"]),
        ("nodectl-cluster", &[]),
    ]);
    let metadata: Value = serde_json::from_str(&cargo(&["metadata", "--no-deps", "--format-version=1"])).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), allowed.len(), "every crate needs its place in this table");
    for package in packages {
        let name = package["name"].as_str().unwrap();
        for dependency in package["dependencies"].as_array().unwrap().iter().filter(|it| it["path"].is_string()) {
            let target = dependency["name"].as_str().unwrap();
            assert!(allowed[name].contains(&target), "{name} may not depend on {target}");
        }
    }
}

#[test]
fn cluster_links_no_crate_for_input_or_output() {
    let linked = linked_into("nodectl-cluster");
    assert!(linked.contains_key("serde"), "{linked:?}");
    for name in ["tokio", "mio", "socket2", "hyper", "kube-client", "reqwest", "rustls", "rustix", "nix", "tempfile"] {
        assert!(!linked.contains_key(name), "nodectl-cluster links {name}");
    }
}

#[test]
fn cluster_touches_no_file_socket_process_or_clock() {
    let forbidden = [
        "std::fs",
        "fs::",
        "File::",
        ".exists()",
        ".is_file()",
        ".is_dir()",
        ".canonicalize()",
        "TcpStream",
        "TcpListener",
        "UdpSocket",
        "UnixStream",
        "ToSocketAddrs",
        "std::process",
        "std::env",
        "std::thread",
        "println!",
        "::now()",
        "::now_utc()",
        "Instant",
    ];
    let files = sources(&Path::new(ROOT).join("cluster/src"));
    assert!(!files.is_empty());
    for path in files.iter().filter(|path| !path.ends_with("tests.rs")) {
        let source = fs::read_to_string(path).unwrap();
        let product = source.lines().take_while(|&line| line != "mod tests {");
        for (index, line) in product.enumerate().filter(|(_, line)| !line.trim_start().starts_with("//")) {
            let found = forbidden.iter().find(|&word| line.contains(word));
            assert_eq!(found, None, "{}:{}", path.display(), index + 1);
        }
    }
}

#[test]
fn there_is_one_tls_stack_and_one_crypto_provider() {
    let linked = linked_into("nodectl");
    for name in ["rustls", "aws-lc-rs", "aws-lc-sys", "hyper", "tonic"] {
        assert_eq!(linked.get(name).map(BTreeSet::len), Some(1), "{name}: {:?}", linked.get(name));
    }
    for name in ["ring", "openssl", "openssl-sys", "native-tls", "boring", "rsa", "p256", "sha2", "hmac"] {
        assert!(!linked.contains_key(name), "nodectl links {name}");
    }
}
