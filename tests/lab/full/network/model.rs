//! What NetworkPolicy means, as plainly as it can be said, and a generator of policies.

use std::net::IpAddr;

use serde_json::{Value, json};

pub struct Member {
    pub namespace: &'static str,
    pub namespace_labels: Value,
    pub name: String,
    pub labels: Value,
    pub addresses: Vec<IpAddr>,
    /// The container's.
    pub ports: Value,
}

pub struct Packet<'a> {
    pub from: &'a Member,
    pub to: &'a Member,
    /// An index into the pods' addresses.
    pub family: usize,
    pub protocol: &'a str,
    pub port: u16,
}

impl Packet<'_> {
    pub fn passes(&self, policies: &[Value]) -> bool {
        self.from.addresses == self.to.addresses
            || self.is_let_by(policies, self.from, self.to, ["Egress", "egress", "to"])
                && self.is_let_by(policies, self.to, self.from, ["Ingress", "ingress", "from"])
    }

    fn is_let_by(&self, policies: &[Value], own: &Member, peer: &Member, [kind, rules, peers]: [&str; 3]) -> bool {
        let isolates = |policy: &&Value| {
            policy["metadata"]["namespace"] == own.namespace
                && selects(&policy["spec"]["podSelector"], &own.labels)
                && items(&policy["spec"]["policyTypes"]).iter().any(|it| it == kind)
        };
        let permits = |rule: &Value| {
            any_or_empty(&rule[peers], |it| self.is_peer(it, own, peer))
                && any_or_empty(&rule["ports"], |it| self.is_port(it))
        };
        let isolating: Vec<_> = policies.iter().filter(isolates).collect();
        isolating.is_empty() || isolating.iter().flat_map(|policy| items(&policy["spec"][rules])).any(permits)
    }

    fn is_peer(&self, wanted: &Value, own: &Member, peer: &Member) -> bool {
        if let Some(block) = wanted.get("ipBlock") {
            let holds = |range: &Value| is_within(peer.addresses[self.family], range.as_str().expect("a range"));
            return holds(&block["cidr"]) && !items(&block["except"]).iter().any(holds);
        }
        let by_labels = wanted.get("namespaceSelector").map(|selector| selects(selector, &peer.namespace_labels));
        by_labels.unwrap_or(peer.namespace == own.namespace) && selects(&wanted["podSelector"], &peer.labels)
    }

    fn is_port(&self, wanted: &Value) -> bool {
        let is_named = |it: &Value| {
            it["name"] == wanted["port"] && it["protocol"] == self.protocol && it["containerPort"] == self.port
        };
        wanted["protocol"] == self.protocol
            && match &wanted["port"] {
                Value::Null => true,
                Value::String(_) => items(&self.to.ports).iter().any(is_named),
                first => {
                    (first.as_u64()..=wanted["endPort"].as_u64().or(first.as_u64())).contains(&Some(self.port.into()))
                }
            }
    }
}

fn selects(selector: &Value, labels: &Value) -> bool {
    let holds = |it: &Value| {
        let value = &labels[it["key"].as_str().expect("a key")];
        match it["operator"].as_str() {
            Some("In") => items(&it["values"]).contains(value),
            Some("NotIn") => !items(&it["values"]).contains(value),
            Some("Exists") => !value.is_null(),
            _ => value.is_null(),
        }
    };
    selector["matchLabels"].as_object().into_iter().flatten().all(|(key, value)| labels[key] == *value)
        && items(&selector["matchExpressions"]).iter().all(holds)
}

fn is_within(address: IpAddr, range: &str) -> bool {
    let bits = |address| match address {
        IpAddr::V4(address) => format!("4{:032b}", address.to_bits()),
        IpAddr::V6(address) => format!("6{:0128b}", address.to_bits()),
    };
    let (network, length) = range.split_once('/').expect("a range");
    bits(address).starts_with(&bits(network.parse().expect("an address"))[..=length.parse().expect("a length")])
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn any_or_empty(list: &Value, holds: impl Fn(&Value) -> bool) -> bool {
    items(list).is_empty() || items(list).iter().any(holds)
}

/// SplitMix64.
pub struct Generator(pub u64);

impl Generator {
    pub fn policy(&mut self, name: &str, members: &[Member]) -> Value {
        let mut spec = json!({"podSelector": self.selector("role", ["a", "b"])});
        spec["policyTypes"] = self.pick(&[json!(["Ingress"]), json!(["Egress"]), json!(["Ingress", "Egress"])]).clone();
        // The rules of a direction that is not among the types count for nothing.
        for (rules, peers) in [("ingress", "from"), ("egress", "to")] {
            spec[rules] = self
                .list(3, |this| json!({peers: this.list(2, |it| it.peer(members)), "ports": this.list(2, Self::port)}));
        }
        let metadata = json!({"name": name, "namespace": self.pick(members).namespace});
        json!({"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": metadata, "spec": spec})
    }

    pub fn pick<'a, T>(&mut self, among: &'a [T]) -> &'a T {
        &among[self.below(among.len())]
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn list(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> Value) -> Value {
        (0..self.below(most + 1)).map(|_| item(self)).collect()
    }

    fn selector(&mut self, key: &str, values: [&str; 2]) -> Value {
        let value = *self.pick(&values);
        match *self.pick(&["all", "equal", "In", "NotIn", "Exists", "DoesNotExist"]) {
            "all" => json!({}),
            "equal" => json!({"matchLabels": {key: value}}),
            operator @ ("In" | "NotIn") => {
                json!({"matchExpressions": [{"key": key, "operator": operator, "values": [value, "z"]}]})
            }
            operator => json!({"matchExpressions": [{"key": key, "operator": operator}]}),
        }
    }

    fn peer(&mut self, members: &[Member]) -> Value {
        let (pods, namespaces) = (self.selector("role", ["a", "b"]), self.selector("team", ["x", "y"]));
        let (family, one) = (self.below(2), self.pick(members));
        let cidr = *self.pick(&[["0.0.0.0/0", "10.244.0.0/16"], ["::/0", "fd44::/56"]][family]);
        let except = format!("{}/{}", one.addresses[family], self.pick(&[[32, 24], [128, 64]][family]));
        let peers = [
            json!({"podSelector": pods}),
            json!({"namespaceSelector": namespaces}),
            json!({"podSelector": pods, "namespaceSelector": namespaces}),
            json!({"ipBlock": {"cidr": cidr, "except": [except]}}),
            json!({"ipBlock": {"cidr": except}}),
        ];
        self.pick(&peers).clone()
    }

    fn port(&mut self) -> Value {
        let ports = [
            json!({}),
            json!({"port": 80}),
            json!({"port": "web"}),
            json!({"port": 81, "endPort": 90}),
            json!({"port": 70, "endPort": 80}),
        ];
        let mut port = self.pick(&ports).clone();
        port["protocol"] = json!(self.pick(&["TCP", "TCP", "UDP", "SCTP"]));
        port
    }
}
