//! The sandbox image of containerd 2, and registries that fail now and then.

use super::PREFLIGHT;
use crate::harness::{Host, Lab, Trait};
use crate::images::{ON_LOOPBACK, start_registry};

const LIST: &str = "nodectl config images list --config /root/cluster.yaml";

/// Answers one request: with 503 while `/root/busy` counts down, and then by pointing to the real registry.
const FRONT: &str = r#"
read -rn1 first
[[ $first == [A-Z] ]] || { printf 'HTTP/1.1 400 Bad Request\r\n\r\n'; exit; }
read -r _ path _
while read -r line && [[ $line != $'\r' ]]; do :; done
echo "$path" >> /root/requests
busy=$(</root/busy)
echo $((busy - 1)) > /root/busy
if ((busy > 0)); then status='503 Service Unavailable'; else status='307 Temporary Redirect'; fi
printf 'HTTP/1.1 %s\r\nLocation: http://localhost:5000%s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n' "$status" "$path"
"#;

fn start_registry_with(host: &Host, images: &str) {
    start_registry(host, ON_LOOPBACK);
    host.until(&format!(
        "for image in {images}; do ctr -n k8s.io images push --plain-http $image docker.io/library/busybox:lab; done"
    ));
}

fn restart_containerd(host: &Host, file: &str, configuration: &str) {
    host.write(file, configuration);
    host.sh(&format!(
        "kill $(pidof containerd); while pidof containerd; do sleep 0.1; done
         setsid containerd --config {file} >/var/log/containerd.log 2>&1 </dev/null &"
    ));
    host.until("ctr version");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_pull_is_tried_again_unless_it_is_hopeless() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    start_registry_with(&host, "localhost:5000/coredns:v1.8.4");
    host.write("/root/front", FRONT);
    host.sh("setsid busybox nc -ll -p 5001 -e bash /root/front >/dev/null 2>&1 </dev/null &");
    host.configure("dns:", "dns:\n  imageRepository: localhost:5001");
    let pull = |busy: u32| host.run(&format!("echo {busy} > /root/busy; : > /root/requests; {PREFLIGHT}"));
    let requests = || host.sh("wc -l < /root/requests").parse::<u32>().expect("a count");

    pull(1000).refusal(&["cannot pull localhost:5001/coredns", "503"]);
    let of_five_tries = requests();
    assert!(of_five_tries >= 5 && of_five_tries % 5 == 0, "{of_five_tries}");
    assert!(pull(of_five_tries / 5 * 3).success().contains("pulled localhost:5001/coredns"));

    host.configure("v1.8.4", "v1.8.5");
    pull(0).refusal(&["not found"]);
    assert_eq!(requests(), 1);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_sandbox_image_of_containerd_2_is_named_and_pulled() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Containerd2]);
    start_registry_with(&host, "localhost:5000/pause:{old,new,imported,elsewhere}");
    let old = |tag| format!("[plugins.'io.containerd.grpc.v1.cri']\nsandbox_image = 'localhost:5000/pause:{tag}'\n");
    let new = |tag| {
        format!("[plugins.'io.containerd.cri.v1.images'.pinned_images]\nsandbox = 'localhost:5000/pause:{tag}'\n")
    };
    host.write("/etc/containerd/more/pause.toml", &format!("version = 3\n{}", new("imported")));
    for (tag, file, content) in [
        ("old", "/etc/containerd/config.toml", format!("version = 2\n{}", old("old"))),
        ("new", "/etc/containerd/config.toml", format!("version = 3\n{}{}", old("ignored"), new("new"))),
        ("imported", "/etc/containerd/config.toml", "version = 3\nimports = ['/etc/containerd/more/*.toml']".into()),
        ("elsewhere", "/root/containerd.toml", format!("version = 3\n{}", new("elsewhere"))),
    ] {
        restart_containerd(&host, file, &content);
        let image = format!("localhost:5000/pause:{tag}");
        let listed = host.run(LIST);
        assert!(listed.succeeded() && listed.stderr.contains(&image) && !listed.stdout.contains(&image), "{listed:?}");
        assert!(host.sh(PREFLIGHT).contains(&format!("pulled {image}")), "{tag}");
    }

    let plugins = "version = 3\n[plugins.'io.containerd.cri.v1.runtime'.cni]\nbin_dirs = ['/a', '/b']";
    restart_containerd(&host, "/etc/containerd/config.toml", plugins);
    host.sh("touch /a /b");
    host.run(PREFLIGHT).refusal(&["cannot be written to /a, /b"]);
}
