//! Gets pods' packets past what others have put in iptables: an accept in one nftables table does not undo a drop in
//! another. Docker sets the policy of FORWARD to DROP, and many hosts end that chain with a REJECT.
//!
//! It also clears away the rules of the standard plugins, and of earlier releases.

use std::net::IpAddr;

use anyhow::Result;
use ipnet::IpNet;
use tokio::task::spawn_blocking;

use super::{Layout, cni, translation};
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

    /// Input for `iptables-restore --noflush` that deletes this chain and, from its table, the host ports of our pods.
    /// The runtime cannot: it detaches a pod with the CNI configuration of the day, which by then is not ours.
    fn removal(&self, saved: &str) -> String {
        deletion(self.table, saved, |line| self.is_named_in(line) || owner_of_host_port(line).is_some())
    }

    /// Whether the line declares this chain, or jumps to it.
    fn is_named_in(&self, line: &str) -> bool {
        line.starts_with(&format!(":{} ", self.name)) || line == self.jump()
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
    let layout = Layout { pod_subnets: pod_subnets.into(), api_service: service, ..Layout::default() };
    spawn_blocking(move || translation::install(&layout)).await??;
    let_through(pod_subnets).await
}

/// A host without iptables has nothing there to get past.
pub async fn let_through(pod_subnets: &[IpNet]) -> Result<()> {
    for pods in pod_subnets {
        let tool = if pods.addr().is_ipv4() { "iptables" } else { "ip6tables" };
        if programs::find(tool).is_none() {
            continue;
        }
        let listing = programs::output(tool, &["--wait", "-S"], "").await?;
        if let Some(input) = passage(pods, &listing) {
            restore(tool, &input).await?;
        }
    }
    Ok(())
}

/// Deletes the chain in which earlier releases masqueraded. nftables must have taken that over.
pub async fn retire_masquerading() -> Result<()> {
    let has_chain = async |tool| {
        programs::output(tool, &["--wait", "-t", MASQUERADE.table, "-S", MASQUERADE.name], "").await.is_ok()
    };
    if has_chain("iptables").await || has_chain("ip6tables").await {
        amend(|saved| deletion(MASQUERADE.table, saved, |line| MASQUERADE.is_named_in(line))).await?;
    }
    Ok(())
}

/// Input for `iptables-restore --noflush` that accepts `pods`, unless this listing of the filter table does.
fn passage(pods: &IpNet, listing: &str) -> Option<String> {
    let (name, jump) = (FORWARD.name, FORWARD.jump());
    let wanted = [format!("-A {name} -s {pods} -j ACCEPT"), format!("-A {name} -d {pods} -j ACCEPT")];
    let forward: Vec<_> = rules_of(FORWARD.parent, listing).collect();
    // As late as can be, so that kube-proxy's rules and the administrator's come first.
    let end = forward.iter().position(|rule| stops_all(rule, listing)).unwrap_or(forward.len());
    let mut input = format!("*filter\n:{name} - [0:0]\n{}\n", wanted.join("\n"));
    match forward.iter().position(|&rule| rule == jump) {
        Some(place) if place < end && rules_of(name, listing).eq(&wanted) => return None,
        Some(place) if place < end => {}
        behind => {
            input.extend(behind.map(|_| format!("-D FORWARD -j {name}\n")));
            input += &format!("-I FORWARD {} -j {name}\n", end + 1);
        }
    }
    Some(input + "COMMIT\n")
}

fn rules_of<'a>(chain: &'a str, listing: &'a str) -> impl Iterator<Item = &'a str> {
    listing.lines().filter(move |line| line.split(' ').take(2).eq(["-A", chain]))
}

/// Whether it refuses every packet that gets to it, by itself or through another chain, as ufw's do.
fn stops_all(rule: &str, listing: &str) -> bool {
    let words = shlex::split(rule).unwrap_or_default();
    let words: Vec<_> = words.iter().skip(2).map(String::as_str).collect();
    match words[..] {
        ["-j", target, ..] | ["-m", "comment", "--comment", _, "-j", target, ..] => {
            let mut reached = rules_of(target, listing).take_while(|rule| !rule.ends_with("-j RETURN"));
            matches!(target, "DROP" | "REJECT") || reached.any(|rule| stops_all(rule, listing))
        }
        _ => false,
    }
}

pub(super) async fn remove() -> Result<()> {
    amend(|saved| FORWARD.removal(saved) + &MASQUERADE.removal(saved)).await
}

/// Those that portmap made for a sandbox.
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

async fn restore(tool: &str, input: &str) -> Result<()> {
    programs::output(&format!("{tool}-restore"), &["--wait", "--noflush"], input).await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_jump_comes_before_the_first_rule_that_stops_everything() {
        let ours = "-A NODECTL-FORWARD -s 10.244.0.0/16 -j ACCEPT\n-A NODECTL-FORWARD -d 10.244.0.0/16 -j ACCEPT\n";
        let others = "-A ufw-reject -j REJECT\n-A DOCKER-USER -j RETURN\n-A DOCKER-USER -j DROP\n";
        let (jump, reject) = ("-j NODECTL-FORWARD", "-j REJECT --reject-with icmp-host-prohibited");
        let cases: [(&[&str], Option<&str>); 7] = [
            (&[], Some("-I FORWARD 1")),
            (&["-j DOCKER-USER", "-d 192.0.2.1/32 -j DROP"], Some("-I FORWARD 3")),
            (&["-j KUBE-FORWARD", reject], Some("-I FORWARD 2")),
            (&["-m comment --comment \"the rest\" -j DROP"], Some("-I FORWARD 1")),
            (&["-j DOCKER-USER", "-j ufw-reject"], Some("-I FORWARD 2")),
            (&[reject, jump], Some("-D FORWARD -j NODECTL-FORWARD\n-I FORWARD 1")),
            (&[jump, reject], None),
        ];
        for (rules, expected) in cases {
            let listing: String = rules.iter().map(|rule| format!("-A FORWARD {rule}\n")).collect();
            let expected = expected.map(|it| format!("*filter\n:NODECTL-FORWARD - [0:0]\n{ours}{it} {jump}\nCOMMIT\n"));
            assert_eq!(passage(&"10.244.0.0/16".parse().unwrap(), &(listing + others + ours)), expected, "{rules:?}");
        }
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
