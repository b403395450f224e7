//! What needs a kernel of its own. The machine is slow to start, so one test does it all.
//!
//! NUMA node 0 has the threads 0 and 1 of one core, and node 1 has the threads 2 and 3, and all huge pages.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};

use super::limits;
use super::peer::{Peer, pod_resources};
use crate::full::worker::Worker;
use crate::harness::{KUBECTL, Pod, eventually};
use crate::pressure::condition;
use crate::volumes::{claimed, local, provide, sub_path};

const WIDGET: &str = "example.test/widget";
const PLACE: &str = "echo $(grep -E \"(Cpus|Mems)_allowed_list\" /proc/self/status | cut -f2) $WIDGET";

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn managers_huge_pages_user_namespaces_swap_nfs_disks_and_shutdown_work() {
    let worker = Worker::on_numa_machine("numa");
    worker.host.sh("echo 8 >/sys/devices/system/node/node1/hugepages/hugepages-2048kB/nr_hugepages
                    fallocate -l 256M /swap; chmod 600 /swap; mkswap -q /swap; swapon /swap");
    let stage = |priority, seconds| json!({"priority": priority, "shutdownGracePeriodSeconds": seconds});
    worker.reconfigure(&json!({
        "cpuManagerPolicy": "static", "reservedSystemCPUs": "0", "cpuManagerPolicyOptions": {"full-pcpus-only": "true"},
        "memoryManagerPolicy": "Static", "reservedMemory": [{"numaNode": 0, "limits": {"memory": "100Mi"}}],
        "evictionHard": {"memory.available": "100Mi"}, "topologyManagerPolicy": "single-numa-node",
        "failSwapOn": false, "memorySwap": {"swapBehavior": "LimitedSwap"},
        "shutdownGracePeriodByPodPriority": [stage(0, 60), stage(1000, 60)],
    }));
    // One part's failure does not hide the others'.
    let parts = [alignment, user_namespaces_and_swap, figures, nfs, disks, shutdown];
    let failed = parts.into_iter().filter(|part| catch_unwind(AssertUnwindSafe(|| part(&worker))).is_err());
    assert_eq!(failed.count(), 0);
}

/// Those of cgroup v2 under systemd, which no other host has.
fn figures(worker: &Worker) {
    let script = "dd if=/dev/zero of=/tmp/file bs=1M count=2 conv=fsync; sleep 3600";
    worker.namespace.running(&worker.pod("measured", script).container(limits(json!({"cpu": "200m"}))));
    let fetch = |path| format!("{KUBECTL} get --raw /api/v1/nodes/numa/proxy/{path}");
    let series = [
        "cpu_cfs_periods_total",
        "memory_working_set_bytes",
        "fs_writes_bytes_total",
        "pressure_cpu_waiting_seconds_total",
    ];
    let has_some = series.map(|name| {
        format!(r#"grep -E '^container_{name}\{{container="main".*pod="measured".*\}} [0-9.]*[1-9]' /root/page"#)
    });
    worker.cluster.control.until(&format!("{} >/root/page; {}", fetch("metrics/cadvisor"), has_some.join("; ")));
    let stalled = r#"jq -e '.pods[] | select(.podRef.name == "measured") | .containers[0].cpu.psi.some.total > 0'"#;
    worker.cluster.control.until(&format!("{} | {stalled}", fetch("stats/summary")));
    worker.namespace.kubectl("delete pod measured");
}

fn alignment(worker: &Worker) {
    let plugin = Peer::install(&worker.host, "device-plugin", "widget", &format!("-resource {WIDGET}"));
    plugin.write("devices", "near Healthy 0\nfar Healthy 1\n");
    plugin.start();
    worker.await_resource(WIDGET, "2", "2");
    worker.await_resource("hugepages-2Mi", "16Mi", "16Mi");
    let asking = |name, amounts| worker.pod(name, "sleep 3600").container(limits(amounts));
    worker.assert_rejects(
        &asking("half-core", json!({"cpu": 1, "memory": "64Mi"})),
        "SMTAlignmentError",
        "not multiple",
    );
    let apart = asking("apart", json!({"cpu": 2, "memory": "64Mi", WIDGET: 2}));
    worker.assert_rejects(&apart, "TopologyAffinityError", "Topology locality");

    let aligned = asking("aligned", json!({"cpu": 2, "memory": "64Mi", "hugepages-2Mi": "4Mi", WIDGET: 1}));
    worker.namespace.running(&aligned.volume("pages", json!({"emptyDir": {"medium": "HugePages"}})));
    let pages = "echo $(grep /pages /proc/mounts | grep -o \"hugetlbfs\\|pagesize=2M\")";
    assert_eq!(worker.exec("aligned", &format!("{PLACE}; {pages}")), "2-3 1 far\nhugetlbfs pagesize=2M");
    let limit_of = |pods| worker.host.sh(&format!("cat /sys/fs/cgroup/kubepods.slice/{pods}-pod*/hugetlb.2MB.max"));
    assert_eq!(["kubepods", "*besteffort.slice/*"].map(limit_of), ["4194304", "0"]);
    let listed = pod_resources(&worker.host, "get numa aligned")["podResources"]["containers"][0].take();
    let on_node_1 = json!({"nodes": [{"ID": "1"}]});
    assert_eq!([&listed["devices"][0]["topology"], &listed["memory"][0]["topology"]], [&on_node_1; 2]);
    let beside = worker.pod("beside", PLACE).container(limits(json!({"cpu": "100m", "memory": "64Mi", WIDGET: 1})));
    assert_eq!(worker.namespace.output(&beside), "0-1 0 near");
    worker.namespace.kubectl("delete pod aligned");
    plugin.stop();
}

fn user_namespaces_and_swap(worker: &Worker) {
    let script = "echo $(cat /proc/self/uid_map); touch /v/own; stat -c %u /v/own /etc/hosts | uniq; grep -c /proc/keys /proc/mounts
                  cat /sys/fs/cgroup/memory.swap.max; sleep 3600";
    let mapped = |name, container| {
        let pod = worker.pod(name, script).volume("v", json!({"emptyDir": {}})).container(container);
        worker.namespace.running(&pod.spec(json!({"hostUsers": false})));
        let log = eventually(
            "it has spoken",
            || worker.namespace.kubectl(&format!("logs {name}")),
            |log| log.lines().count() == 4,
        );
        log.lines().map(String::from).collect::<Vec<_>>()
    };
    let masked = mapped("masked", json!({}));
    worker.while_agent_is_down(|| {});
    let unmasked = mapped(
        "unmasked",
        json!({"securityContext": {"procMount": "Unmasked"}, "resources": {"requests": {"memory": "512Mi"}}}),
    );
    for map in [&masked[0], &unmasked[0]] {
        assert!(map.starts_with("0 ") && !map.starts_with("0 0") && map.ends_with(" 65536"), "{map}");
    }
    assert_ne!(masked[0], unmasked[0]);
    assert_eq!(masked[1..], ["0", "1", "0"]);
    assert_eq!(unmasked[1..3], ["0", "0"]);

    let status = worker.status(Value::is_object);
    let kibibytes: u64 = worker.host.sh("awk '/MemTotal/ { print $2 }' /proc/meminfo").parse().expect("a number");
    let expected =
        status["nodeInfo"]["swap"]["capacity"].as_u64().expect("the Node shows its swap") * (512 << 10) / kibibytes;
    assert_eq!(unmasked[3], (expected / 4096 * 4096).to_string());
    worker.namespace.kubectl("delete pod masked unmasked");
}

fn nfs(worker: &Worker) {
    worker
        .host
        .sh("mkdir -p '/srv/an export'; echo '\"/srv/an export\" *(rw,no_root_squash,no_subtree_check)' >/etc/exports
                    systemctl start nfs-server");
    let source =
        |read_only| json!({"nfs": {"server": worker.host.address, "path": "/srv/an export", "readOnly": read_only}});
    let mut volume = source(false);
    volume["mountOptions"] = json!(["nfsvers=3", "nolock"]);
    provide(&worker.namespace, "exported", volume);
    let script = "echo kept >/part/file; cat /inline/part/file; touch /inline/x 2>/dev/null || echo read-only
                  grep ' /claimed ' /proc/mounts | grep -o ,vers=3";
    let pod = worker.pod("nfs", script).volume("inline", source(true)).volume("claimed", claimed("exported"));
    assert_eq!(worker.namespace.output(&pod.mount(sub_path("claimed", "part", "/part"))), "kept\nread-only\n,vers=3");
    worker.namespace.kubectl("delete pod nfs");
    worker.host.until("! grep 'kubelet.* nfs' /proc/mounts");
    assert_eq!(worker.host.sh("cat '/srv/an export/part/file'"), "kept");
}

fn disks(worker: &Worker) {
    let disk = |name| worker.host.sh(&format!("truncate -s 64M /{name}; losetup --find --show /{name}"));
    let (blank, raw, foreign) = (disk("blank"), disk("raw"), disk("foreign"));
    worker.host.sh(&format!("mkswap -q {foreign}"));
    let mut as_device = local(&raw, "numa");
    as_device["volumeMode"] = "Block".into();
    provide(&worker.namespace, "raw", as_device);
    provide(&worker.namespace, "blank", local(&blank, "numa"));
    provide(&worker.namespace, "foreign", local(&foreign, "numa"));
    worker.namespace.start(&worker.pod("foreign", "true").volume("v", claimed("foreign")));

    let user = |name, script| -> Pod {
        let mut both = [claimed("blank"), claimed("raw")];
        (both[0]["name"], both[1]["name"]) = ("v".into(), "raw".into());
        let pod = worker.pod(name, script).mount(json!({"name": "v", "mountPath": "/v"}));
        let pod = pod.container(json!({"volumeDevices": [{"name": "raw", "devicePath": "/dev/raw"}]}));
        pod.spec(json!({"volumes": both, "securityContext": {"fsGroup": 7}}))
    };
    assert_eq!(
        worker.namespace.output(&user("writer", "echo kept >/v/file; echo bytes >/dev/raw; sync; stat -c %g /v")),
        "7"
    );
    worker.namespace.kubectl("delete pod writer");
    assert_eq!(worker.namespace.output(&user("reader", "cat /v/file; head -1 /dev/raw")), "kept\nbytes");
    worker.namespace.events("foreign", &["FailedMount"]);
    assert_eq!(worker.host.sh(&format!("blkid -p -o value -s TYPE {blank} {foreign}")), "ext4\nswap");
    worker.namespace.kubectl("delete pod reader foreign");
}

fn shutdown(worker: &Worker) {
    worker.host.until("systemd-inhibit --list --mode delay | grep shutdown");
    let stopping = |name, seconds| {
        let script = format!(
            "trap 'echo {name} >>/v/order; sleep {seconds}; echo {name} >>/v/order; exit 1' TERM; echo started; sleep 3600 & wait"
        );
        let pod = worker
            .pod(name, &script)
            .volume("v", json!({"hostPath": {"path": "/var/lib/order", "type": "DirectoryOrCreate"}}));
        pod.spec(json!({"terminationGracePeriodSeconds": 100, "restartPolicy": "Always"}))
    };
    worker.namespace.running(&stopping("high", 1).spec(json!({"priorityClassName": "high"})));
    // Longer than logind waits by default.
    worker.namespace.running(&stopping("low", 8));
    worker.reboot();
    assert_eq!(worker.host.sh("cat /var/lib/order/order"), "low\nlow\nhigh\nhigh");
    let pod = worker.namespace.get("pod/low");
    assert_eq!([&pod["status"]["phase"], &pod["status"]["reason"]], ["Failed", "Terminated"]);
    assert_eq!(condition(&pod, "DisruptionTarget")["reason"], "TerminationByKubelet");
    worker.cluster.control.until(&format!("{KUBECTL} -n numa logs low | grep started"));
}
