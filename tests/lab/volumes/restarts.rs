//! Volumes when the agent restarts and the node is reset.

use serde_json::json;

use super::{await_event, await_log, claimed, directory, host_path, local, mounts, provide, sub_path};
use crate::harness::{Cluster, Lab, Pod, Trait, is_ready};

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn volumes_outlast_the_agent_and_persistent_data_outlasts_the_node() {
    let lab = Lab::new();
    let node = lab.host("cp1", 1, &[Trait::Systemd]);
    node.configure("cgroupDriver: cgroupfs", "cgroupDriver: cgroupfs\nvolumeStatsAggPeriod: 1s");
    let namespace = Cluster::init(&node).namespace("lasting");
    namespace.kubectl("create configmap settings --from-literal=mode=one");
    node.sh("mkdir -p /var/lib/disk /var/lib/plain");
    provide(&namespace, "disk", local("/var/lib/disk", "cp1"));
    provide(&namespace, "plain", host_path("/var/lib/plain"));
    let script = "echo $(cat /key) >> /part/runs; echo kept > /plain/data; echo $(cat /part/runs)
                  until rm /part/stop 2>/dev/null; do sleep 0.2; done";
    let lasting = Pod::new("p", script)
        .spec(json!({ "restartPolicy": "Always" }))
        .volume("disk", claimed("disk"))
        .volume("plain", claimed("plain"))
        .volume("settings", json!({ "configMap": { "name": "settings" } }))
        .container(mounts(json!([
            sub_path("disk", "part", "/part"),
            sub_path("plain", "part", "/plain"),
            sub_path("settings", "mode", "/key"),
        ])));
    namespace.running(&lasting);
    await_log(&namespace, "p", "one");

    let greedy = Pod::new("greedy", "head -c 2000000 /dev/zero > /v/file; sleep 600");
    let status = namespace.ended(&greedy.volume("v", json!({ "emptyDir": { "sizeLimit": "1Mi" } })));
    let message = r#"Usage of EmptyDir volume "v" exceeds the limit "1Mi". "#;
    assert_eq!(json!([status["reason"], status["message"]]), json!(["Evicted", message]));

    let restart_agent = |propagation: &str| {
        let wrapper = format!("unshare --mount --propagation {propagation} /usr/local/bin/nodectl agent");
        let drop_in = format!("[Service]\nExecStart=\nExecStart={wrapper}\n");
        node.write("/etc/systemd/system/nodectl-agent.service.d/namespace.conf", &drop_in);
        node.sh("systemctl daemon-reload; systemctl restart nodectl-agent");
    };
    let directory = directory(&namespace, "p");
    namespace.kubectl("delete pvc/disk --wait=false");
    // The runtime would get the bare mount point from an agent whose mounts stay in its own namespace.
    restart_agent("slave");
    let hidden = Pod::new("hidden", "echo seen; sleep 600").volume("v", json!({ "emptyDir": {} }));
    namespace.start(
        &hidden
            .container(mounts(json!([sub_path("v", "part", "/part")])))
            .spec(json!({ "automountServiceAccountToken": false })),
    );
    await_event(&namespace, "hidden", "Failed", "the container runtime does not see the mount");

    restart_agent("unchanged");
    await_log(&namespace, "hidden", "seen");
    namespace.kubectl(r#"patch configmap settings -p '{"data": {"mode": "two"}}'"#);
    node.until(&format!("grep two {directory}/volumes/kubernetes.io~configmap/settings/mode"));
    let adopted = namespace.wait("pod/p", is_ready);
    assert_eq!(adopted["status"]["containerStatuses"][0]["restartCount"], 0);
    node.sh("touch /var/lib/disk/part/stop");
    await_log(&namespace, "p", "one two");
    assert_eq!(node.sh(&format!("grep -c {directory}/volume-subpaths /proc/mounts")), "3");

    node.sh("cd /var/lib/disk/part; mkdir inner; mount -t tmpfs tmpfs inner; echo inner > inner/data");
    node.sh("nodectl reset --force");
    assert_eq!(node.sh("grep /var/lib/kubelet /proc/mounts || ls -A /var/lib/kubelet"), "");
    assert_eq!(
        node.sh("cd /var/lib; echo $(cat disk/part/runs disk/part/inner/data plain/part/data)"),
        "one two inner kept"
    );
}
