//! Each way to install nodectl, to the point of a working cluster. They all carry one release build, of the last commit.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::harness::{Cluster, Host, INIT, Lab, Outcome, Pod, Trait, script};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
/// Kept from run to run, as a release build is long.
const WORK: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/installation");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Built by `cargo install --git`, with nothing but Rust and gcc on the path.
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

pub struct Packages {
    tarball: String,
    pub deb: String,
}

/// The script runs nodectl, so it gets no network, and its one tool is installed beforehand.
pub static PACKAGES: LazyLock<Packages> = LazyLock::new(|| {
    let tools = concat!(env!("CARGO_TARGET_TMPDIR"), "/../tools");
    let install = ["install", "--locked", "--debug", "--root", tools, "cargo-deb@^3"];
    Outcome::of(Command::new(env!("CARGO")).args(install), "").success();
    let mut package = Command::new("unshare");
    package.args(["--net", &format!("{CHECKOUT}/scripts/package")]).arg(&*PROGRAM);
    let written = Outcome::of(&mut package, "").success();
    let named = |end| written.lines().find(|line| line.ends_with(end)).expect("each file is named").into();
    Packages { tarball: named(".tar.gz"), deb: named(".deb") }
});

fn fresh_host(lab: &Lab, traits: &[Trait]) -> Host {
    let host = lab.host("cp1", 1, &[traits, &[Trait::Systemd, Trait::NoImages]].concat());
    host.sh("rm /usr/local/bin/nodectl");
    host
}

#[track_caller]
fn assert_a_cluster_works(host: &Host, program: &str) {
    host.sh(&format!("{INIT} --bundle /opt/lab/bundle.tar; ctr -n k8s.io images import /opt/lab/busybox.tar"));
    assert_eq!(host.sh(&format!("readlink /proc/{}/exe", host.agents())), program);

    let namespace = Cluster::on(host).namespace("installed");
    namespace.serve("web", "cp1");
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/")), "hello");
    assert_eq!(namespace.kubectl("exec web -- hostname"), "web");
    host.until("nodectl doctor");
    host.sh("nodectl reset --force");
    assert_eq!(host.containers(), "");
}

#[track_caller]
fn assert_help_is_in(host: &Host, share: &str, zsh: &str) {
    let page = host.sh(&format!("zcat {share}/man/man1/nodectl-upgrade-apply.1.gz"));
    assert!(page.contains(r"\-\-etcd\-upgrade") && page.contains("nodectl upgrade apply v1"), "{page}");
    assert_eq!(host.sh(&format!(". {share}/bash-completion/completions/nodectl; complete -p | grep -c nodectl")), "1");
    for file in [&format!("zsh/{zsh}/_nodectl"), "fish/vendor_completions.d/nodectl.fish", "doc/nodectl/docs/agent.md"]
    {
        assert!(host.has(&format!("{share}/{file}")), "{file}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn by_cargo_from_git() {
    let (program, lab) = (PROGRAM.to_string_lossy(), Lab::new());
    let host = fresh_host(&lab, &[]);
    host.install(&program, "/usr/local/bin/nodectl");
    assert_a_cluster_works(&host, "/usr/local/bin/nodectl");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn from_the_tarball() {
    let (tarball, lab) = (&PACKAGES.tarball, Lab::new());
    let host = fresh_host(&lab, &[]);
    host.install(tarball, "/root/nodectl.tar.gz");
    host.sh("tar -C /usr/local --strip-components=1 -xf /root/nodectl.tar.gz");
    assert_help_is_in(&host, "/usr/local/share", "site-functions");
    assert_a_cluster_works(&host, "/usr/local/bin/nodectl");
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
    assert_a_cluster_works(&host, "/usr/bin/nodectl");
    host.sh("dpkg --purge nodectl");
    assert!(!host.has("/usr/bin/nodectl"));
}
