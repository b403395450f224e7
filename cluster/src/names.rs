//! Names of nodes, hosts and labels, checked once at the edge.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU16;
use std::str::FromStr;

use crate::fault::Fault;

const DNS_RULE: &str = "use letters, digits, '-' and '.', at most 253, with a letter or digit at each end of each part";

/// Whether `name` is a lower-case DNS name by RFC 1123, as Kubernetes wants of most names.
pub fn is_dns_name(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let label = |label: &str| !label.is_empty() && label.chars().all(allowed) && label.trim_matches('-') == label;
    name.len() <= 253 && name.split('.').all(label)
}

/// Whether the API takes this as a label's key or a taint's: a name, with an optional DNS name and a slash before it.
pub fn is_label_key(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_dns_name) && !name.is_empty() && is_label_value(name)
}

pub(crate) fn is_label_value(value: &str) -> bool {
    const SIGNS: [char; 3] = ['-', '_', '.'];
    let allowed = |c: char| c.is_ascii_alphanumeric() || SIGNS.contains(&c);
    value.len() <= 63 && value.chars().all(allowed) && value.trim_matches(SIGNS) == value
}

/// The name of a Node, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NodeName(String);

impl NodeName {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name under which the node authenticates.
    pub fn user(&self) -> String {
        format!("system:node:{self}")
    }
}

impl FromStr for NodeName {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let name = text.trim().to_lowercase();
        if !is_dns_name(&name) {
            return Err(Fault::new(format!("{text:?} is not a valid node name")).help(DNS_RULE));
        }
        Ok(Self(name))
    }
}

impl fmt::Display for NodeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(NodeName);

/// What a certificate can be valid for: an address, or a DNS name that may begin with `*.`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    Name(String),
    Address(IpAddr),
}

impl From<IpAddr> for Host {
    fn from(address: IpAddr) -> Self {
        Self::Address(address)
    }
}

impl From<&NodeName> for Host {
    fn from(name: &NodeName) -> Self {
        Self::Name(name.to_string())
    }
}

impl FromStr for Host {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        if let Ok(address) = text.parse() {
            return Ok(Self::Address(address));
        }
        let name = text.to_lowercase();
        let mistyped_address = name.contains('.') && name.chars().all(|c| c.is_ascii_digit() || c == '.');
        if mistyped_address || !is_dns_name(name.strip_prefix("*.").unwrap_or(&name)) {
            return Err(Fault::new(format!("{text:?} is neither an IP address nor a DNS name")));
        }
        Ok(Self::Name(name))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Address(address) => address.fmt(f),
        }
    }
}

serde_as_text!(Host);

/// Where an API server is reached: `host` or `host:port`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub host: Host,
    pub port: Option<u16>,
}

impl Endpoint {
    pub fn or_port(&self, port: u16) -> Self {
        Self { host: self.host.clone(), port: self.port.or(Some(port)) }
    }

    pub fn url(&self) -> String {
        match (&self.host, self.port) {
            (Host::Address(IpAddr::V6(address)), None) => format!("https://[{address}]"),
            _ => format!("https://{self}"),
        }
    }
}

impl From<SocketAddr> for Endpoint {
    fn from(socket: SocketAddr) -> Self {
        Self { host: socket.ip().into(), port: Some(socket.port()) }
    }
}

impl FromStr for Endpoint {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let invalid = |why: &str| Fault::new(format!("{text:?} is not a host with an optional port")).help(why);
        if let Some((_, rest)) = text.split_once("://") {
            return Err(invalid(&format!("leave out the scheme: {}", rest.trim_end_matches('/'))));
        }
        let unbracketed = |host: &str| host.strip_prefix('[')?.strip_suffix(']')?.parse::<Ipv6Addr>().ok();
        if let Some(address) = text.parse().ok().or_else(|| unbracketed(text)) {
            return Ok(Self { host: IpAddr::V6(address).into(), port: None });
        }
        let (host, port) = text.rsplit_once(':').map_or((text, None), |(host, port)| (host, Some(port)));
        let port = port.map(str::parse::<NonZeroU16>).transpose().map_err(|_| invalid("a port is 1 to 65535"))?;
        let host = match unbracketed(host) {
            Some(address) => IpAddr::V6(address).into(),
            None if host.contains([':', '*']) => return Err(invalid("write name:6443 or [2001:db8::1]:6443")),
            None => host.parse().map_err(|fault: Fault| invalid(&fault.message))?,
        };
        Ok(Self { host, port: port.map(u16::from) })
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.host, self.port) {
            (Host::Address(address), Some(port)) => SocketAddr::new(*address, port).fmt(f),
            (host, Some(port)) => write!(f, "{host}:{port}"),
            (host, None) => host.fmt(f),
        }
    }
}

serde_as_text!(Endpoint);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn node_names_are_lowered_and_checked() {
        assert_eq!("CP1.Example".parse::<NodeName>().unwrap().as_str(), "cp1.example");
        for text in ["", "cp_1", "-a", "a..b", "a b", &"a".repeat(254)] {
            assert!(text.parse::<NodeName>().is_err(), "{text}");
        }
    }

    #[test]
    fn labels_follow_the_rules_of_the_api() {
        let (longest, too_long) = ("a".repeat(63), "a".repeat(64));
        for key in ["a", "A_b.c-1", "example.com/Tier", &format!("{too_long}/{longest}")] {
            assert!(is_label_key(key), "{key}");
        }
        for key in ["", "/a", "a/", "a/b/c", "Example.com/a", "-a", "a.", "a b", &too_long] {
            assert!(!is_label_key(key), "{key}");
        }
        assert_eq!(["", "1", &longest, "a/b", "_a"].map(is_label_value), [true, true, true, false, false]);
    }

    #[test]
    fn endpoints_become_urls() {
        let cases = [
            ("API.example:8443", "https://api.example:8443"),
            ("192.0.2.1", "https://192.0.2.1:6443"),
            ("2001:db8::1", "https://[2001:db8::1]:6443"),
            ("[2001:db8::1]", "https://[2001:db8::1]:6443"),
            ("[2001:db8::1]:443", "https://[2001:db8::1]:443"),
        ];
        for (text, url) in cases {
            assert_eq!(text.parse::<Endpoint>().unwrap().or_port(6443).url(), url);
        }
    }

    #[test]
    fn malformed_endpoints_are_refused() {
        for text in ["", ":6443", "a:", "a:0", "a:66443", "https://a:1", "a/b", "*.a", "192.0.2.256:1", "a:1:2"] {
            assert!(text.parse::<Endpoint>().is_err(), "{text}");
        }
    }
}
