//! Each way to install nodectl, to the point of a working cluster.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::packages::PACKAGES;
use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, Outcome, Pod, Trait, script};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
/// Kept from run to run, as a release build is long.
const WORK: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/installation");
const VERSION: &str = env!("CARGO_PKG_VERSION");
const STILL_A_NODE: &str = "this machine is still a node";

/// The last commit, built by `cargo install --git`, with nothing but Rust and gcc on the path.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let (work, rust) = (Path::new(WORK), Path::new(env!("CARGO")).with_file_name(""));
    let gcc = work.join("gcc");
    if !gcc.exists() {
        fs::create_dir_all(&gcc).expect("a directory");
        for tool in ["cc", "as", "ar", "ld"] {
            symlink(Path::new("/usr/bin").join(tool), gcc.join(tool)).expect("a link");
        }
    }
    // Cargo would take the build of an earlier commit for fresh, since that commit's files have not changed.
    let clean = ["clean", "--release", "--workspace", "--target-dir", &format!("{WORK}/target")];
    Outcome::of(Command::new(env!("CARGO")).args(clean).current_dir(CHECKOUT), "").success();
    let mut install = Command::new(env!("CARGO"));
    install.args(["install", "--locked", "--force", "--git", &format!("file://{CHECKOUT}"), "--root", WORK]);
    install.env("CARGO_TARGET_DIR", work.join("target"));
    Outcome::of(install.env("PATH", std::env::join_paths([rust, gcc]).expect("a path")), "").success();
    work.join("bin/nodectl")
});

fn fresh_host(lab: &Lab, traits: &[Trait]) -> Host {
    let host = lab.host("cp1", 1, &[traits, &[Trait::Systemd, Trait::NoImages]].concat());
    host.sh("rm /usr/local/bin/nodectl");
    host
}

#[track_caller]
fn assert_a_cluster_works(host: &Host, program: &str, meanwhile: impl FnOnce()) {
    host.sh(&format!("{INIT} --bundle /opt/lab/bundle.tar; ctr -n k8s.io images import /opt/lab/busybox.tar"));
    assert_eq!(host.sh(&format!("readlink /proc/{}/exe", host.agents())), program);

    let namespace = Cluster::on(host).namespace("installed");
    namespace.serve("web", "cp1");
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/")), "hello");
    assert_eq!(namespace.kubectl("exec web -- hostname"), "web");
    meanwhile();
    host.until("nodectl doctor");
    host.sh("nodectl reset --force");
    assert_eq!(host.containers(), "");
}

/// The agent runs from the new file, and no container has restarted.
#[track_caller]
fn assert_upgrades(host: &Host, upgrade: &str) {
    host.sh(&format!("{KUBECTL} -n kube-system wait --for=condition=Ready pods --all --timeout=120s"));
    let (agent, containers) = (host.agents(), host.containers());
    assert!(!host.sh(&format!("{upgrade} 2>&1")).contains(STILL_A_NODE));
    host.until("nodectl doctor");
    assert_ne!(host.agents(), agent);
    assert_eq!(host.sh(&format!("readlink /proc/{}/exe", host.agents())), "/usr/bin/nodectl");
    assert_eq!(
        Cluster::on(host).namespace("upgraded").output(&Pod::client("p", "http://web.installed:8080/")),
        "hello"
    );
    let running = host.containers();
    assert!(containers.lines().all(|container| running.contains(container)), "{containers} became {running}");
}

/// A package that is removed from a node says so, and installing it again is all that it takes.
#[track_caller]
fn assert_comes_back(host: &Host, remove: &str, install: &str) {
    let containers = host.containers();
    assert!(host.sh(&format!("{remove} 2>&1")).contains(STILL_A_NODE));
    assert!(!host.has("/usr/bin/nodectl"));
    host.sh(install);
    host.until("nodectl doctor");
    assert_eq!(host.sh(&format!("readlink /proc/{}/exe", host.agents())), "/usr/bin/nodectl");
    assert_eq!(host.containers(), containers);
}

#[track_caller]
fn assert_help_is_in(host: &Host, share: &str, zsh: &str) {
    let page = host.sh(&format!("zcat {share}/man/man1/nodectl-upgrade-apply.1.gz"));
    assert!(page.contains(r"\-\-etcd\-upgrade") && page.contains("nodectl upgrade apply v1"), "{page}");
    assert_eq!(host.sh(&format!(". {share}/bash-completion/completions/nodectl; complete -p | grep -c nodectl")), "1");
    for file in [
        &format!("zsh/{zsh}/_nodectl"),
        "fish/vendor_completions.d/nodectl.fish",
        "doc/nodectl/docs/guides/upgrading.md",
    ] {
        assert!(host.has(&format!("{share}/{file}")), "{file}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn by_cargo_from_git() {
    let (program, lab) = (PROGRAM.to_string_lossy(), Lab::new());
    let host = fresh_host(&lab, &[]);
    host.install(&program, "/usr/local/bin/nodectl");
    assert_a_cluster_works(&host, "/usr/local/bin/nodectl", || {});
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn from_the_tarball() {
    let (tarball, lab) = (&PACKAGES.tarball, Lab::new());
    let host = fresh_host(&lab, &[]);
    host.install(tarball, "/root/nodectl.tar.gz");
    host.sh("tar -C /usr/local --strip-components=1 -xf /root/nodectl.tar.gz");
    assert_help_is_in(&host, "/usr/local/share", "site-functions");
    assert_a_cluster_works(&host, "/usr/local/bin/nodectl", || {});
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn from_the_deb_with_the_containerd_of_debian_12() {
    let (deb, lab) = (&PACKAGES.deb, Lab::new());
    let host = fresh_host(&lab, &[Trait::ContainerdStopped]);
    let mut fetch = Command::new(script("debian"));
    fetch.arg(host.disk().join("debs")).args(["bookworm", "containerd"]);
    Outcome::of(&mut fetch, "").success();
    Outcome::of(Command::new("cp").args(["-a", "/var/lib/dpkg"]).arg(host.disk()), "").success();
    host.install(deb, "/var/lib/debs/nodectl.deb");

    // A lab host cannot do without these three settings. The rest of the configuration is Debian's.
    host.sh(r#"grep -E 'oom_score|hugetlb|apparmor' /etc/containerd/config.toml >/root/lab.toml
               rm -r /usr/local/bin/{containerd*,ctr} /etc/containerd /etc/cni /opt/cni
               rm -f /lib/systemd/system/containerd.service /usr/sbin/policy-rc.d /etc/dpkg/dpkg.cfg.d/*
               dpkg --install /var/lib/debs/*.deb
               sed -i '/\[plugins."io.containerd.grpc.v1.cri"\]/r /root/lab.toml' /etc/containerd/config.toml
               systemctl restart containerd"#);
    assert!(host.sh("containerd --version").contains(" 1.6."));
    assert!(host.sh("cat /etc/containerd/config.toml").contains(r#"bin_dir = "/usr/lib/cni""#));

    let fields = host.sh("dpkg-query --show --showformat '${Version} ${Recommends}' nodectl");
    assert!([VERSION, "containerd", "iptables"].iter().all(|it| fields.contains(it)), "{fields}");
    assert_help_is_in(&host, "/usr/share", "vendor-completions");
    assert_a_cluster_works(&host, "/usr/bin/nodectl", || {
        let install = "dpkg --install /var/lib/debs/nodectl.deb";
        assert_upgrades(&host, install);
        assert_comes_back(&host, "dpkg --remove nodectl", install);
    });
    assert!(!host.sh("dpkg --purge nodectl 2>&1").contains(STILL_A_NODE));
    assert!(!host.has("/usr/bin/nodectl"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn from_the_rpm() {
    let (rpm, lab) = (&PACKAGES.rpm, Lab::new());
    let host = fresh_host(&lab, &[]);
    host.install(rpm, "/root/nodectl.rpm");
    assert!(host.sh("rpm -qp --requires /root/nodectl.rpm").contains("glibc >= 2.28"));
    // The host is Debian, whose libraries rpm does not know of.
    host.sh("rpm --install --nodeps /root/nodectl.rpm");
    assert_help_is_in(&host, "/usr/share", "site-functions");
    assert_a_cluster_works(&host, "/usr/bin/nodectl", || {
        assert_upgrades(&host, "rpm --upgrade --replacepkgs --nodeps /root/nodectl.rpm");
        assert_comes_back(&host, "rpm --erase nodectl", "rpm --install --nodeps /root/nodectl.rpm");
    });
    assert!(!host.sh("rpm --erase nodectl 2>&1").contains(STILL_A_NODE));
    assert!(!host.has("/usr/bin/nodectl"));
}
