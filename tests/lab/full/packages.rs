//! What `scripts/package` makes runs where servers are.

use std::process::Command;
use std::sync::LazyLock;

use crate::harness::{Lab, Outcome, Trait, script};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const TOOLCHAINS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/../toolchains");

pub struct Packages {
    pub tarball: String,
    pub deb: String,
    pub rpm: String,
}

pub static PACKAGES: LazyLock<Packages> = LazyLock::new(|| Packages::make("x86_64"));

fn sh(script: &str) -> String {
    Outcome::of(Command::new("bash").args(["-eo", "pipefail", "-c", script]).current_dir(CHECKOUT), "").success()
}

impl Packages {
    /// The script runs nodectl, so it gets no network, and what needs one is done beforehand.
    fn make(architecture: &str) -> Self {
        sh(&format!("source {}; require rpmbuild=rpm qemu-aarch64=qemu-user", script("settings.sh").display()));
        let written = sh(&format!("unshare --net scripts/package $(scripts/build-portable {architecture})"));
        let named = |end| written.lines().find(|line| line.ends_with(end)).expect("each file is named").into();
        Self { tarball: named(".tar.gz"), deb: named(".deb"), rpm: named(".rpm") }
    }

    /// `runner` starts a program with the libraries of glibc 2.28, which are in `$sysroot` and `$libgcc`.
    fn assert_run_on_glibc_2_28(&self, architecture: &str, runner: &str) {
        let checked = sh("cd dist; sha256sum --check SHA256SUMS");
        let names = [&self.tarball, &self.deb, &self.rpm].map(|path| path.rsplit('/').next().unwrap_or(path));
        assert!(names.iter().all(|name| checked.contains(&format!("{name}: OK"))), "{checked}");

        let lab = Lab::new();
        let host = lab.host("cp1", 1, &[Trait::ContainerdStopped]);
        host.install(&self.tarball, "/root/nodectl.tar.gz");
        host.sh("tar -C /opt --strip-components=1 -xf /root/nodectl.tar.gz");
        let versions = host.sh(r"readelf --version-info /opt/bin/nodectl | grep -oP 'GLIBC_2\.\K[0-9]+'");
        let newest = versions.lines().map(|minor| minor.parse::<u32>().expect("a number")).max();
        assert!(newest.is_some_and(|minor| minor <= 28), "it needs glibc 2.{newest:?}");
        let dynamic = host.sh("readelf --dynamic /opt/bin/nodectl");
        assert!(dynamic.contains("libc.so.6") && !dynamic.contains("PATH"), "{dynamic}");

        host.sh(&format!(
            "sysroot=$(echo {TOOLCHAINS}/{architecture}/*/sysroot) libgcc=$(echo {TOOLCHAINS}/{architecture}/lib/gcc/*/*)
             for phase in certs kubeconfig control-plane; do
               {runner} /opt/bin/nodectl init phase $phase all --config /root/cluster.yaml
             done
             cd /etc/kubernetes; openssl verify -CAfile pki/ca.crt pki/apiserver.crt; test -s manifests/kube-apiserver.yaml"
        ));
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn for_x86_64() {
    PACKAGES.assert_run_on_glibc_2_28("x86_64", "$sysroot/lib64/ld-2.28.so --library-path $sysroot/lib64:$libgcc");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn for_arm64_under_emulation() {
    let packages = Packages::make("aarch64");
    assert_eq!(sh(&format!("dpkg-deb --field {} Architecture", packages.deb)), "arm64");
    assert_eq!(sh(&format!("rpm -qp --queryformat '%{{ARCH}}' {}", packages.rpm)), "aarch64");
    packages.assert_run_on_glibc_2_28("aarch64", "qemu-aarch64 -L $sysroot -E LD_LIBRARY_PATH=$libgcc");
}
