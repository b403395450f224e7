//! Volumes, subPaths and PersistentVolumes.

use serde_json::{Value, json};

use crate::harness::{Cluster, Lab, Namespace, Pod, Trait, eventually, is_ready, shared};

const CAN_WRITE: &str = "can_write() { touch $1/probe 2>/dev/null && echo writable || echo read-only; }";

fn pod(name: &str, script: &str) -> Pod {
    Pod::new(name, &format!("{CAN_WRITE}\n{script}")).on("w1")
}

pub fn mounts(mounts: Value) -> Value {
    json!({ "volumeMounts": mounts })
}

pub fn sub_path(volume: &str, path: &str, at: &str) -> Value {
    json!({ "name": volume, "subPath": path, "mountPath": at })
}

/// An init container that has the volume `v` at `/v`.
fn seed(script: &str) -> Value {
    let (image, mounts) = ("docker.io/library/busybox:lab", json!([{ "name": "v", "mountPath": "/v" }]));
    json!({ "initContainers": [{ "name": "seed", "image": image, "command": ["sh", "-ec", script], "volumeMounts": mounts }] })
}

fn host_path(path: &str) -> Value {
    json!({ "hostPath": { "path": path } })
}

fn local(path: &str, node: &str) -> Value {
    let on_node = json!({ "key": "kubernetes.io/hostname", "operator": "In", "values": [node] });
    let affinity = json!({ "required": { "nodeSelectorTerms": [{ "matchExpressions": [on_node] }] } });
    json!({ "local": { "path": path }, "nodeAffinity": affinity })
}

pub fn claimed(name: &str) -> Value {
    json!({ "persistentVolumeClaim": { "claimName": name } })
}

pub fn claim_spec(volume: &str) -> Value {
    json!({ "volumeName": volume, "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } })
}

fn make_claim(namespace: &Namespace, name: &str, spec: Value) {
    namespace.apply(
        &json!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": { "name": name }, "spec": spec }),
    );
}

pub fn make_volume(namespace: &Namespace, name: &str, mut spec: Value) {
    spec["capacity"] = json!({ "storage": "1Gi" });
    if spec["accessModes"].is_null() {
        spec["accessModes"] = json!(["ReadWriteOnce"]);
    }
    namespace
        .apply(&json!({ "apiVersion": "v1", "kind": "PersistentVolume", "metadata": { "name": name }, "spec": spec }));
}

/// A PersistentVolume, and a claim on it with the same name.
pub fn provide(namespace: &Namespace, name: &str, spec: Value) {
    let mut claim = claim_spec(name);
    for field in ["accessModes", "storageClassName", "volumeMode"].into_iter().filter(|field| !spec[field].is_null()) {
        claim[field] = spec[field].clone();
    }
    make_volume(namespace, name, spec);
    make_claim(namespace, name, claim);
}

pub fn directory(namespace: &Namespace, pod: &str) -> String {
    format!("/var/lib/kubelet/pods/{}", namespace.kubectl(&format!("get pod/{pod} -o jsonpath={{.metadata.uid}}")))
}

#[track_caller]
pub fn await_event(namespace: &Namespace, pod: &str, reason: &str, words: &str) {
    let messages =
        format!("get events --field-selector involvedObject.name={pod},reason={reason} -o jsonpath={{..message}}");
    eventually(
        &format!("{pod} has an event with {words:?}"),
        || namespace.kubectl(&messages),
        |all| all.contains(words),
    );
}

/// Waits until the log of the pod's current run ends with this.
#[track_caller]
pub fn await_log(namespace: &Namespace, pod: &str, end: &str) {
    let log = || namespace.kubectl(&format!("logs {pod} 2>&1 || true"));
    eventually(&format!("{pod} has printed {end:?}"), log, |log| log.ends_with(end));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_sub_path_is_a_part_of_any_volume() {
    let (namespace, node) = (shared().namespace("sub-path"), &shared().near);
    namespace.kubectl("create configmap settings --from-literal=mode=fast");
    namespace.kubectl("create secret generic login --from-literal=password=sesame");
    node.sh("mkdir -p /var/lib/parts/real; cd /var/lib/parts; echo host > real/file; ln -s $PWD/real absolute");
    let name = json!([{ "path": "about/name", "fieldRef": { "fieldPath": "metadata.name" } }]);
    let script = "echo $(awk 1 /etc/mode /password /about/name /linked/file /file /host/file) $(stat -c %a /new /absent)
                  echo $(can_write /linked; can_write /new; can_write /about; can_write /host) $(ls /v/logs/p); sleep 600";
    let parts = pod("p", script)
        .volume("v", json!({ "emptyDir": {} }))
        .volume("settings", json!({ "configMap": { "name": "settings" } }))
        .volume("login", json!({ "secret": { "secretName": "login" } }))
        .volume("about", json!({ "projected": { "sources": [{ "downwardAPI": { "items": name } }] } }))
        .volume("host", host_path("/var/lib/parts"))
        .spec(seed("mkdir /v/real; echo scratch > /v/real/file; ln -s real /v/link"))
        .container(json!({ "env": [{ "name": "POD", "valueFrom": { "fieldRef": { "fieldPath": "metadata.name" } } }] }))
        .container(mounts(json!([
            sub_path("settings", "mode", "/etc/mode"),
            sub_path("settings", "absent", "/absent"),
            sub_path("login", "password", "/password"),
            sub_path("about", "about", "/about"),
            sub_path("v", "link/file", "/file"),
            sub_path("host", "absolute", "/host"),
            { "name": "v", "subPath": "link", "mountPath": "/linked", "readOnly": true },
            { "name": "v", "subPathExpr": "logs/$(POD)", "mountPath": "/new" },
            { "name": "v", "mountPath": "/v" },
        ])));
    namespace.running(&parts);
    await_log(
        &namespace,
        "p",
        "fast sesame p scratch scratch host 777 777\nread-only writable read-only writable probe",
    );

    let directory = directory(&namespace, "p");
    assert_eq!(node.sh(&format!("cat {directory}/volume-subpaths/host/main/5/file")), "host");
    namespace.kubectl("delete pod/p");
    node.until(&format!("test ! -e {directory}"));
    assert_eq!(node.sh("ls /var/lib/parts/real"), "file\nprobe");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_sub_path_stays_inside_and_inherits_read_only() {
    let (namespace, node) = (shared().namespace("sub-path-limits"), &shared().near);
    node.sh("mkdir -p /var/lib/fenced/{volume,outside,frozen/there}; cd /var/lib/fenced
             ln -s $PWD/outside volume/absolute; ln -s ../outside volume/relative; mount --bind -o ro frozen frozen");
    let with = |name, volume, expression| {
        pod(name, "can_write /v")
            .volume("v", host_path(&format!("/var/lib/fenced/{volume}")))
            .container(json!({ "env": [{ "name": "EMPTY", "value": "" }, { "name": "UP", "value": ".." }] }))
            .container(mounts(json!([{ "name": "v", "mountPath": "/v", "subPathExpr": expression }])))
    };
    let refused = [
        ("absolute", "volume", "absolute", "subPath"),
        ("relative", "volume", "relative/new", "subPath"),
        ("up", "volume", "$(UP)/outside", "must not contain '..'"),
        ("unset", "volume", "a$(UNSET)$(EMPTY)", "missing value for EMPTY, UNSET"),
        ("frozen", "frozen", "new", "subPath"),
    ];
    refused.iter().for_each(|&(name, volume, expression, _)| namespace.start(&with(name, volume, expression)));
    assert_eq!(namespace.output(&with("there", "frozen", "there")), "read-only");
    for (name, _, _, words) in refused {
        let waiting = |pod: &Value| pod["status"]["containerStatuses"][0]["state"]["waiting"].clone();
        let pod = namespace.wait(&format!("pod/{name}"), |pod| waiting(pod)["reason"] == "CreateContainerConfigError");
        assert!(waiting(&pod)["message"].as_str().unwrap().contains(words), "{}", waiting(&pod));
    }
    assert_eq!(node.sh("cd /var/lib/fenced; find outside frozen"), "outside\nfrozen\nfrozen/there");
}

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

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn mounts_propagate_as_asked_and_the_hosts_outlive_the_pod() {
    let (namespace, node) = (shared().namespace("propagation"), &shared().near);
    node.sh("mkdir -p /var/lib/flow/part/{hosts,pods}");
    let script = "mount -t tmpfs tmpfs /both/part/pods; mkdir /scratch/own; mount -t tmpfs tmpfs /scratch/own; echo mounted
                  until test -e /follows/hosts/file; do sleep 0.2; done; echo $(ls /private/part/hosts) followed; sleep 600";
    let mounter = pod("p", script)
        .volume("v", host_path("/var/lib/flow"))
        .volume("scratch", json!({ "emptyDir": {} }))
        .container(json!({ "securityContext": { "privileged": true } }))
        .container(mounts(json!([
            { "name": "v", "mountPath": "/private" },
            { "name": "v", "mountPath": "/follows", "subPath": "part", "mountPropagation": "HostToContainer" },
            { "name": "v", "mountPath": "/both", "mountPropagation": "Bidirectional" },
            { "name": "scratch", "mountPath": "/scratch", "mountPropagation": "Bidirectional" },
        ])));
    namespace.running(&mounter);
    await_log(&namespace, "p", "mounted");
    let directory = directory(&namespace, "p");
    node.sh(&format!(
        "mountpoint /var/lib/flow/part/pods; mountpoint {directory}/volumes/kubernetes.io~empty-dir/scratch/own"
    ));
    node.sh("cd /var/lib/flow/part; mount -t tmpfs tmpfs hosts; echo kept > hosts/file");
    await_log(&namespace, "p", "mounted\nfollowed");

    namespace.kubectl("delete pod/p");
    node.until(&format!("test ! -e {directory}"));
    assert_eq!(node.sh("cat /var/lib/flow/part/hosts/file"), "kept");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_local_volume_keeps_its_data_and_goes_to_the_fs_group() {
    let (namespace, node) = (shared().namespace("local-volume"), &shared().near);
    node.sh("mkdir -p /var/lib/local/disk/{old,mounted}; cd /var/lib/local; touch outside disk/old/file; ln -s ../outside disk/link
             mount -t tmpfs -o mode=755 tmpfs disk/mounted");
    let mut spec = local("/var/lib/local/disk", "w1");
    spec["mountOptions"] = json!(["noexec"]);
    provide(&namespace, "local", spec);
    namespace.kubectl("annotate pv/local pv.beta.kubernetes.io/gid=9");
    let with = |name, script, context| {
        pod(name, script).volume("v", claimed("local")).spec(json!({ "securityContext": context }))
    };
    let owners =
        || node.sh("cd /var/lib/local; echo $(stat -c %a:%g disk disk/old disk/old/file disk/mounted outside)");

    let script = "echo kept > /part/data; cp /bin/true /v/; /v/true 2>/dev/null || echo noexec; id -G; sleep 600";
    let at = json!([{ "name": "v", "mountPath": "/v" }, sub_path("v", "part", "/part")]);
    namespace.running(
        &with("writer", script, json!({ "runAsUser": 5, "runAsGroup": 6, "fsGroup": 7 })).container(mounts(at)),
    );
    await_log(&namespace, "writer", "noexec\n6 7 9");
    assert_eq!(owners(), "2775:7 2775:7 664:7 755:0 644:0");
    let directory = directory(&namespace, "writer");
    let data = format!(
        "cd {directory}; cat volumes/kubernetes.io~local-volume/local/part/data volume-subpaths/local/main/1/data"
    );
    assert_eq!(node.sh(&data), "kept\nkept");

    // While a pod has it, another does not take it over.
    namespace.ended(&with("rival", "true", json!({ "fsGroup": 8 })));
    await_event(
        &namespace,
        "rival",
        "AlreadyMountedVolume",
        "The requested fsGroup is 8, but the volume local has GID 7.",
    );
    namespace.kubectl("delete pod/writer pod/rival");
    node.until(&format!("test ! -e {directory}"));

    node.sh("chgrp 0 /var/lib/local/disk/old/file");
    let read_only = json!({ "persistentVolumeClaim": { "claimName": "local", "readOnly": true } });
    let reader = pod("reader", "cat /v/part/data; can_write /v").volume("v", read_only);
    assert_eq!(namespace.output(&reader.spec(json!({ "securityContext": { "fsGroup": 8 } }))), "kept\nread-only");
    for (name, policy, group) in [("lazy", "OnRootMismatch", 0), ("thorough", "Always", 7)] {
        node.until("! grep local-volume/local' ' /proc/mounts");
        namespace.ended(&with(name, "true", json!({ "fsGroup": 7, "fsGroupChangePolicy": policy })));
        assert_eq!(owners(), format!("2775:7 2775:7 664:{group} 755:0 644:0"), "{policy}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_pod_waits_until_its_claim_is_bound_to_a_volume_of_its_node() {
    let (namespace, node) = (shared().namespace("claims"), &shared().near);
    provide(&namespace, "elsewhere", local("/tmp", "w2"));
    provide(&namespace, "pathless", local("/var/lib/pathless", "w1"));
    provide(&namespace, "optioned", json!({ "hostPath": { "path": "/tmp" }, "mountOptions": ["noexec"] }));
    provide(&namespace, "foreign-v", host_path("/tmp"));
    let ephemeral = |volume| json!({ "ephemeral": { "volumeClaimTemplate": { "spec": claim_spec(volume) } } });
    let cases = [
        ("elsewhere", claimed("elsewhere"), r#"NodeAffinity check failed for volume "elsewhere" : no matching"#),
        ("pathless", claimed("pathless"), r#"volume "pathless" : path "/var/lib/pathless" does not exist"#),
        ("optioned", claimed("optioned"), "options are not supported for this volume type"),
        ("foreign", ephemeral("none"), "was not created for pod claims/foreign (pod is not owner)"),
        ("early", ephemeral("late"), "error processing PVC claims/early-v: PVC is not bound"),
    ];
    for (name, source, _) in &cases {
        let writer = pod(name, "echo kept > /v/data; stat -c %g /v").volume("v", source.clone());
        namespace.start(&writer.spec(json!({ "securityContext": { "fsGroup": 7 } })));
    }
    cases.iter().for_each(|(name, _, words)| await_event(&namespace, name, "FailedMount", words));

    make_volume(&namespace, "late", json!({ "hostPath": { "path": "/var/lib/late", "type": "DirectoryOrCreate" } }));
    // Any change has the controller look at the claim again before its next round.
    namespace.kubectl("annotate pvc/early-v volume=made");
    await_log(&namespace, "early", "0");
    namespace.kubectl("delete pod/early");
    assert_eq!(node.sh("cat /var/lib/late/data"), "kept");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn other_persistent_volumes_are_refused_by_name() {
    let (namespace, node) = (shared().namespace("claim-refusals"), &shared().near);
    node.sh("mknod /dev/nothing b 0 0");
    let local_with = |field, value| {
        let mut spec = local("/tmp", "w1");
        spec[field] = value;
        spec
    };
    let cases = [
        ("flex", json!({ "flexVolume": { "driver": "example.test/disks" } }), "spec.flexVolume"),
        ("device", local("/dev/nothing", "w1"), "a block device as spec.local.path"),
        ("raw", local_with("volumeMode", json!("Block")), "spec.volumeMode: Block"),
        ("discarding", local_with("mountOptions", json!(["noatime", "discard"])), "spec.mountOptions[discard]"),
    ];
    for (name, spec, _) in &cases {
        provide(&namespace, name, spec.clone());
        namespace.start(&pod(name, "true").volume("v", claimed(name)));
    }
    for (name, _, field) in cases {
        let words = format!("does not support {field} of PersistentVolume {name} (spec.volumes[v]); run this pod on");
        await_event(&namespace, name, "Unsupported", &words);
        let status = &namespace.wait(&format!("pod/{name}"), |pod| pod["status"]["reason"] == "Unsupported")["status"];
        assert!(status["phase"] == "Pending" && status["message"].as_str().unwrap().contains(&words), "{status}");
    }
}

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
