//! Where there is no conda-forge, the lab downloads its programs. Here a server on loopback plays their projects.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Output};
use std::thread;

use crate::harness::script;

/// Lays out each project's release as the project publishes it. A program's content is its name.
const PUBLISH: &str = r#"
source "$1"
arch=$(architecture)
programs() { for name in "${@:2}"; do install -D <(echo "$name") "stage/$1/$name"; done; }
release() { # REPOSITORY VERSION ARCHIVE CHECKSUMS
  local directory=$1/releases/download/v$2
  mkdir -p "$directory"
  (cd stage && tar -cz -- *) >"$directory/$3"
  (cd "$directory" && { echo "0123  another.zip"; sha256sum "$3"; } >"$4")
  rm -r stage
}
programs . coredns
name=coredns_${coredns_version}_linux_$arch.tgz
release coredns/coredns "$coredns_version" "$name" "$name.sha256"
programs "etcd-v$etcd_version-linux-$arch" etcd etcdctl etcdutl README.md
release etcd-io/etcd "$etcd_version" "etcd-v$etcd_version-linux-$arch.tar.gz" SHA256SUMS
programs bin containerd ctr
name=containerd-$containerd_version-linux-$arch.tar.gz
release containerd/containerd "$containerd_version" "$name" "$name.sha256sum"
programs . bridge
name=cni-plugins-linux-$arch-v$cni_version.tgz
release containernetworking/plugins "$cni_version" "$name" "$name.sha256"
mkdir -p "v$kubernetes_version/bin/linux/$arch" && cd "$_"
for name in kubeadm kubectl kubelet kube-{apiserver,controller-manager,scheduler,proxy}; do
  echo "$name" >"$name"
  sha256sum "$name" | head -c 64 >"$name.sha256"
done
"#;

/// Publishes the releases, lets a script `spoil` them, and downloads them all. Returns the files that were kept.
fn download(spoil: &str) -> (Output, Vec<String>) {
    let (site, target) = (tempfile::tempdir().expect("a directory"), tempfile::tempdir().expect("a directory"));
    let mut publish = Command::new("bash");
    publish.args(["-ec", &format!("({PUBLISH}); {spoil}"), "publish"]).arg(script("settings.sh")).current_dir(&site);
    assert!(publish.status().expect("bash runs").success());

    let server = serve(site.path());
    let output = Command::new(script("download"))
        .arg(target.path())
        .args(["kubernetes", "coredns", "etcd", "containerd", "cni"])
        .envs([("LAB_KUBERNETES_RELEASES", server.as_str()), ("LAB_GITHUB", &server), ("no_proxy", "127.0.0.1")])
        .output()
        .expect("the script runs");
    let names = fs::read_dir(&target).expect("a listing").flatten().map(|entry| entry.file_name());
    let mut kept: Vec<String> = names.map(|name| name.to_string_lossy().into_owned()).collect();
    kept.sort();
    for name in &kept {
        assert_eq!(fs::read_to_string(target.path().join(name)).ok(), Some(format!("{name}\n")));
    }
    (output, kept)
}

fn serve(site: &Path) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
    let (url, site) = (format!("http://{}", listener.local_addr().expect("an address")), site.to_owned());
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0].split(' ').nth(1).unwrap_or_default().trim_start_matches('/');
            let (code, body) = fs::read(site.join(path)).map_or((404, Vec::new()), |body| (200, body));
            let head = format!("HTTP/1.0 {code} -\r\nContent-Length: {}\r\n\r\n", body.len());
            client.write_all(&[head.into_bytes(), body].concat()).ok();
        }
    });
    url
}

#[test]
fn sound_releases_are_installed() {
    let (output, kept) = download("true");
    assert!(output.status.success(), "{output:?}");
    let expected = "bridge containerd coredns ctr etcd etcdctl etcdutl \
                    kube-apiserver kube-controller-manager kube-proxy kube-scheduler kubeadm kubectl kubelet";
    assert_eq!(kept.join(" "), expected);
}

#[test]
fn nothing_is_kept_of_a_download_that_cannot_be_verified() {
    for (spoil, complaint) in [
        ("echo more >> $(find . -name kubelet)", "kubelet has the checksum"),
        ("echo more >> $(find . -name 'etcd-*.tar.gz')", "but SHA256SUMS gives"),
        ("sed -i /etcd/d $(find . -name SHA256SUMS)", "but SHA256SUMS gives none"),
        ("rm $(find . -name 'cni-*.sha256')", "404"),
    ] {
        let (output, kept) = download(spoil);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(complaint), "{spoil}: {stderr}");
        assert_eq!(kept, [""; 0], "{spoil}");
    }
}
