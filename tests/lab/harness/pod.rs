//! Pods that run a line of shell.

use serde_json::{Value, json};

/// Answers on port 80: `/` with `hello`, `/large` with a megabyte, and `/cgi-bin/peer` with the caller's address.
const SERVE: &str = r#"mkdir -p /tmp/cgi-bin; cd /tmp; echo hello > index.html; head -c 1000000 /dev/zero > large
printf '#!/bin/sh\necho; echo $REMOTE_ADDR | sed "s/[][]//g; s/^::ffff://"' > cgi-bin/peer; chmod +x cgi-bin/peer
exec httpd -f"#;

pub struct Pod(pub(super) Value);

impl Pod {
    /// A pod with the label `app: NAME` and one container, `main`, which is not restarted.
    pub fn new(name: &str, script: &str) -> Self {
        let container =
            json!({ "name": "main", "image": "docker.io/library/busybox:lab", "command": ["sh", "-c", script] });
        Self(json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": { "name": name, "labels": { "app": name } },
            "spec": { "containers": [container], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1 },
        }))
    }

    /// A pod that is Ready once it [serves](SERVE).
    pub fn server(name: &str) -> Self {
        let probe = json!({ "httpGet": { "port": 80 }, "periodSeconds": 1, "timeoutSeconds": 10 });
        Self::new(name, SERVE).container(json!({ "readinessProbe": probe })).spec(json!({ "restartPolicy": "Always" }))
    }

    /// A pod that prints what `url` answers, as soon as it does.
    pub fn client(name: &str, url: &str) -> Self {
        Self::new(
            name,
            &format!("until timeout 5 wget -qO /tmp/answer '{url}'; do sleep 0.5; done 2>/dev/null; cat /tmp/answer"),
        )
    }

    pub fn on(self, node: &str) -> Self {
        self.spec(json!({ "nodeName": node }))
    }

    pub fn spec(mut self, fields: Value) -> Self {
        set(&mut self.0["spec"], fields);
        self
    }

    pub fn container(mut self, fields: Value) -> Self {
        set(&mut self.0["spec"]["containers"][0], fields);
        self
    }

    /// Mounts a volume of this source at `/NAME`.
    pub fn volume(mut self, name: &str, mut source: Value) -> Self {
        source["name"] = name.into();
        push(&mut self.0["spec"]["volumes"], source);
        self.mount(json!({ "name": name, "mountPath": format!("/{name}") }))
    }

    pub fn mount(mut self, mount: Value) -> Self {
        push(&mut self.0["spec"]["containers"][0]["volumeMounts"], mount);
        self
    }

    pub fn manifest(&self) -> String {
        self.0.to_string()
    }

    pub(super) fn name(&self) -> &str {
        self.0["metadata"]["name"].as_str().expect("a pod has a name")
    }
}

fn set(object: &mut Value, fields: Value) {
    for (name, value) in fields.as_object().expect("fields are an object") {
        object[name] = value.clone();
    }
}

fn push(list: &mut Value, item: Value) {
    *list = list.as_array().into_iter().flatten().cloned().chain([item]).collect();
}
