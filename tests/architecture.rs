//! The rules that keep the crates and the agent's layers apart, and the dependencies lean.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

const INPUT_AND_OUTPUT: [&str; 19] = [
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

/// The agent's layers from the top, each with its parts.
const LAYERS: [(&str, &str); 7] = [
    ("wiring", "lib wiring"),
    (
        "serving and reporting",
        "approval endpoint eviction failover node renewal server shutdown snapshots virtual_address",
    ),
    ("pods", "pods"),
    ("allocation", "allocation"),
    (
        "what a pod is made of",
        "cgroups containers csi devices dra fs_group images logs network_policy pod_cache probes sandboxes stats tokens volumes",
    ),
    (
        "plumbing",
        "api backoff cluster_settings configuration credentials discard file_watch health heap logging machine metrics network pacing plugins process_name rate_limit turns waiting",
    ),
    ("values", "pod root_dir"),
];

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

/// Each line that is neither a comment nor a test's, with its place.
fn product_code(path: &Path) -> Vec<(String, String)> {
    let files = if path.is_dir() { sources(path) } else { vec![path.into()] };
    let mut lines = Vec::new();
    for file in files.iter().filter(|file| !file.ends_with("tests.rs")) {
        let source = fs::read_to_string(file).expect("a source file");
        let product = source.lines().take_while(|&line| line != "mod tests {").zip(1..);
        let code = product.filter(|(line, _)| !line.trim_start().starts_with("//"));
        lines.extend(code.map(|(line, number)| (format!("{}:{number}", file.display()), line.to_owned())));
    }
    assert!(!lines.is_empty(), "{} has no code", path.display());
    lines
}

#[track_caller]
fn assert_free_of(words: &[&str], paths: &[&str]) {
    for (place, line) in paths.iter().flat_map(|path| product_code(&Path::new(ROOT).join(path))) {
        assert_eq!(words.iter().find(|&word| line.contains(word)), None, "{place}");
    }
}

/// For each of the agent's parts, the others that it names. Whatever else it takes from the crate's root is `lib`'s.
fn arrows_in_the_agent() -> BTreeMap<String, BTreeSet<String>> {
    let entries =
        fs::read_dir(Path::new(ROOT).join("agent/src")).expect("the agent").flatten().map(|entry| entry.path());
    let named = entries.map(|path| (path.file_stem().expect("a name").to_string_lossy().into_owned(), path));
    let parts: BTreeMap<_, _> = named.filter(|(part, _)| part != "testing").collect();
    let first_name = |path: &str| {
        let name = path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        (!name.is_empty()).then(|| if parts.contains_key(name) { name.to_owned() } else { "lib".into() })
    };
    let arrows = parts.iter().map(|(part, path)| {
        let mut code = String::new();
        for (place, line) in product_code(path) {
            // Only `crate::` may lead out of a part, so that no arrow goes unseen.
            let depth =
                place.rsplit("agent/src/").next().unwrap_or_default().replace("/mod.rs", "").matches('/').count();
            assert!(!line.contains(&"super::".repeat(depth + 1)), "{place} leaves its part by `super::`");
            code += &line;
        }
        let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split(';').next().unwrap_or_default().split(',').collect(),
            None => vec![rest],
        });
        (part.clone(), paths.filter_map(first_name).filter(|target| target != part).collect())
    });
    arrows.collect()
}

fn layer_of(part: &str) -> usize {
    let layer = LAYERS.iter().position(|(_, parts)| parts.split(' ').any(|name| name == part));
    layer.unwrap_or_else(|| panic!("{part} needs its place among the layers"))
}

#[test]
fn no_arrow_in_the_agent_runs_back_up() {
    let arrows = arrows_in_the_agent();
    assert!(arrows["pods"].contains("allocation"), "{arrows:?}");
    for (part, targets) in &arrows {
        let (own, _) = LAYERS[layer_of(part)];
        for target in targets {
            assert!(layer_of(target) >= layer_of(part), "{part}, in {own:?}, names {target}, which is above it");
            assert!(own != "plumbing" || target != "pod", "{part} is plumbing, and may not know pods");
        }
    }
}

#[test]
fn the_agents_parts_form_no_circle() {
    let mut arrows = arrows_in_the_agent();
    while let Some((lowest, _)) = arrows.iter().find(|(_, targets)| targets.iter().all(|it| !arrows.contains_key(it))) {
        arrows.remove(&lowest.clone());
    }
    assert!(arrows.is_empty(), "these are in a circle or lead to one: {:?}", arrows.keys());
}

#[test]
fn the_agent_decides_without_input_or_output() {
    let deciders = [
        "agent/src/pod",
        "agent/src/allocation",
        "agent/src/pods/plan",
        "agent/src/pods/state",
        "agent/src/pods/manager",
        "agent/src/network/plan.rs",
        "agent/src/network_policy/compile.rs",
    ];
    assert_free_of(&INPUT_AND_OUTPUT, &deciders);
    assert_free_of(&["async ", "Runtime,", "Runtime;", "Runtime}", "kube::Api", "api::Api", "Events"], &deciders);
}

#[test]
fn the_plan_for_many_hosts_is_made_without_input_or_output() {
    assert_free_of(&[&INPUT_AND_OUTPUT[..], &["async "]].concat(), &["fleet/src/plan"]);
}

#[test]
fn arrows_point_one_way() {
    let allowed: BTreeMap<&str, &[&str]> = BTreeMap::from([
        ("nodectl", &["nodectl-fleet", "nodectl-phases", "nodectl-agent", "nodectl-host", "nodectl-cluster"][..]),
        ("nodectl-fleet", &["nodectl-phases", "nodectl-host", "nodectl-cluster"]),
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
    assert_free_of(&INPUT_AND_OUTPUT, &["cluster/src"]);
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
