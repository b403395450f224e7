//! The two iptables chains that a kubelet makes, and that other programs rely on.

use anyhow::Result;

use crate::programs;

/// It is empty. Programs in containers look for it, to learn whether the host uses iptables' legacy or nft mode.
const HINT: &str = "KUBE-IPTABLES-HINT";
const FIREWALL: &str = "KUBE-FIREWALL";
/// kube-proxy lets packets be routed to 127.0.0.0/8, so others must be kept from sending them. It writes the same rule,
/// and would add it again if the comment differed.
#[rustfmt::skip]
const RULE: [&str; 16] = [
    "-d", "127.0.0.0/8", "!", "-s", "127.0.0.0/8",
    "-m", "comment", "--comment", "block incoming localnet connections",
    "-m", "conntrack", "!", "--ctstate", "RELATED,ESTABLISHED,DNAT",
    "-j", "DROP",
];

/// Makes what is missing. A host without iptables needs none of it.
pub async fn ensure() -> Result<()> {
    if programs::find("iptables").is_none() {
        return Ok(());
    }
    ensure_chain("iptables", "mangle", HINT).await?;
    // A kernel may have no IPv6.
    ensure_chain("ip6tables", "mangle", HINT).await.ok();
    ensure_chain("iptables", "filter", FIREWALL).await?;
    ensure_rule("-A", FIREWALL, &RULE).await?;
    ensure_rule("-I", "OUTPUT", &["-j", FIREWALL]).await?;
    ensure_rule("-I", "INPUT", &["-j", FIREWALL]).await
}

/// By what [`ensure`] makes last, which a firewall's reload removes with the rest.
pub async fn are_in_place() -> bool {
    run("iptables", &["-C", "INPUT", "-j", FIREWALL]).await.is_ok()
}

async fn ensure_chain(tool: &str, table: &str, chain: &str) -> Result<()> {
    match run(tool, &["-t", table, "-N", chain]).await {
        Err(error) => run(tool, &["-t", table, "-S", chain]).await.or(Err(error)),
        made => made,
    }
}

async fn ensure_rule(action: &str, chain: &str, rule: &[&str]) -> Result<()> {
    match run("iptables", &[&["-C", chain], rule].concat()).await {
        Err(_) => run("iptables", &[&[action, chain], rule].concat()).await,
        present => present,
    }
}

async fn run(tool: &str, arguments: &[&str]) -> Result<()> {
    programs::output(tool, &[&["--wait", "5"], arguments].concat(), "").await.map(drop)
}
