//! Holds a node's inventory against the pods that the API server shows on it.

use serde_json::Value;

use super::inventory::{Inventory, Item};

/// What is leaked, duplicated or lost.
pub fn audit(inventory: &Inventory, pods: &[Value]) -> Vec<String> {
    let leaked = inventory.0.iter().filter(|item| !is_needed(item, inventory, pods));
    let mut findings: Vec<_> = leaked.map(|item| format!("leaked: {item:?}")).collect();
    let twins = inventory.0.windows(2).filter(|pair| pair[0] == pair[1]);
    findings.extend(twins.map(|pair| format!("duplicated: {:?}", pair[0])));
    for pod in pods.iter().filter(|pod| is_live(pod)) {
        let mut check = Check { inventory, pod, findings: &mut findings };
        check.sandbox();
        check.containers();
    }
    findings
}

fn is_needed(item: &Item, inventory: &Inventory, pods: &[Value]) -> bool {
    let pod = pods.iter().find(|pod| uid(pod) == item.owner);
    let is_made = |other: &Item| matches!(&*other.kind, "sandbox" | "container") && other.id() == item.owner;
    let exists = inventory.0.iter().any(is_made);
    match &*item.kind {
        // An earlier sandbox stays for the sake of the earlier runs in it, of which one is kept.
        "sandbox" => pod.is_some() && inventory.owned("sandbox", &item.owner).len() <= 2,
        "container" => pod.is_some_and(|pod| statuses(pod).any(|status| status.to_string().contains(item.id()))),
        "pod directory" | "log directory" => pod.is_some(),
        "log link" => exists,
        _ => pod.is_some_and(is_live) || exists && inventory.runs(&item.owner),
    }
}

/// That a pod has one of all that it needs.
struct Check<'a> {
    inventory: &'a Inventory,
    pod: &'a Value,
    findings: &'a mut Vec<String>,
}

impl<'a> Check<'a> {
    fn sandbox(&mut self) {
        let Self { inventory, pod, .. } = *self;
        for kind in ["cgroup", "pod directory", "log directory"] {
            self.one(kind, &inventory.owned(kind, uid(pod)));
        }
        let running = self.running("sandbox");
        self.one("sandbox", &running);
        let Some(id) = running.first().map(|sandbox| sandbox.id()) else { return };
        self.one("shim", &inventory.owned("shim", id));
        if pod["spec"]["hostNetwork"] == true {
            return;
        }
        for kind in ["network namespace", "veth", "address", "attachment"] {
            self.one(kind, &inventory.owned(kind, id));
        }
        if inventory.owned("address", id).iter().any(|address| pod["status"]["podIP"] != address.detail) {
            self.findings.push(format!("lost: the address that {} shows", pod["metadata"]["name"]));
        }
        if pod["spec"]["containers"][0]["ports"][0]["hostPort"].is_number() {
            self.one("port mapping", &inventory.owned("port mapping", id));
        }
    }

    fn containers(&mut self) {
        let Self { inventory, pod, .. } = *self;
        let mut unreported = self.running("container");
        for status in statuses(pod).filter(|status| status["state"]["running"].is_object()) {
            let id = text(&status["containerID"]).trim_start_matches("containerd://");
            let reported = format!("{id} {} {}", text(&status["name"]), status["restartCount"]);
            self.one("container", &unreported.extract_if(.., |item| item.detail == reported).collect::<Vec<_>>());
            self.one("log link", &inventory.owned("log link", id));
        }
        self.findings.extend(unreported.iter().map(|item| format!("duplicated: {item:?}")));
    }

    fn running(&self, kind: &str) -> Vec<&'a Item> {
        let mut items = self.inventory.owned(kind, uid(self.pod));
        items.retain(|item| self.inventory.runs(item.id()));
        items
    }

    fn one(&mut self, kind: &str, found: &[&Item]) {
        if found.len() != 1 {
            let fate = if found.is_empty() { "lost" } else { "duplicated" };
            self.findings.push(format!("{fate}: {kind} of {} {found:?}", self.pod["metadata"]["name"]));
        }
    }
}

/// On the node, that is: a mirror pod has another in the API server.
pub fn uid(pod: &Value) -> &str {
    let metadata = &pod["metadata"];
    metadata["annotations"]["kubernetes.io/config.mirror"].as_str().unwrap_or(text(&metadata["uid"]))
}

fn is_live(pod: &Value) -> bool {
    !matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed")
}

pub fn statuses(pod: &Value) -> impl Iterator<Item = &Value> {
    ["initContainerStatuses", "containerStatuses"]
        .into_iter()
        .filter_map(|list| pod["status"][list].as_array())
        .flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
