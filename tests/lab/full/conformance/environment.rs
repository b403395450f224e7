//! What a container is told: its variables, its command, and the facts of its pod.

use nodectl_cluster::quantity::Quantity;
use serde_json::{Value, json};

use super::{await_phase, container, is_in, mounting, pod, pod_of, status_of, text, with_metadata};
use crate::harness::{Namespace, shared};

const AMOUNTS: [&str; 4] = ["limits.cpu", "limits.memory", "requests.cpu", "requests.memory"];

fn field(name: &str, path: &str) -> Value {
    json!({ "name": name, "valueFrom": { "fieldRef": { "fieldPath": path } } })
}

fn amount(resource: &str) -> Value {
    json!({ "name": resource, "valueFrom": { "resourceFieldRef": { "resource": resource } } })
}

fn addresses() -> Vec<Value> {
    ["podIP", "hostIP", "hostIPs"].iter().map(|name| field(name, &format!("status.{name}"))).collect()
}

#[track_caller]
fn assert_lines(namespace: &Namespace, source: &str, wanted: &str) {
    let log = namespace.kubectl(&format!("logs {source}"));
    for line in wanted.split_whitespace() {
        assert!(log.lines().any(|found| found == line), "no {line} in {source}:\n{log}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn variables_files_and_commands_say_what_the_pod_asks() {
    let (shared, namespace) = (shared(), shared().namespace("told"));
    namespace.kubectl("create service clusterip some-web --tcp=8765:80");
    namespace.kubectl("create configmap settings --from-literal=mode=fast");
    namespace.kubectl("create secret generic login --from-literal=word=sesame");

    let mut env = addresses();
    env.extend(["name", "namespace", "uid"].map(|name| field(name, &format!("metadata.{name}"))));
    env.extend(AMOUNTS.map(amount));
    env.extend([
        json!({ "name": "MODE", "valueFrom": { "configMapKeyRef": { "name": "settings", "key": "mode" } } }),
        json!({ "name": "WORD", "valueFrom": { "secretKeyRef": { "name": "login", "key": "word" } } }),
        json!({ "name": "BOTH", "value": "$(MODE);$(WORD)" }),
    ]);
    let sources = ["", "p_", "7-", "@!"].map(|prefix| {
        [("configMapRef", "settings"), ("secretRef", "login")]
            .map(|(kind, name)| json!({ "prefix": prefix, kind: { "name": name } }))
    });
    let resources =
        json!({ "limits": { "cpu": "1250m", "memory": "64Mi" }, "requests": { "cpu": "20m", "memory": "32Mi" } });
    let file = |owner: &str, resource: &str| {
        let selector = json!({ "containerName": owner, "resource": resource });
        json!({ "path": format!("{owner}.{resource}"), "resourceFieldRef": selector })
    };
    let mut items = Vec::from(AMOUNTS.map(|resource| file("sized", resource)));
    items.extend([file("free", "limits.cpu"), file("free", "limits.memory")]);
    let echoing = |name: &str, command: Value, args: Value| {
        container(name, "", json!({ "command": command, "args": args, "env": [{ "name": "A", "value": "one" }] }))
    };
    let sized = json!({ "command": ["env"], "env": env, "envFrom": sources.concat(), "resources": resources });
    let containers = [
        container("sized", "", sized),
        container("free", "", json!({ "command": ["env"], "env": AMOUNTS.map(amount) })),
        container("files", "grep . /direct/* /projected/*", mounting(&["direct", "projected"])),
        echoing("command", json!(["echo", "command", "$(A)"]), Value::Null),
        echoing("args", Value::Null, json!(["echo", "args", "$(A)"])),
        echoing("both", json!(["echo", "both"]), json!(["$(A)"])),
        container("neither", "", json!({ "command": null, "stdin": true })),
    ];
    let volumes = json!([
        { "name": "direct", "downwardAPI": { "items": items } },
        { "name": "projected", "projected": { "sources": [{ "downwardAPI": { "items": items } }] } },
    ]);
    namespace.start(&pod_of("p", &containers).spec(json!({ "volumes": volumes })));
    let on_host = pod("on-host", "env").container(json!({ "env": addresses() }));
    namespace.start(&on_host.spec(json!({ "hostNetwork": true })));
    let found = namespace.wait("pod/p", |pod| {
        let ending = ["sized", "free", "files", "command", "args", "both"];
        is_in("running", pod, "neither") && ending.iter().all(|name| is_in("terminated", pod, name))
    });

    let (node, uid, own) = (shared.near.address, text(&found["metadata"]["uid"]), text(&found["status"]["podIP"]));
    let service = namespace.kubectl("get service some-web -o jsonpath={.spec.clusterIP}");
    assert_eq!(found["status"]["hostIP"], node.to_string());
    let variables = format!(
        "name=p namespace=told uid={uid} podIP={own} hostIP={node} hostIPs={node} MODE=fast WORD=sesame BOTH=fast;sesame
         limits.cpu=2 limits.memory=67108864 requests.cpu=1 requests.memory=33554432
         mode=fast p_mode=fast 7-mode=fast @!mode=fast word=sesame p_word=sesame 7-word=sesame @!word=sesame
         SOME_WEB_SERVICE_HOST={service} SOME_WEB_SERVICE_PORT=8765 SOME_WEB_PORT=tcp://{service}:8765
         SOME_WEB_PORT_8765_TCP=tcp://{service}:8765 SOME_WEB_PORT_8765_TCP_ADDR={service}
         SOME_WEB_PORT_8765_TCP_PORT=8765 SOME_WEB_PORT_8765_TCP_PROTO=tcp"
    );
    assert_lines(&namespace, "p -c sized", &variables);
    let allocatable = shared.cluster.get("node/w1")["status"]["allocatable"].take();
    let [cpu, memory] = ["cpu", "memory"].map(|name| text(&allocatable[name]).parse::<Quantity>().unwrap().units());
    assert_lines(&namespace, "p -c free", &format!("limits.cpu={cpu} limits.memory={memory}"));
    for volume in ["direct", "projected"] {
        let files = format!(
            "/{volume}/sized.limits.cpu:2 /{volume}/sized.limits.memory:67108864 /{volume}/sized.requests.cpu:1
             /{volume}/sized.requests.memory:33554432 /{volume}/free.limits.cpu:{cpu}
             /{volume}/free.limits.memory:{memory}"
        );
        assert_lines(&namespace, "p -c files", &files);
    }
    for name in ["command", "args", "both"] {
        assert_eq!(namespace.kubectl(&format!("logs p -c {name}")), format!("{name} one"));
    }
    assert_eq!(namespace.kubectl("exec p -c neither -- cat /proc/1/cmdline"), "sh\0");
    await_phase(&namespace, "on-host", "Succeeded");
    assert_lines(&namespace, "on-host", &format!("podIP={node} hostIP={node}"));

    // A variable that makes a sub-path absolute holds the container up until it has another value.
    let expanding = pod("expanding", "touch /part/file; ls /v/mended")
        .volume("v", json!({ "emptyDir": {} }))
        .mount(json!({ "name": "v", "mountPath": "/part", "subPathExpr": "$(PART)" }))
        .container(json!({ "env": [field("PART", "metadata.annotations['part']")] }));
    namespace.apply(&with_metadata(&expanding, "annotations", json!({ "part": "/tmp" })));
    namespace.wait("pod/expanding", |pod| {
        status_of(pod, "main")["state"]["waiting"]["reason"] == "CreateContainerConfigError"
    });
    namespace.kubectl("annotate pod/expanding part=mended --overwrite");
    await_phase(&namespace, "expanding", "Succeeded");
    assert_eq!(namespace.kubectl("logs expanding"), "file");
}
