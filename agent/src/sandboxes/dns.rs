//! A pod's resolv.conf, from its dnsPolicy and dnsConfig.

use std::collections::HashSet;

use nodectl_cluster::kubelet::Settings;
use nodectl_host::runtime::cri::DnsConfig;

use crate::pod::Pod;

/// What resolvers take.
const MOST_SERVERS: usize = 3;
const MOST_SEARCHES: usize = 32;

/// `host_resolver` is the text of the node's file, if it has been told to use one.
pub fn config(pod: &Pod, settings: &Settings, host_resolver: Option<&str>) -> DnsConfig {
    let mut config = as_asked(pod, settings, host_resolver);
    config.servers.truncate(MOST_SERVERS);
    config.searches.truncate(MOST_SEARCHES);
    config
}

/// The reason and the message for each way in which the pod gets other than it asked for.
pub fn warnings(pod: &Pod, settings: &Settings, host_resolver: Option<&str>) -> Vec<(&'static str, String)> {
    let DnsConfig { servers, searches, .. } = as_asked(pod, settings, host_resolver);
    let lists = [
        ("Nameserver", "nameservers", servers, MOST_SERVERS),
        ("Search Line", "search paths", searches, MOST_SEARCHES),
    ];
    let cut = lists.into_iter().filter(|(.., list, most)| list.len() > *most).map(|(title, items, list, most)| {
        let kept = list[..most].join(" ");
        (
            "DNSConfigForming",
            format!("{title} limits were exceeded, some {items} have been omitted, these are applied: {kept}"),
        )
    });
    let lacks_server = uses_cluster_dns(pod) && settings.cluster_dns.is_empty();
    let fallback = || ("MissingClusterDNS", "the node has no clusterDNS, so the pod gets the dnsPolicy Default".into());
    cut.chain(lacks_server.then(fallback)).collect()
}

fn uses_cluster_dns(pod: &Pod) -> bool {
    match pod.spec.dns_policy.as_deref() {
        Some("ClusterFirstWithHostNet") => true,
        Some("ClusterFirst") | None => !pod.on_host_network(),
        Some(_) => false,
    }
}

fn as_asked(pod: &Pod, settings: &Settings, host_resolver: Option<&str>) -> DnsConfig {
    let host = host_resolver.map_or_else(|| parse("nameserver 127.0.0.1"), parse);

    let mut config = if pod.spec.dns_policy.as_deref() == Some("None") {
        DnsConfig::default()
    } else if uses_cluster_dns(pod) && !settings.cluster_dns.is_empty() {
        let own = |domain| [format!("{}.svc.{domain}", pod.namespace), format!("svc.{domain}"), String::clone(domain)];
        DnsConfig {
            servers: settings.cluster_dns.iter().map(ToString::to_string).collect(),
            searches: settings.cluster_domain.iter().flat_map(own).chain(host.searches).collect(),
            options: vec!["ndots:5".into()],
        }
    } else {
        host
    };
    if let Some(extra) = &pod.spec.dns_config {
        config.servers.extend(extra.nameservers.iter().flatten().cloned());
        config.searches.extend(extra.searches.iter().flatten().cloned());
        for option in extra.options.iter().flatten() {
            let name = option.name.as_deref().unwrap_or_default();
            let value = option.value.as_deref().filter(|value| !value.is_empty());
            set_option(&mut config, value.map_or(name.into(), |value| format!("{name}:{value}")));
        }
    }
    for list in [&mut config.servers, &mut config.searches] {
        let mut seen = HashSet::new();
        list.retain(|entry| seen.insert(entry.clone()));
    }
    config
}

fn parse(text: &str) -> DnsConfig {
    let mut config = DnsConfig::default();
    for line in text.lines() {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with(['#', ';']));
        match words.next() {
            Some("nameserver") => config.servers.extend(words.next().map(Into::into)),
            Some("search") => {
                let domains = words.map(|domain| domain.trim_end_matches('.')).filter(|domain| !domain.is_empty());
                config.searches = domains.map(Into::into).collect();
            }
            Some("options") => words.for_each(|option| set_option(&mut config, option.into())),
            _ => {}
        }
    }
    config
}

fn set_option(config: &mut DnsConfig, option: String) {
    config.options.retain(|earlier| earlier.split(':').next() != option.split(':').next());
    config.options.push(option);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_policy_picks_its_resolver() {
        let settings = Settings::parse(&json!({"clusterDNS": ["10.96.0.10"], "clusterDomain": "c"})).unwrap();
        let host = "# note\nnameserver 192.0.2.1\nsearch old\nsearch lan. . # note\noptions edns0";
        let extra =
            json!({"nameservers": ["192.0.2.2"], "searches": ["lan"], "options": [{"name": "ndots", "value": "1"}]});
        let cases = [
            (json!({}), "10.96.0.10 | space.svc.c svc.c c lan | ndots:5"),
            (json!({"hostNetwork": true}), "192.0.2.1 | lan | edns0"),
            (
                json!({"hostNetwork": true, "dnsPolicy": "ClusterFirstWithHostNet"}),
                "10.96.0.10 | space.svc.c svc.c c lan | ndots:5",
            ),
            (json!({"dnsPolicy": "Default"}), "192.0.2.1 | lan | edns0"),
            (json!({"dnsConfig": extra}), "10.96.0.10 192.0.2.2 | space.svc.c svc.c c lan | ndots:1"),
            (json!({"dnsPolicy": "None", "dnsConfig": extra}), "192.0.2.2 | lan | ndots:1"),
        ];
        for (spec, expected) in cases {
            let DnsConfig { servers, searches, options } = config(&Pod::example(spec), &settings, Some(host));
            assert_eq!([servers, searches, options].map(|list| list.join(" ")).join(" | "), expected);
        }
    }
}
