//! What nodes ask of the API server, from its audit log.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::harness::Host;

const DIRECTORY: &str = "/var/lib/audit";

pub struct Audit {
    control: Host,
}

/// The stages of one node's requests, in order.
pub struct Requests(Vec<Value>);

impl Audit {
    /// Changes the configuration of a control plane that is yet to be made.
    pub fn enable(control: &Host) -> Self {
        let rule = json!({"level": "Metadata", "userGroups": ["system:nodes"], "omitStages": ["ResponseStarted"]});
        let policy = json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [rule]});
        control.write(&format!("{DIRECTORY}/policy.json"), &policy.to_string());
        let flag = |name, file| json!({"name": name, "value": format!("{DIRECTORY}/{file}")});
        let api_server = json!({
            "extraArgs": [flag("audit-policy-file", "policy.json"), flag("audit-log-path", "log")],
            "extraVolumes": [{"name": "audit", "hostPath": DIRECTORY, "mountPath": DIRECTORY}],
        });
        control.configure("networking:", &format!("apiServer: {api_server}\nnetworking:"));
        Self { control: control.clone() }
    }

    pub fn of(&self, node: &str) -> Requests {
        let log = self.control.sh(&format!(r#"grep -F '"username":"system:node:{node}"' {DIRECTORY}/log"#));
        Requests(log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }
}

impl Requests {
    pub fn since(mut self, earlier: &Self) -> Self {
        Self(self.0.split_off(earlier.0.len()))
    }

    pub fn count(&self) -> f64 {
        self.at("RequestReceived").count() as f64
    }

    pub fn open_watches(&self) -> f64 {
        let watches = |stage| self.at(stage).filter(|request| request["verb"] == "watch").count() as f64;
        watches("RequestReceived") - watches("ResponseComplete")
    }

    /// How many there are of each verb and resource.
    pub fn by_kind(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for request in self.at("RequestReceived") {
            let about = &request["objectRef"];
            let words = [&request["verb"], &about["resource"], &about["subresource"]].map(Value::as_str);
            *counts.entry(words.into_iter().flatten().collect::<Vec<_>>().join(" ")).or_default() += 1;
        }
        counts
    }

    fn at(&self, stage: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |request| request["stage"] == stage)
    }
}
