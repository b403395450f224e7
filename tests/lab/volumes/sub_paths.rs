//! Parts of volumes, which must stay inside them.

use serde_json::{Value, json};

use super::{await_log, directory, host_path, mounts, pod, seed, sub_path};
use crate::harness::shared;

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
