//! The fields and flags that say where things go and how the node behaves.

use serde_json::{Value, json};

use crate::full::worker::{Worker, has_stock_kubelet};
use crate::harness::{Host, KUBECTL, Pod, eventually, is_ready};

const HEADING: &str = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";

impl Worker {
    /// With these flags in `/etc/default/kubelet`, after `prepare` has run on the host.
    pub(super) fn with_flags(name: &str, flags: &str, prepare: impl FnOnce(&Host)) -> Self {
        let host = Self::boot(name, &[]);
        host.write("/etc/default/kubelet", &format!("KUBELET_EXTRA_ARGS='{flags}'\n"));
        prepare(&host);
        Self::join(host, "")
    }

    fn fetch(&self, path: &str) -> String {
        self.cluster.control.until(&format!("{KUBECTL} get --raw '/api/v1/nodes/{}/proxy{path}'", self.host.name))
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn flags_and_drop_ins_move_the_directories_and_win_over_the_file() {
    let flags = "--root-dir=/var/lib/data --cert-dir=/var/lib/certificates --config-dir=/etc/drop-ins --pods-per-core=3 \
                 --kube-reserved=memory=64Mi --read-only-port=10255 --healthz-port=10249";
    let worker = Worker::with_flags("flagged", flags, |host| {
        host.write(
            "/etc/drop-ins/10-a.conf",
            &format!("{HEADING}maxPods: 50\nclusterDomain: first.test\npodsPerCore: 9"),
        );
        host.write("/etc/drop-ins/20-b.conf", &format!("{HEADING}clusterDomain: second.test\nhealthzPort: 10247"));
        host.write("/etc/drop-ins/30-c.conf.bak", "nonsense");
        host.write("/var/lib/data/mine", "not the agent's");
    });
    let host = &worker.host;
    let cores: u32 = host.sh("getconf _NPROCESSORS_ONLN").parse().unwrap();
    worker.await_resource("pods", &(3 * cores).min(50).to_string(), &(3 * cores).min(50).to_string());
    worker.namespace.running(&worker.pod("p", "echo kept >/v/file; sleep 600").volume("v", json!({"emptyDir": {}})));
    assert!(worker.exec("p", "head -1 /etc/resolv.conf").contains("svc.second.test"));
    assert_eq!(host.until("cat /var/lib/data/pods/*/volumes/kubernetes.io~empty-dir/v/file"), "kept");
    host.sh("test ! -e /var/lib/kubelet/pods; test -S /var/lib/data/pod-resources/kubelet.sock
             test -S /var/lib/kubelet/device-plugins/kubelet.sock; test -f /var/lib/certificates/kubelet.crt
             tr '\\0' '\\n' </proc/$(pgrep -x kubelet)/cmdline | grep -x -- --root-dir=/var/lib/data");
    assert_eq!(
        host.sh("awk 1 /proc/sys/{vm/overcommit_memory,kernel/panic,kernel/keys/root_maxkeys}"),
        "1\n10\n1000000"
    );
    let status = |path| host.sh(&format!("curl -s -o /dev/null -w '%{{http_code}}' localhost:10255{path}"));
    assert_eq!(["/pods", "/metrics/cadvisor"].map(status), ["200"; 2]);
    assert_ne!(status("/containerLogs/flagged/p/main"), "200");

    host.sh("echo noted >/var/log/notes; ln -s /etc/passwd /var/log/way-out");
    assert!(worker.fetch("/logs/").contains("notes</a>") && worker.fetch("/logs/notes") == "noted");
    // The kubelet follows the link, and reads its drop-ins only when it starts.
    if !has_stock_kubelet() {
        worker
            .cluster
            .control
            .run(&format!("{KUBECTL} get --raw /api/v1/nodes/flagged/proxy/logs/way-out"))
            .refusal(&["NotFound"]);
        host.write("/etc/drop-ins/30-c.conf", &format!("{HEADING}maxPods: 2"));
        worker.await_resource("pods", "2", "2");
        host.sh("sed -i 's|/var/lib/data|/var/lib/other|' /etc/default/kubelet");
        host.until("journalctl -u kubelet | grep 'root-dir cannot change while /var/lib/data has pods'");
        host.sh("sed -i 's|/var/lib/other|/var/lib/data|' /etc/default/kubelet");
    }
    host.sh("nodectl reset --force; test -f /var/lib/data/mine; test ! -e /var/lib/certificates/kubelet.key");
    // As kubeadm does, it leaves a kubelet's directory alone.
    assert_eq!(host.has("/var/lib/data/pods"), has_stock_kubelet());
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn reservations_limit_their_cgroups_and_pods_go_below_the_root_that_is_named() {
    let worker = Worker::with_flags("grouped", "--cgroup-root=/node", |host| {
        host.sh("for it in $(findmnt -rno TARGET -t cgroup); do mkdir $it/{node,kube,system}; done
                 cd /sys/fs/cgroup/cpuset; for it in node kube system; do cp cpuset.{cpus,mems} $it; done; echo 900M >../memory/system/memory.limit_in_bytes");
    });
    worker.reconfigure(&json!({
        "enforceNodeAllocatable": ["pods", "kube-reserved", "system-reserved-compressible"], "kubeletCgroups": "/kube",
        "kubeReserved": {"cpu": "500m", "memory": "1Gi", "pid": "1000"}, "kubeReservedCgroup": "/kube",
        "systemReserved": {"cpu": "250m", "memory": "100Mi"}, "systemReservedCgroup": "/system",
    }));
    let limits = "cd /sys/fs/cgroup; echo $(cat cpu/{kube,system}/cpu.shares memory/{kube,system}/memory.limit_in_bytes pids/kube/pids.max)";
    eventually("the limits are set", || worker.host.sh(limits), |limits| limits == "512 256 1073741824 943718400 1000");
    worker.host.until("grep memory:/kube$ /proc/$(pgrep -x kubelet)/cgroup");
    assert!(
        worker
            .namespace
            .output(&worker.pod("p", "grep :memory: /proc/self/cgroup"))
            .contains("/node/kubepods/besteffort/pod")
    );
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_node_can_do_without_pod_cgroups_watches_and_storage_limits_and_take_pods_from_a_server() {
    let worker = Worker::new("frugal");
    let (host, namespace) = (&worker.host, &worker.namespace);
    let serve = |name: &str| {
        let mut pod: Value = serde_json::from_str(&Pod::new(name, "sleep 600").manifest()).unwrap();
        pod["metadata"]["namespace"] = "frugal".into();
        host.write("/srv/pods.json", &json!({"apiVersion": "v1", "kind": "PodList", "items": [pod]}).to_string());
    };
    serve("first");
    host.sh("systemd-run --quiet --unit pods busybox httpd -f -p 127.0.0.1:8080 -h /srv");
    worker.reconfigure(&json!({
        "cgroupsPerQOS": false, "enforceNodeAllocatable": ["none"], "localStorageCapacityIsolation": false,
        "configMapAndSecretChangeDetectionStrategy": "Get", "syncFrequency": "2s", "kubeAPIQPS": 20, "kubeAPIBurst": 5,
        "staticPodURL": "http://127.0.0.1:8080/pods.json", "httpCheckFrequency": "1s", "logging": {"format": "json"},
        "enableSystemLogQuery": true, "featureGates": {"NodeLogQuery": true},
        "imageServiceEndpoint": "unix:///var/run/containerd/containerd.sock",
    }));
    namespace.wait("pod/first-frugal", is_ready);
    serve("second");
    namespace.wait("pod/second-frugal", is_ready);
    namespace.wait("pod/first-frugal", Value::is_null);
    host.sh("systemctl stop pods");

    namespace.kubectl("create configmap words --from-literal word=old");
    namespace.running(&worker.pod("p", "sleep 600").volume("v", json!({"configMap": {"name": "words"}})));
    namespace.kubectl(r#"patch configmap words -p '{"data": {"word": "new"}}'"#);
    eventually("the volume follows", || worker.exec("p", "cat /v/word"), |word| word == "new");
    assert!(!worker.exec("p", "grep :memory: /proc/self/cgroup").contains("/pod"));
    assert!(is_ready(&namespace.get("pod/second-frugal")));
    let line: Value = serde_json::from_str(&host.sh("journalctl -u kubelet -o cat | grep '^{' | tail -1")).unwrap();
    assert!(line["msg"].is_string() && line["ts"].is_number(), "{line}");
    assert!(worker.fetch("/logs/?query=pods&tailLines=5").contains("Stopped"));
}
