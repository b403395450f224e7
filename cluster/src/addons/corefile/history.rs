//! What each CoreDNS has dropped or added, from 1.5.0 to 1.14.7, by the parsers of its plugins at each tag.
//!
//! What is only deprecated, such as `upstream` in `file`, still loads and so is not here.

use Remedy::{Forward, Omit, Refuse, Rename, ResponseImplied, ResponseNamed, Transfer};

use super::Version;
use super::syntax::Directive;

#[derive(Clone, Copy)]
pub enum Remedy {
    /// It has no effect, or only tunes caching, limits or logs.
    Omit,
    /// With what the operator can do.
    Refuse(&'static str),
    Rename(&'static str),
    Forward,
    Transfer,
    ResponseNamed,
    ResponseImplied,
}

pub struct Rule {
    pub version: Version,
    pub is_dropped: bool,
    /// Each is `PLUGIN` or `PLUGIN/OPTION`. Words after either name must be among its arguments.
    patterns: &'static [&'static str],
    pub remedy: Remedy,
}

const fn dropped(version: Version, remedy: Remedy, patterns: &'static [&'static str]) -> Rule {
    Rule { version, is_dropped: true, patterns, remedy }
}

const fn added(version: Version, remedy: Remedy, patterns: &'static [&'static str]) -> Rule {
    Rule { version, is_dropped: false, patterns, remedy }
}

/// Leaving it out would change who gets which answer, and that is the operator's to decide.
const ASK: Remedy = Refuse("remove it");

#[rustfmt::skip]
static RULES: &[Rule] = &[
    dropped((1, 5, 0), Forward, &["proxy"]),
    dropped((1, 5, 0), Rename("reload 0"), &["file/no_reload"]),
    // Here `reload 0` crashes some versions, such as 1.8.4.
    dropped((1, 5, 0), Refuse("write `reload` with a long interval in its place"), &["auto/no_reload"]),
    dropped((1, 7, 0), Refuse("remove it, and serve the federation's zones with forward"), &["federation"]),
    dropped((1, 7, 0), Omit, &["kubernetes/resyncperiod", "kubernetes/upstream"]),
    dropped((1, 8, 0), Omit, &["secondary/upstream"]),
    dropped((1, 8, 0), Transfer, &["kubernetes/transfer to", "file/transfer to", "auto/transfer to", "secondary/transfer to"]),
    dropped((1, 12, 4), ResponseNamed, &["header/set", "header/clear"]),

    added((1, 6, 2), ASK, &["azure", "route53/refresh"]),
    added((1, 6, 3), ASK, &["clouddns", "sign"]),
    added((1, 6, 4), ASK, &["acl"]),
    added((1, 6, 6), ASK, &["bufsize", "cache/serve_stale"]),
    added((1, 6, 8), Omit, &["forward/max_concurrent"]),
    added((1, 6, 8), ASK, &["azure/access", "forward/health_check no_rec"]),
    added((1, 7, 0), ASK, &["dns64"]),
    // It loads from 1.6.5 on, but no plugin hands it a zone.
    added((1, 8, 0), Refuse("write `transfer to` in the plugin that serves the zone"), &["transfer"]),
    added((1, 8, 0), Omit, &["trace/datadog_analytics_rate"]),
    added((1, 8, 1), ASK, &["local"]),
    added((1, 8, 2), ASK, &["acl/filter"]),
    added((1, 8, 4), ASK, &["minimal", "bind/except"]),
    added((1, 8, 5), ASK, &["geoip", "header"]),
    added((1, 8, 5), Refuse("remove the log level"), &["errors/consolidate warning", "errors/consolidate error", "errors/consolidate info", "errors/consolidate debug"]),
    added((1, 8, 7), ASK, &["dns64/allow_ipv4", "route53/aws_endpoint"]),
    added((1, 9, 2), ASK, &["cache/serve_stale verify", "cache/serve_stale immediate", "forward/health_check domain", "geoip/edns-subnet"]),
    added((1, 9, 3), Omit, &["errors/stacktrace"]),
    added((1, 9, 4), Omit, &["cache/disable", "cache/servfail", "trace/zipkin_max_backlog_size", "trace/zipkin_max_batch_interval", "trace/zipkin_max_batch_size"]),
    added((1, 9, 4), ResponseImplied, &["header/response"]),
    added((1, 9, 4), ASK, &["tsig", "header/query", "k8s_external/headless", "dnstap/identity", "dnstap/version"]),
    added((1, 10, 0), ASK, &["view"]),
    added((1, 10, 1), ASK, &["timeouts", "acl/drop", "cache/keepttl", "loadbalance weighted", "template/ederror"]),
    added((1, 11, 0), ASK, &["k8s_external/fallthrough", "rewrite cname", "rewrite/cname", "dnstap/skipverify"]),
    added((1, 11, 1), ASK, &["dnstap/extra"]),
    added((1, 11, 3), ASK, &["rewrite rcode", "rewrite/rcode"]),
    added((1, 11, 4), ASK, &["forward/next", "dnssec/key aws_secretsmanager", "rewrite edns0 revert", "rewrite/edns0 revert"]),
    added((1, 12, 0), Omit, &["multisocket"]),
    added((1, 12, 1), ASK, &["forward/failfast_all_unhealthy_upstreams"]),
    added((1, 12, 2), ASK, &["quic", "file/fallthrough", "kubernetes/multicluster", "ready/monitor"]),
    added((1, 12, 3), Omit, &["kubernetes/startup_timeout"]),
    added((1, 12, 3), ASK, &["grpc/fallthrough", "rewrite edns0 unset", "rewrite/edns0 unset"]),
    added((1, 12, 4), ASK, &["loadbalance/prefer", "etcd/min-lease-ttl", "etcd/max-lease-ttl"]),
    added((1, 13, 0), ASK, &["nomad", "forward/failover"]),
    added((1, 13, 2), ASK, &["forward/max_connect_attempts", "nomad/filter"]),
    added((1, 14, 0), Omit, &["kubernetes/apiserver_qps", "kubernetes/apiserver_burst", "kubernetes/apiserver_max_inflight"]),
    added((1, 14, 0), ASK, &["grpc_server", "https", "https3", "errors/consolidate show_first"]),
    added((1, 14, 1), Omit, &["forward/max_idle_conns"]),
    added((1, 14, 2), ASK, &["proxyproto"]),
    added((1, 14, 3), Omit, &["forward/max_age"]),
    added((1, 14, 3), ASK, &["prometheus/runtime_metrics", "prometheus/tls", "tls/keylog", "tsig/require_opcode"]),
    added((1, 14, 4), ASK, &["file/reload_by_mtime", "forward/next_on_nodata", "forward/resolver", "secondary/fallthrough"]),
    added((1, 14, 5), ASK, &["forward https://", "forward/doh_method", "forward/read_timeout", "local/localhost_prefix", "secondary/catalog", "transfer/source"]),
    added((1, 14, 6), ASK, &["forward/source_address"]),
    added((1, 14, 7), ASK, &["shed", "cache/serve_stale_policy", "hosts/fallthrough_unsupported", "https3/max_connections", "kubernetes/zonal", "tls/acme"]),
];

/// Why `version` does not take this plugin, or this option of it; and the words that it does not take.
pub fn objection(
    version: Version,
    plugin: &Directive,
    option: Option<&Directive>,
) -> Option<(&'static Rule, &'static str)> {
    let offending = |pattern: &'static str| match option {
        Some(option) => pattern.strip_prefix(plugin.name.text)?.strip_prefix('/').filter(|rest| fits(rest, option)),
        None => (!plugin.name.text.contains('/') && fits(pattern, plugin)).then_some(pattern),
    };
    let mut in_force = RULES.iter().filter(|rule| rule.is_dropped == (version >= rule.version));
    in_force.find_map(|rule| Some((rule, rule.patterns.iter().copied().find_map(offending)?)))
}

fn fits(pattern: &str, directive: &Directive) -> bool {
    let has = |wanted: &str| {
        let is_scheme = wanted.ends_with("://");
        directive.arguments.iter().any(|word| word.text == wanted || is_scheme && word.text.starts_with(wanted))
    };
    let mut words = pattern.split(' ');
    // Some plugins, such as header, take their options in any case.
    words.next().is_some_and(|name| name.eq_ignore_ascii_case(directive.name.text)) && words.all(has)
}
