//! The files that a node makes for a pod, from each kind of source.

use serde_json::{Value, json};

use super::{await_phase, container, mounting, pod};
use crate::harness::{eventually, shared};
use crate::volumes::{directory, sub_path};

/// A volume with this source, either as such or as the one source of a projection.
fn volume(kind: &str, mut source: Value, is_projected: bool, default_mode: Option<u32>) -> Value {
    if is_projected {
        return json!({ "projected": { "sources": [{ kind: source }], "defaultMode": default_mode } });
    }
    if kind == "secret" {
        source["secretName"] = source.as_object_mut().and_then(|fields| fields.remove("name")).into();
    }
    source["defaultMode"] = default_mode.into();
    json!({ kind: source })
}

/// A name for each form of each kind of volume.
fn forms(kind: &str) -> [(String, bool); 2] {
    [(kind.to_lowercase(), false), (format!("projected-{}", kind.to_lowercase()), true)]
}

fn own_field(path: &str, field: &str) -> Value {
    json!({ "path": path, "fieldRef": { "fieldPath": field } })
}

/// A source that has the object's `key`, or else the pod's name, at this path. With no path, it lists no items.
fn source(kind: &str, path: Option<&str>, mode: Option<u32>) -> Value {
    if kind == "downwardAPI" {
        let mut item = own_field(path.unwrap_or("key"), "metadata.name");
        item["mode"] = mode.into();
        return json!({ "items": [item] });
    }
    json!({ "name": "data", "items": path.map(|path| json!([{ "key": "key", "path": path, "mode": mode }])) })
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn each_source_gives_its_contents_with_the_modes_asked_for() {
    let (namespace, other) = (shared().namespace("file-sources"), shared().namespace("file-sources-twin"));
    other.kubectl("create secret generic data --from-literal=key=foreign");
    namespace.kubectl("create secret generic data --from-literal=key=hidden");
    namespace.apply(&json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "data" },
        "data": { "key": "plain" }, "binaryData": { "raw": "AP/+gAo=" },
    }));
    let variants = [
        ("whole", None, None, None),
        ("default", None, None, Some(0o400)),
        ("mapped", Some("in/file"), None, None),
        ("item", Some("in/file"), Some(0o400), None),
    ];
    let readers = [
        ("root", json!({}), "644:0", "400:0", true),
        ("user", json!({ "runAsUser": 1000 }), "644:0", "400:0", false),
        ("member", json!({ "runAsUser": 1000, "fsGroup": 1001 }), "644:1001", "440:1001", true),
    ];
    let logs = readers.map(|(reader, context, open, closed, may_read_all)| {
        let (mut built, mut script, mut lines) = (pod(reader, ""), String::new(), Vec::new());
        for (kind, content) in [("configMap", "plain"), ("secret", "hidden"), ("downwardAPI", reader)] {
            for (form, is_projected) in forms(kind) {
                for (variant, path, mode, default_mode) in variants {
                    let name = format!("{form}-{variant}");
                    let file = format!("/{name}/{}", path.unwrap_or("key"));
                    built = built.volume(&name, volume(kind, source(kind, path, mode), is_projected, default_mode));
                    script += &format!("echo $(stat -Lc '%n %a:%g' {file}) $(cat {file} 2>/dev/null || echo denied)\n");
                    let is_open = mode.or(default_mode).is_none();
                    let seen = if is_open || may_read_all { content } else { "denied" };
                    lines.push(format!("{file} {} {seen}", if is_open { open } else { closed }));
                }
                built = built.mount(sub_path(&format!("{form}-whole"), "key", &format!("/parts/{form}")));
                script += &format!("echo $(cat /parts/{form})\n");
                lines.push(content.into());
            }
        }
        let all = ["configMap", "secret", "downwardAPI"].map(|kind| json!({ kind: source(kind, Some(kind), None) }));
        built = built.volume("all", json!({ "projected": { "sources": all } }));
        built = built.mount(sub_path("configmap-whole", "key", "/etc/resolv.conf"));
        for number in 0..50 {
            built = built.volume(&format!("many-{number}"), json!({ "configMap": { "name": "data" } }));
        }
        script += "echo $(awk 1 /all/configMap /all/secret /all/downwardAPI /etc/resolv.conf)
                   base64 /configmap-whole/raw; grep -lx plain /many-*/key | wc -l";
        lines.push(format!("plain hidden {reader} plain\nAP/+gAo=\n50"));
        let built = built.container(json!({ "command": ["sh", "-c", script] }));
        namespace.start(&built.spec(json!({ "securityContext": context })));
        (reader, lines.join("\n"))
    });
    for (reader, log) in logs {
        await_phase(&namespace, reader, "Succeeded");
        assert_eq!(namespace.kubectl(&format!("logs {reader}")), log);
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn each_source_follows_objects_that_come_change_and_go() {
    let namespace = shared().namespace("file-changes");
    let create = |name: &str, value: &str| {
        for kind in ["configmap", "secret generic"] {
            namespace.kubectl(&format!("create {kind} {name} --from-literal=key={value}"));
        }
    };
    create("changes", "before");
    create("goes", "before");
    let (mut watcher, mut before, mut after) = (pod("p", "sleep 600"), Vec::new(), Vec::new());
    for kind in ["configMap", "secret"] {
        for (form, is_projected) in forms(kind) {
            for (object, at_first, at_last) in [("comes", false, true), ("changes", true, true), ("goes", true, false)]
            {
                let (name, source) = (format!("{form}-{object}"), json!({ "name": object, "optional": true }));
                watcher = watcher.volume(&name, volume(kind, source, is_projected, None));
                before.extend(at_first.then(|| format!("/{name}/key:before")));
                after.extend(at_last.then(|| format!("/{name}/key:after")));
            }
        }
    }
    for (form, is_projected) in forms("downwardAPI") {
        for field in ["labels", "annotations"] {
            let (name, items) = (format!("{form}-{field}"), [own_field("key", &format!("metadata.{field}"))]);
            watcher = watcher.volume(&name, volume("downwardAPI", json!({ "items": items }), is_projected, None));
            after.push(format!("/{name}/key:stage=\"after\""));
        }
    }
    let await_lines = |mut wanted: Vec<String>| {
        wanted.sort();
        let found = || namespace.kubectl("exec p -- sh -c 'grep -s -e before -e after /*/key | sort'");
        eventually("the files have their contents", found, |found| *found == wanted.join("\n"));
    };
    namespace.running(&watcher);
    await_lines(before);

    create("comes", "after");
    namespace.kubectl(r#"patch configmap changes -p '{"data": {"key": "after"}}'"#);
    namespace.kubectl(r#"patch secret changes -p '{"stringData": {"key": "after"}}'"#);
    namespace.kubectl("delete configmap/goes secret/goes");
    // These come last, since a change to the pod makes the kubelet look at its volumes before its next round.
    namespace.kubectl("label pod/p stage=after");
    namespace.kubectl("annotate pod/p stage=after");
    await_lines(after);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn scratch_directories_are_shared_by_all_users_and_end_with_the_pod() {
    let (namespace, node) = (shared().namespace("scratch"), &shared().near);
    node.sh("install -d -m 1777 /var/lib/scratch");
    let write = "for file in 644 666 777; do for volume in disk memory host; do
                   echo $(id -u) > /$volume/$(id -u)-$file; chmod $file /$volume/$(id -u)-$file
                 done; done";
    let read = "for volume in disk memory host; do echo $(stat -c %a /$volume /$volume/*) $(cat /$volume/*); done
                stat -fc %T /memory";
    let writer = pod("p", &format!("{write}\n{read}"))
        .volume("disk", json!({ "emptyDir": {} }))
        .volume("memory", json!({ "emptyDir": { "medium": "Memory" } }))
        .volume("host", json!({ "hostPath": { "path": "/var/lib/scratch" } }))
        .container(json!({ "securityContext": { "runAsUser": 1001 } }))
        .spec(json!({ "initContainers": [container("root", write, mounting(&["disk", "memory", "host"]))] }));
    let files = "644 666 777 644 666 777 0 0 0 1001 1001 1001";
    assert_eq!(namespace.output(&writer), format!("777 {files}\n1777 {files}\n1777 {files}\ntmpfs"));
    assert_eq!(node.sh("cat /var/lib/scratch/1001-644"), "1001");
    node.until(&format!("test ! -e {}/volumes/kubernetes.io~empty-dir/memory", directory(&namespace, "p")));
}
