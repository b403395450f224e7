//! firewalld and ufw: what they shut out, and the commands that let it in. nodectl changes neither.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, Result};
use ipnet::IpNet;
use tokio::time::timeout;

use crate::programs;

/// Both are slow to start.
const ANSWER_LIMIT: Duration = Duration::from_secs(60);
/// The firewalld policy that lets other nodes, and so the API server, call this node's pods.
const TO_PODS: &str = "nodectl-pods";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Tcp(u16),
    Udp(u16),
}

/// An active firewall that stands in a node's way.
#[derive(Debug, PartialEq, Eq)]
pub struct Obstruction {
    pub firewall: &'static str,
    /// Ports, and ranges of pods.
    pub closed: Vec<String>,
    /// One line of shell.
    pub remedy: String,
}

/// A port that is open to any source at all counts as open. It fails if a firewall does not answer in time.
pub async fn obstructions(ports: &[Port], pods: &[IpNet]) -> Result<Vec<Obstruction>> {
    let (zones, policies, ufw) = tokio::try_join!(
        ask("firewall-cmd", &["--list-all-zones"]),
        ask("firewall-cmd", &["--get-policies"]),
        ask("ufw", &["status", "verbose"]),
    )?;
    // Before version 0.9 it has no policies.
    let lacks_policy = policies.is_some_and(|all| !all.split_whitespace().any(|name| name == TO_PODS));
    let found =
        [zones.map(|zones| by_firewalld(&zones, lacks_policy, ports, pods)), ufw.map(|status| by_ufw(&status, ports))];
    Ok(found.into_iter().flatten().filter(|obstruction| !obstruction.closed.is_empty()).collect())
}

/// None where the program is not installed, or its daemon does not run.
async fn ask(program: &str, arguments: &[&str]) -> Result<Option<String>> {
    if programs::find(program).is_none() {
        return Ok(None);
    }
    let in_english = [&["LC_ALL=C", program], arguments].concat();
    let answer = timeout(ANSWER_LIMIT, programs::output("env", &in_english, "")).await.ok();
    Ok(answer.with_context(|| format!("{program} has not answered for {ANSWER_LIMIT:?}"))?.ok())
}

/// firewalld filters forwarded packets in a table of its own, where no rule of ours or kube-proxy's can admit them.
fn by_firewalld(zones: &str, lacks_policy: bool, ports: &[Port], pods: &[IpNet]) -> Obstruction {
    fn values<'a>(zone: &[&'a str], name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        zone.iter().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(':')).unwrap_or("").split_whitespace()
    }
    let is_marked = |zone: &[&str], mark: &str| zone.first().is_some_and(|heading| heading.contains(mark));
    // A zone is a heading and the indented lines below it. Only some versions leave an empty line after it.
    let lines: Vec<_> = zones.lines().collect();
    let zones: Vec<_> =
        lines.chunk_by(|_, next| next.starts_with([' ', '\t'])).filter(|zone| is_marked(zone, "(")).collect();
    let trusting = || zones.iter().filter(|zone| values(zone, "target").eq(["ACCEPT"]));
    let trusted: Vec<IpNet> = trusting().flat_map(|zone| values(zone, "sources")).flat_map(str::parse).collect();
    let is_pods = |source: &IpNet| pods.iter().any(|range| range == source);
    let trusts_hosts = trusted.iter().any(|source| !is_pods(source))
        || trusting()
            .any(|zone| is_marked(zone, "(default") || values(zone, "interfaces").any(|link| !is_virtual(link)));
    let of_services = zones.iter().flat_map(|zone| values(zone, "services")).map(ports_of_service);
    let listed = zones.iter().flat_map(|zone| values(zone, "ports"));
    let opened: Vec<_> = of_services.flat_map(str::split_whitespace).chain(listed).collect();
    let is_open = |port: &&Port| trusts_hosts || opened.iter().any(|rule| port.is_in(rule));

    let needs_policy = lacks_policy && !trusts_hosts && !pods.is_empty();
    let ports = ports.iter().filter(|port| !is_open(port)).map(ToString::to_string);
    let pods = pods.iter().filter(|range| !trusted.iter().any(|source| source.contains(*range)));
    let (ports, pods): (Vec<_>, Vec<_>) = (ports.collect(), pods.map(ToString::to_string).collect());
    let command = |start: &str, flag: &str, values: &[String]| {
        let flags: String = values.iter().map(|value| format!(" {flag}={value}")).collect();
        if flags.is_empty() { flags } else { format!("firewall-cmd --permanent{start}{flags} && ") }
    };
    let mut remedy = command("", "--add-port", &ports) + &command(" --zone=trusted", "--add-source", &pods);
    let mut closed: Vec<_> = ports.into_iter().chain(pods.iter().map(|range| format!("the pods of {range}"))).collect();
    if needs_policy {
        closed.push("other nodes' calls to pods".into());
        remedy += &format!("firewall-cmd --permanent --new-policy={TO_PODS} && ");
        for setting in ["--add-ingress-zone=ANY", "--add-egress-zone=trusted", "--set-target=ACCEPT"] {
            remedy += &format!("firewall-cmd --permanent --policy={TO_PODS} {setting} && ");
        }
    }
    Obstruction { firewall: "firewalld", closed, remedy: remedy + "firewall-cmd --reload" }
}

/// Docker puts its bridges in a zone that accepts everything.
fn is_virtual(link: &str) -> bool {
    ["docker", "br-", "virbr", "cni", "nodectl"].iter().any(|prefix| link.starts_with(prefix))
}

/// firewalld's own names for Kubernetes' ports.
fn ports_of_service(name: &str) -> &str {
    match name {
        "kube-control-plane" | "kube-control-plane-secure" => "6443/tcp 2379-2380/tcp",
        "kube-apiserver" => "6443/tcp",
        "kubelet" | "kube-api" | "kube-worker" | "kubelet-worker" => "10250/tcp",
        "etcd-client" => "2379/tcp",
        "etcd-server" => "2380/tcp",
        _ => "",
    }
}

fn by_ufw(status: &str, ports: &[Port]) -> Obstruction {
    let is_shut = status.contains("Status: active") && !status.contains("allow (incoming)");
    let rules = status.lines().filter(|line| line.contains(" ALLOW IN ") || line.contains(" LIMIT IN "));
    let targets: Vec<_> = rules.filter_map(|rule| rule.split("  ").next()).collect();
    let admits = |target: &&str, port: &Port| {
        target.starts_with("Anywhere") || target.split(' ').any(|word| port.is_in(word.trim_matches(['(', ')'])))
    };
    let closed = ports.iter().filter(|port| is_shut && !targets.iter().any(|target| admits(target, port)));
    let closed: Vec<_> = closed.map(ToString::to_string).collect();
    let remedy = closed.iter().map(|port| format!("ufw allow {port}")).collect::<Vec<_>>().join(" && ");
    Obstruction { firewall: "ufw", closed, remedy }
}

impl Port {
    /// Whether it is among such as `6443`, `2379-2380/tcp` or `80,2379:2380/tcp`.
    fn is_in(self, rule: &str) -> bool {
        let (number, protocol) = self.parts();
        let (list, of_rule) = rule.split_once('/').unwrap_or((rule, protocol));
        let range = |item: &str| {
            let (first, last) = item.split_once(['-', ':']).unwrap_or((item, item));
            Some(RangeInclusive::<u16>::new(first.parse().ok()?, last.parse().ok()?))
        };
        of_rule == protocol && list.split(',').filter_map(range).any(|range| range.contains(&number))
    }

    fn parts(self) -> (u16, &'static str) {
        match self {
            Self::Tcp(number) => (number, "tcp"),
            Self::Udp(number) => (number, "udp"),
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, protocol) = self.parts();
        write!(f, "{number}/{protocol}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PORTS: [Port; 4] = [Port::Tcp(6443), Port::Tcp(2380), Port::Tcp(10250), Port::Udp(4789)];

    #[test]
    fn ufw_opens_lists_and_ranges_of_one_protocol() {
        let status = |rules: &str| format!("Status: active\nDefault: deny (incoming), allow (outgoing)\n\n{rules}");
        let rules = "22,2379:2380/tcp   ALLOW IN    Anywhere\n6443  ALLOW IN  192.0.2.0/24\n\
                     4789/tcp  ALLOW IN  Anywhere\n10250/tcp  DENY IN  Anywhere";
        assert_eq!(by_ufw(&status(rules), &PORTS).remedy, "ufw allow 10250/tcp && ufw allow 4789/udp");
        assert!(by_ufw(&status("Anywhere on eth1    ALLOW IN    Anywhere"), &PORTS).closed.is_empty());
        assert!(by_ufw("Status: inactive", &PORTS).closed.is_empty());
    }

    #[test]
    fn only_the_zones_of_firewalld_that_are_in_use_count() {
        let zones = "home\n  target: default\n  ports: 4789/udp\n\n\
                     docker (active)\n  target: ACCEPT\n  interfaces: docker0\n\n\
                     public (default, active)\n  target: default\n  services: kubelet ssh\n  ports: 2379-2380/tcp\n\n";
        let pods = ["10.244.0.0/16".parse().unwrap()];
        assert_eq!(
            by_firewalld(zones, false, &PORTS, &pods).closed,
            ["6443/tcp", "4789/udp", "the pods of 10.244.0.0/16"]
        );
        let dense = zones.replace("\n\n", "\n");
        assert_eq!(by_firewalld(&dense, false, &PORTS, &pods), by_firewalld(zones, false, &PORTS, &pods));
        let trusting = |sources| format!("{zones}trusted (active)\n  target: ACCEPT\n  sources: {sources}\n");
        assert_eq!(by_firewalld(&trusting("10.244.0.0/16"), false, &PORTS, &pods).closed, ["6443/tcp", "4789/udp"]);
        assert!(by_firewalld(&trusting("10.0.0.0/8"), false, &PORTS, &pods).closed.is_empty());
    }
}
