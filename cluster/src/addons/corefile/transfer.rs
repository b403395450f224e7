//! Outgoing zone transfers, which CoreDNS 1.8.0 moved from each plugin to a plugin of their own.

use std::collections::BTreeSet;

use super::Plugin;
use super::edits::Edits;
use super::syntax::{Directive, Word};

/// The plugins whose zones `transfer` hands out, and `transfer` itself.
const INVOLVED: [&str; 6] = ["kubernetes", "k8s_external", "file", "auto", "secondary", "transfer"];

/// Writes a `transfer` block after `plugin`, for all its `transfer to` options at once.
pub fn add_block(plugin: &Plugin, edits: &mut Edits) {
    let written = |words: Vec<&Word>| words.iter().flat_map(|word| [" ", word.written]).collect::<String>();
    let (zones, receivers) = (written(zones(plugin.directive).collect()), written(receivers(plugin).collect()));
    if receivers.is_empty() {
        return;
    }
    let span = plugin.directive.span();
    let outer = edits.indentation(span.start);
    let inner = plugin.directive.children.first().map(|option| edits.indentation(option.name.span.start));
    let inner = inner.filter(|inner| inner.len() > outer.len()).map_or_else(|| format!("{outer}    "), String::from);
    let lines = [format!("{outer}transfer{zones} {{"), format!("{inner}to{receivers}"), format!("{outer}}}")];
    edits.add_lines(span.end, &lines);
}

/// A plugin whose zones would go to `plugin`'s receivers too, since `transfer` covers all that lies below a zone.
pub fn exposed<'a>(plugin: &Plugin, server: &Directive, all: &'a [Plugin]) -> Option<&'a Word<'a>> {
    let addresses = |plugin| receivers(plugin).map(|word| word.text).collect::<BTreeSet<_>>();
    let (own_addresses, own_zones) = (addresses(plugin), suffixes(plugin.directive, server));
    let is_covered = |zone: &String| {
        own_zones.iter().any(|own| zone.ends_with(own) || [own, zone].iter().any(|name| name.contains('{')))
    };
    let mut others = all.iter().filter(|other| INVOLVED.contains(&other.directive.name.text));
    let is_exposed =
        |other| addresses(other) != own_addresses && suffixes(other.directive, server).iter().any(is_covered);
    others.find(|other| !own_addresses.is_empty() && is_exposed(other)).map(|other| &other.directive.name)
}

fn receivers<'a>(plugin: &'a Plugin<'a>) -> impl Iterator<Item = &'a Word<'a>> {
    plugin.options.iter().flat_map(|option| match (option.name.text, option.arguments.as_slice()) {
        ("transfer", [direction, addresses @ ..]) if direction.text == "to" => addresses,
        ("to", addresses) => addresses,
        _ => &[],
    })
}

fn zones<'a>(plugin: &'a Directive<'a>) -> impl Iterator<Item = &'a Word<'a>> {
    plugin.arguments.iter().skip(usize::from(plugin.name.text == "file"))
}

/// The plugin's zones, or else the server's, each in a form with which the names below it end.
fn suffixes(plugin: &Directive, server: &Directive) -> Vec<String> {
    let mut words: Vec<_> = zones(plugin).collect();
    if words.is_empty() {
        words.extend([&server.name].into_iter().chain(&server.arguments));
    }
    let suffix = |word: &Word| {
        let zone = word.text.rsplit("://").next().unwrap_or_default();
        match zone.split(':').next().unwrap_or_default().trim_end_matches([',', '.']) {
            // A subnet stands for its reverse zone.
            _ if zone.contains('/') => if zone.contains("::") { ".ip6.arpa" } else { ".in-addr.arpa" }.into(),
            // A snippet that only another file imports may be in any server.
            name if name.is_empty() || name.starts_with('(') => String::new(),
            name => format!(".{}", name.to_lowercase()),
        }
    };
    words.into_iter().map(suffix).collect()
}
