//! Masquerading and forwarding rules.
//!
//! They go through iptables, not a table of our own in nftables: an accept in one table does not undo a drop in
//! another, and Docker sets the policy of iptables' FORWARD chain to DROP.

use std::net::IpAddr;

use anyhow::Result;
use ipnet::IpNet;

use super::{TUNNEL, cni};
use crate::programs;

/// A chain of ours, and the built-in one that jumps to it.
struct Chain {
    table: &'static str,
    parent: &'static str,
    name: &'static str,
}

const FORWARD: Chain = Chain { table: "filter", parent: "FORWARD", name: "NODECTL-FORWARD" };
const MASQUERADE: Chain = Chain { table: "nat", parent: "POSTROUTING", name: "NODECTL-MASQUERADE" };

impl Chain {
    fn jump(&self) -> String {
        format!("-A {} -j {}", self.parent, self.name)
    }

    /// Input for `iptables-restore --noflush` that replaces this chain's rules in one step.
    fn replacement(&self, rules: &[String], parent_listing: &str) -> String {
        let Self { table, name, .. } = self;
        let rules: String = rules.iter().map(|rule| format!("-A {name} {rule}\n")).collect();
        // Appended, so that kube-proxy's rules and the administrator's come first.
        let jump =
            if parent_listing.lines().any(|rule| rule == self.jump()) { String::new() } else { self.jump() + "\n" };
        format!("*{table}\n:{name} - [0:0]\n{rules}{jump}COMMIT\n")
    }

    /// Input for `iptables-restore --noflush` that deletes this chain and, from its table, the host ports of our pods.
    /// The runtime cannot: it detaches a pod with the CNI configuration of the day, which by then is not ours.
    fn removal(&self, saved: &str) -> String {
        let declaration = format!(":{} ", self.name);
        deletion(self.table, saved, |line| {
            line.starts_with(&declaration) || line == self.jump() || owner_of_host_port(line).is_some()
        })
    }
}

/// Input for `iptables-restore --noflush` that deletes the chosen lines of a table, and the chains that they name.
fn deletion(table: &str, saved: &str, is_chosen: impl Fn(&str) -> bool) -> String {
    let heading = format!("*{table}");
    let lines = saved.lines().skip_while(|&line| line != heading).take_while(|&line| line != "COMMIT");
    let (mut deletions, mut chains) = (String::new(), Vec::new());
    for line in lines.filter(|line| is_chosen(line)) {
        if let Some(declaration) = line.strip_prefix(':') {
            chains.extend(declaration.split(' ').next());
        } else {
            deletions += &format!("{}\n", line.replacen("-A", "-D", 1));
            chains.extend(line.rsplit(' ').next());
        }
    }
    chains.sort_unstable();
    chains.dedup();
    deletions.extend(chains.iter().map(|chain| format!("-F {chain}\n-X {chain}\n")));
    if deletions.is_empty() { deletions } else { format!("{heading}\n{deletions}COMMIT\n") }
}

/// The sandbox on our network for which portmap made this rule.
fn owner_of_host_port(rule: &str) -> Option<&str> {
    let comment = format!(r#"name: \"{}\" id: \""#, cni::NETWORK);
    rule.strip_prefix("-A CNI-HOSTPORT-DNAT ")?.split_once(&comment)?.1.split('\\').next()
}

/// Lets pods' traffic be forwarded, and masquerades what leaves the cluster. Packets from pods to the address
/// `service` are dropped unless something has translated them.
pub async fn install_awaiting(pod_subnets: &[IpNet], service: Option<IpAddr>) -> Result<()> {
    for subnet in pod_subnets {
        let tool = if subnet.addr().is_ipv4() { "iptables" } else { "ip6tables" };
        let mut input = String::new();
        for (chain, rules) in [(FORWARD, forwarding_rules(subnet, service)), (MASQUERADE, masquerading_rules(subnet))] {
            let listing = programs::output(tool, &["--wait", "-t", chain.table, "-S", chain.parent], "").await?;
            input += &chain.replacement(&rules, &listing);
        }
        restore(tool, &input).await?;
    }
    Ok(())
}

pub(super) async fn remove() -> Result<()> {
    amend(|saved| FORWARD.removal(saved) + &MASQUERADE.removal(saved)).await
}

/// For a sandbox that the runtime has dropped without detaching it.
pub async fn remove_host_ports(sandbox: &str) -> Result<()> {
    amend(|saved| deletion("nat", saved, |rule| owner_of_host_port(rule) == Some(sandbox))).await
}

async fn amend(changes_to: impl Fn(&str) -> String) -> Result<()> {
    for tool in ["iptables", "ip6tables"].into_iter().filter(|tool| programs::find(tool).is_some()) {
        let saved = programs::output(&format!("{tool}-save"), &[], "").await?;
        let input = changes_to(&saved);
        if !input.is_empty() {
            restore(tool, &input).await?;
        }
    }
    Ok(())
}

fn forwarding_rules(pods: &IpNet, service: Option<IpAddr>) -> Vec<String> {
    // A pod may call it before kube-proxy has its rules. Were that packet let through, connection tracking would
    // keep its repeats untranslated too, until the caller gave up.
    let service = service.filter(|service| service.is_ipv4() == pods.addr().is_ipv4());
    let untranslated = service.into_iter().map(|service| format!("-s {pods} -d {service} -j DROP"));
    untranslated.chain([format!("-s {pods} -j ACCEPT"), format!("-d {pods} -j ACCEPT")]).collect()
}

fn masquerading_rules(pods: &IpNet) -> Vec<String> {
    let multicast = if pods.addr().is_ipv4() { "224.0.0.0/4" } else { "ff00::/8" };
    vec![
        format!("-d {multicast} -j RETURN"),
        format!("-s {pods} ! -d {pods} -j MASQUERADE --random-fully"),
        // With a host's own address as its source, a packet would fail the far end's reverse-path check.
        format!("! -s {pods} -d {pods} -o {TUNNEL} -j MASQUERADE --random-fully"),
    ]
}

async fn restore(tool: &str, input: &str) -> Result<()> {
    programs::output(&format!("{tool}-restore"), &["--wait", "--noflush"], input).await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_jump_is_added_once() {
        let rules = ["-j ACCEPT".to_owned()];
        let jump = "-A FORWARD -j NODECTL-FORWARD\n";
        assert!(FORWARD.replacement(&rules, "-P FORWARD DROP\n").contains(jump));
        assert!(!FORWARD.replacement(&rules, &format!("-P FORWARD DROP\n{jump}")).contains(jump));
    }

    #[test]
    fn removal_takes_our_rules_and_no_others() {
        let saved = r#"*filter
:FORWARD DROP [0:0]
COMMIT
*nat
:NODECTL-MASQUERADE - [0:0]
-A POSTROUTING -j KUBE-POSTROUTING
-A POSTROUTING -j NODECTL-MASQUERADE
-A CNI-HOSTPORT-DNAT -p tcp -m comment --comment "dnat name: \"nodectl\" id: \"1\"" -j CNI-DN-1
-A CNI-HOSTPORT-DNAT -p tcp -m comment --comment "dnat name: \"podman\" id: \"2\"" -j CNI-DN-2
COMMIT
"#;
        let removal = r#"*nat
-D POSTROUTING -j NODECTL-MASQUERADE
-D CNI-HOSTPORT-DNAT -p tcp -m comment --comment "dnat name: \"nodectl\" id: \"1\"" -j CNI-DN-1
-F CNI-DN-1
-X CNI-DN-1
-F NODECTL-MASQUERADE
-X NODECTL-MASQUERADE
COMMIT
"#;
        assert_eq!(MASQUERADE.removal(saved), removal);
        assert_eq!(FORWARD.removal(saved), "");
        assert_eq!(saved.lines().filter_map(owner_of_host_port).collect::<Vec<_>>(), ["1"]);
    }

    #[test]
    fn stored_chains_are_found_again() {
        let saved = include_str!("../../../testdata/stored/iptables-format-1.txt");
        for chain in [FORWARD, MASQUERADE] {
            let Chain { table, parent, name } = chain;
            assert_eq!(
                chain.removal(saved),
                format!("*{table}\n-D {parent} -j {name}\n-F {name}\n-X {name}\nCOMMIT\n")
            );
        }
    }
}
