//! The `Inventory`, which lists the machines of a cluster for `nodectl cluster`.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU16;
use std::str::FromStr;

use k8s_openapi::api::core::v1::Taint;
use serde::{Deserialize, Serialize};

use super::{Arguments, Patches, is_default};
use crate::fault::Fault;
use crate::names::NodeName;
use crate::record::{NodeAgent, PodNetwork};
use crate::virtual_address::VirtualAddress;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Inventory {
    #[serde(skip_serializing_if = "is_default")]
    pub virtual_address: Option<VirtualAddress>,
    #[serde(skip_serializing_if = "is_default")]
    pub pod_network: Option<PodNetwork>,
    pub hosts: Vec<InventoryHost>,
}

/// Validation sees that it has `ssh` and `role`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InventoryHost {
    pub ssh: Option<SshDestination>,
    pub role: Option<HostRole>,
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<NodeName>,
    /// Where the other nodes reach it.
    #[serde(skip_serializing_if = "is_default")]
    pub address: Option<IpAddr>,
    #[serde(skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub taints: Option<Vec<Taint>>,
    #[serde(skip_serializing_if = "is_default")]
    pub agent: Option<NodeAgent>,
    #[serde(skip_serializing_if = "is_default")]
    pub kubelet_extra_args: Arguments,
    #[serde(skip_serializing_if = "is_default")]
    pub patches: Patches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostRole {
    ControlPlane,
    Worker,
}

impl fmt::Display for HostRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ControlPlane => "control-plane",
            Self::Worker => "worker",
        })
    }
}

/// `[user@]host[:port]`, where the host may be an alias of the user's ssh configuration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SshDestination {
    pub user: Option<String>,
    pub host: String,
    pub port: Option<u16>,
}

impl FromStr for SshDestination {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let help = "write it like root@192.0.2.1, ops@w1.example:2222 or root@[2001:db8::1]:22; \
                    options belong in ~/.ssh/config";
        // What is not a destination may be a password, and is not repeated.
        let invalid = || Fault::new("this is not a destination for ssh").help(help);
        let text = text.trim();
        let text = text.strip_prefix("ssh://").unwrap_or(text);
        let (user, place) = text.rsplit_once('@').map_or((None, text), |(user, place)| (Some(user), place));
        let bracketed = |host: &str| host.strip_prefix('[')?.strip_suffix(']')?.parse::<Ipv6Addr>().ok();
        let (host, port) = match place.rsplit_once(':') {
            Some((host, port)) if !host.contains(':') || bracketed(host).is_some() => (host, Some(port)),
            _ => (place, None),
        };
        // ssh puts both into a `ProxyCommand`, which a shell reads.
        let is_plain = |word: &str, signs: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || signs.contains(c);
            !word.is_empty() && !word.starts_with('-') && word.chars().all(is_allowed)
        };
        let address = bracketed(host).or(host.parse().ok());
        if !user.is_none_or(|user| is_plain(user, "._-@")) || address.is_none() && !is_plain(host, "._-") {
            return Err(invalid());
        }
        Ok(Self {
            user: user.map(String::from),
            host: address.map_or_else(|| host.into(), |address| address.to_string()),
            port: port.map(str::parse::<NonZeroU16>).transpose().map_err(|_| invalid())?.map(u16::from),
        })
    }
}

impl fmt::Display for SshDestination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.user.iter().try_for_each(|user| write!(f, "{user}@"))?;
        match self.port {
            Some(port) if self.host.contains(':') => write!(f, "[{}]:{port}", self.host),
            Some(port) => write!(f, "{}:{port}", self.host),
            None => f.write_str(&self.host),
        }
    }
}

serde_as_text!(SshDestination);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_is_read_as_people_write_it() {
        let forms = [
            ("w1", "w1"),
            (" ssh://ops@w1.example:2222 ", "ops@w1.example:2222"),
            ("me@corp.example@Jump_1", "me@corp.example@Jump_1"),
            ("root@FD00::1", "root@fd00::1"),
            ("root@[fd00::1]", "root@fd00::1"),
            ("[fd00::1]:22", "[fd00::1]:22"),
        ];
        for (written, meant) in forms {
            assert_eq!(written.parse::<SshDestination>().unwrap().to_string(), meant);
        }
    }

    #[test]
    fn nothing_that_ssh_or_a_shell_would_act_on_is_a_destination() {
        for text in
            ["", "-oProxyCommand=x", "a@-b", "w1 -p 22", "w1;id", "$(id)@w1", "root:secret@w1", "w1:0", "w1:", "@w1"]
        {
            let fault = text.parse::<SshDestination>().unwrap_err();
            assert!(!fault.to_string().contains("secret"));
        }
    }
}
