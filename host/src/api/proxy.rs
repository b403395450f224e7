//! Which proxy a request goes through. The rules are Go's, so that nodectl goes the way that Kubernetes' programs do.

use std::env;
use std::net::IpAddr;

use ipnet::IpNet;
use nodectl_cluster::fault::Fault;
use reqwest::{ClientBuilder, Proxy, Url};

/// What the environment says about proxies.
#[derive(Clone)]
pub struct Proxies {
    http: Option<Result<Url, Fault>>,
    https: Option<Result<Url, Fault>>,
    exemptions: Vec<Exemption>,
}

/// An entry of `NO_PROXY`.
#[derive(Clone)]
struct Exemption {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Clone)]
enum Hosts {
    All,
    Range(IpNet),
    /// A name, and all below it.
    Domain(String),
    /// All that end in this, which begins with a dot.
    Subdomains(String),
}

impl Proxies {
    pub(super) fn for_api_servers() -> Self {
        Self::read(|name| env::var(name).ok(), None)
    }

    /// For downloads and registries, where `ALL_PROXY` counts too, as it does for curl.
    pub fn for_downloads() -> Self {
        Self::read(|name| env::var(name).ok(), Some("ALL_PROXY"))
    }

    fn read(look_up: impl Fn(&str) -> Option<String>, fallback: Option<&str>) -> Self {
        let variable = |name: &str| {
            let is_set = |value: &String| !value.trim().is_empty();
            [name.into(), name.to_lowercase()].into_iter().find_map(|name| Some((look_up(&name).filter(is_set)?, name)))
        };
        let proxy = |name| {
            let (value, name) = variable(name).or_else(|| variable(fallback?))?;
            Some(address(&value).map_err(|fault| fault.about(name)))
        };
        let (entries, _) = variable("NO_PROXY").unwrap_or_default();
        let exemptions = entries.to_lowercase().split(',').filter_map(|entry| Exemption::parse(entry.trim())).collect();
        Self { http: proxy("HTTP_PROXY"), https: proxy("HTTPS_PROXY"), exemptions }
    }

    /// The proxy on the way to `url`. One that cannot be used is an error, and no licence to go around it.
    pub fn to(&self, url: &Url) -> Result<Option<Url>, Fault> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let address = host.parse::<IpAddr>().ok().map(|address| address.to_canonical());
        let is_exempt = host == "localhost"
            || address.is_some_and(|address| address.is_loopback())
            || self.exemptions.iter().any(|exemption| exemption.covers(host, address, url.port_or_known_default()));
        let proxy = if url.scheme() == "https" { &self.https } else { &self.http };
        proxy.clone().filter(|_| !is_exempt).transpose()
    }

    /// Has a client follow these rules, in place of its library's own.
    pub fn steer(&self, client: ClientBuilder) -> ClientBuilder {
        let proxies = self.clone();
        client.proxy(Proxy::custom(move |url| proxies.to(url).ok().flatten()))
    }
}

/// A proxy as people write it: perhaps with no scheme, and with a password that is not escaped. No error quotes it.
pub(super) fn address(text: &str) -> Result<Url, Fault> {
    let is_scheme = |(scheme, _): &(&str, _)| scheme.chars().all(|letter| letter.is_ascii_alphanumeric());
    let (scheme, rest) = text.trim().split_once("://").filter(is_scheme).unwrap_or(("http", text.trim()));
    let (login, host) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (user, password) = login.split_once(':').map_or((login, None), |(user, password)| (user, Some(password)));
    let assemble = || {
        let mut url = Url::parse(&format!("{scheme}://{host}")).ok()?;
        url.set_username(user).and_then(|()| url.set_password(password)).ok()?;
        matches!(url.scheme(), "http" | "https").then_some(url)
    };
    assemble().ok_or_else(|| {
        Fault::new("this is not the address of an HTTP or HTTPS proxy").help("write it like http://proxy.example:3128")
    })
}

impl Exemption {
    /// As in Go, an entry that makes no sense exempts nothing.
    fn parse(entry: &str) -> Option<Self> {
        let (host, port) = match entry.rsplit_once(':') {
            Some((host, port)) if !host.contains(':') || host.ends_with(']') => (host, Some(port.parse().ok()?)),
            _ => (entry, None),
        };
        let host = host.trim_matches(['[', ']']);
        let range = host.parse().or_else(|_| host.parse::<IpAddr>().map(|address| address.to_canonical().into()));
        let hosts = match (range, host) {
            (Ok(range), _) => Hosts::Range(range),
            (_, "") => return None,
            (_, "*") => Hosts::All,
            _ if host.starts_with("*.") || host.starts_with('.') => Hosts::Subdomains(host.replacen("*.", ".", 1)),
            _ => Hosts::Domain(host.into()),
        };
        Some(Self { hosts, port })
    }

    fn covers(&self, host: &str, address: Option<IpAddr>, port: Option<u16>) -> bool {
        let covers_host = match (&self.hosts, address) {
            (Hosts::All, _) => true,
            (Hosts::Range(range), Some(address)) => range.contains(&address),
            (Hosts::Domain(domain), None) => {
                host.strip_suffix(domain).is_some_and(|below| below.is_empty() || below.ends_with('.'))
            }
            (Hosts::Subdomains(ending), None) => host.ends_with(ending),
            _ => false,
        };
        covers_host && self.port.is_none_or(|own| Some(own) == port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(variables: &[(&str, &str)], url: &str) -> Result<Option<String>, Fault> {
        let look_up = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
        Ok(Proxies::read(look_up, None).to(&url.parse().unwrap())?.map(String::from))
    }

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        for (no_proxy, exempt, proxied) in [
            ("", "localhost 127.0.0.2:6443 [::1]", "a.example 10.0.0.1"),
            (",10.0.0.0/8,localhost,", "10.1.2.3:6443 [::ffff:10.0.0.1]", "11.0.0.1 a.example"),
            ("10.1.2.3/8, fd00::/64", "10.9.9.9 [fd00::5]:6443", "[fd01::5]"),
            ("Corp.Example", "corp.example a.b.CORP.example:6443", "acorp.example corp.example.org"),
            (".corp.example,*.lab.example", "a.corp.example a.lab.example", "corp.example lab.example"),
            ("a.example:6443,b.example:443", "a.example:6443 b.example", "a.example b.example:6443"),
            ("10.0.0.1:6443,[fd00::1]:6443,fd00::2", "10.0.0.1:6443 [fd00::1]:6443 [fd00::2]", "10.0.0.1 [fd00::1]"),
            ("a.example, *", "b.example 10.0.0.1", ""),
            ("10.0.0.0/99,:80,<local>,10.*,0.1,http://b.example,a.example", "a.example", "10.0.0.1 b.example"),
        ] {
            let variables = [("HTTPS_PROXY", "proxy:3128"), ("no_proxy", no_proxy)];
            for (hosts, expected) in [(exempt, None), (proxied, Some("http://proxy:3128/"))] {
                for host in hosts.split_whitespace() {
                    let found = route(&variables, &format!("https://{host}")).unwrap();
                    assert_eq!(found.as_deref(), expected, "{host} with {no_proxy}");
                }
            }
        }
    }

    #[test]
    fn each_scheme_has_its_variable_and_an_empty_one_is_not_set() {
        let variables = [("HTTPS_PROXY", ""), ("https_proxy", "a"), ("HTTP_PROXY", "b"), ("http_proxy", "c")];
        assert_eq!(route(&variables, "https://x").unwrap().unwrap(), "http://a/");
        assert_eq!(route(&variables, "http://x").unwrap().unwrap(), "http://b/");
        assert_eq!(route(&[("HTTP_PROXY", "a"), ("ALL_PROXY", "b")], "https://x"), Ok(None));
    }

    #[test]
    fn a_password_need_not_be_escaped() {
        for (text, url) in [
            ("u:p@proxy:1", "http://u:p@proxy:1/"),
            (" HTTPS://u:a%40b@proxy/\n", "https://u:a%40b@proxy/"),
            ("u:a@b/c#d e://f@[fd00::1]:1", "http://u:a%40b%2Fc%23d%20e%3A%2F%2Ff@[fd00::1]:1/"),
        ] {
            assert_eq!(address(text).unwrap().as_str(), url);
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_fails_only_what_would_go_through_it() {
        for proxy in ["socks5://u:hush@proxy", "http://u:hush@proxy:port", "u:hush@"] {
            let variables = [("https_proxy", proxy), ("NO_PROXY", "near")];
            let said = route(&variables, "https://far").unwrap_err().to_string();
            assert!(said.starts_with("https_proxy: ") && !said.contains("hush"), "{said}");
            assert_eq!(route(&variables, "https://near"), Ok(None));
        }
    }
}
