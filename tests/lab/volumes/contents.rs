//! What the volumes that the node fills hold: updates, modes and sizes.

use serde_json::json;

use super::{await_event, await_log, host_path, mounts, pod, seed, sub_path};
use crate::harness::shared;

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_update_reaches_a_volume_at_once_and_a_sub_path_at_the_next_run() {
    let (namespace, node) = (shared().namespace("volume-updates"), &shared().near);
    namespace.kubectl("create configmap settings --from-literal=mode=one --from-literal=old=");
    namespace.kubectl("create secret generic login --from-literal=password=one");
    node.sh("mkdir /tmp/updates; echo inner > /tmp/updates/file");
    let label = json!([{ "path": "app", "fieldRef": { "fieldPath": "metadata.labels['app']" } }]);
    let late = json!({ "name": "late", "optional": true });
    let script = "until rm /settings/nested/stop 2>/dev/null; do
                    echo $(cat /key) $(cat /settings/mode) $(cat /login/password) $(cat /about/app) $(cat /late/*) \\
                         $(ls /settings) $(cat /settings/nested/file); sleep 0.2
                  done 2>/dev/null";
    let whole = |name| json!({ "name": name, "mountPath": format!("/{name}") });
    let watcher = pod("p", script)
        .spec(json!({ "restartPolicy": "Always" }))
        .volume("settings", json!({ "configMap": { "name": "settings" } }))
        .volume("login", json!({ "secret": { "secretName": "login" } }))
        .volume("about", json!({ "downwardAPI": { "items": label } }))
        .volume("late", json!({ "projected": { "sources": [{ "configMap": late }, { "secret": late }] } }))
        .volume("host", host_path("/tmp/updates"))
        .container(mounts(json!([
            whole("settings"), whole("login"), whole("about"), whole("late"),
            sub_path("settings", "mode", "/key"),
            { "name": "host", "mountPath": "/settings/nested" },
        ])));
    namespace.running(&watcher);
    await_log(&namespace, "p", "one one one p mode nested old inner");

    namespace.kubectl(r#"patch configmap settings -p '{"data": {"mode": "two", "old": null}}'"#);
    namespace.kubectl(r#"patch secret login -p '{"stringData": {"password": "two"}}'"#);
    namespace.kubectl("create configmap late --from-literal=key=arrived");
    namespace.kubectl("label pod/p app=q --overwrite");
    await_log(&namespace, "p", "one two two q arrived mode nested inner");
    node.sh("touch /tmp/updates/stop");
    await_log(&namespace, "p", "two two two q arrived mode nested inner");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn projected_files_have_their_modes_and_owners() {
    let namespace = shared().namespace("volume-modes");
    namespace.kubectl("create secret generic login --from-literal=a=1 --from-literal=b=2");
    let items = json!([{ "key": "a", "path": "a" }, { "key": "b", "path": "in/b", "mode": 0o500 }, { "key": "c", "path": "c" }]);
    let token = json!({ "serviceAccountToken": { "path": "token", "audience": "vault", "expirationSeconds": 600 } });
    let script = "echo $(stat -Lc %a:%u:%g /login /login/a /login/in /login/in/b /token/token /disk /memory) $(ls /login)
                  echo $(stat -fc %T /login /token) $(cut -d. -f2 /token/token | base64 -d 2>/dev/null | grep -o '\\[.vault.]')";
    let with = |name, context| {
        pod(name, script)
            .spec(json!({ "securityContext": context }))
            .volume(
                "login",
                json!({ "secret": { "secretName": "login", "items": items, "defaultMode": 0o400, "optional": true } }),
            )
            .volume("token", json!({ "projected": { "sources": [token] } }))
            .volume("disk", json!({ "emptyDir": {} }))
            .volume("memory", json!({ "emptyDir": { "medium": "Memory" } }))
    };
    let cases = [
        ("plain", json!({}), "1777:0:0 400:0:0 755:0:0 500:0:0 644:0:0 777:0:0 1777:0:0"),
        (
            "owned",
            json!({ "runAsUser": 5, "fsGroup": 7 }),
            "3777:0:7 440:0:7 2755:0:7 540:0:7 640:5:7 2777:0:7 3777:0:7",
        ),
    ];
    for (name, context, modes) in cases {
        assert_eq!(namespace.output(&with(name, context)), format!("{modes} a in\ntmpfs tmpfs [\"vault\"]"));
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_pod_waits_for_the_volumes_that_it_mounts_and_no_others() {
    let (namespace, node) = (shared().namespace("volume-waits"), &shared().near);
    let volumes = json!([
        { "name": "map", "configMap": { "name": "late", "items": [{ "key": "key", "path": "key" }] } },
        { "name": "file", "hostPath": { "path": "/tmp/waits/file", "type": "File" } },
        { "name": "made", "hostPath": { "path": "/tmp/waits/made", "type": "FileOrCreate" } },
        { "name": "device", "hostPath": { "path": "/dev/null", "type": "CharDevice" } },
        { "name": "unused", "secret": { "secretName": "absent" } },
    ]);
    let at = ["map", "file", "made", "device"].map(|name| json!({ "name": name, "mountPath": format!("/{name}") }));
    node.sh("mkdir -p /tmp/waits/file");
    let waiter = pod("p", "cat /file /map/key; stat -c ' %F' /made /device").spec(json!({ "volumes": volumes }));
    namespace.start(&waiter.container(mounts(json!(at))));
    await_event(&namespace, "p", "FailedMount", r#"SetUp failed for volume "map" : configmap "late" not found"#);
    await_event(&namespace, "p", "FailedMount", "hostPath type check failed: /tmp/waits/file is not a file");
    namespace.kubectl("create configmap late");
    await_event(&namespace, "p", "FailedMount", "configmap references non-existent config key: key");

    namespace.kubectl(r#"patch configmap late -p '{"data": {"key": "value"}}'"#);
    node.sh("rmdir /tmp/waits/file; echo text > /tmp/waits/file");
    await_log(&namespace, "p", "text\nvalue regular empty file\n character special file");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_empty_dir_in_memory_is_as_large_as_its_limits_allow() {
    let namespace = shared().namespace("empty-dir");
    let limit = |memory| json!({ "limits": { "memory": memory } });
    let mut first = seed("true");
    first["initContainers"][0]["resources"] = limit("48Mi");
    let script =
        "df -k /v /large | awk 'NR > 1 { print $2 }'; head -c 2000000 /dev/zero 2>/dev/null > /v/file || echo full";
    let sized = pod("p", script)
        .volume("v", json!({ "emptyDir": { "medium": "Memory", "sizeLimit": "1Mi" } }))
        .volume("large", json!({ "emptyDir": { "medium": "Memory", "sizeLimit": "1Gi" } }))
        .spec(first)
        .container(json!({ "resources": limit("32Mi") }));
    assert_eq!(namespace.output(&sized), "1024\n49152\nfull");
}
