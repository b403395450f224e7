//! Carries an operator's Corefile to another CoreDNS, changing only what that one would not load.

mod edits;
mod history;
mod snippets;
mod syntax;
#[cfg(test)]
mod tests;
mod transfer;

use std::collections::BTreeSet;

use edits::Edits;
use history::{Remedy, Rule};
use snippets::Snippets;
use syntax::Directive;

use crate::fault::Faults;

type Version = (u64, u64, u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Migrated {
    pub corefile: String,
    /// One line a change, in the order of the file.
    pub changes: Vec<String>,
}

/// The result depends on `to` alone, since an interrupted upgrade leaves the Corefile ahead of the image. `from` only
/// shapes the advice in an error. Files that the Corefile imports are not seen.
pub fn migrate(corefile: &str, from: (u64, u64, u64), to: (u64, u64, u64)) -> Result<Migrated, Faults> {
    let file = syntax::parse(corefile)?;
    let mut snippets = Snippets::of(&file);
    let mut migration =
        Migration { from, to, edits: Edits::of(corefile), changes: BTreeSet::new(), faults: Faults::default() };
    let (definitions, servers): (Vec<_>, Vec<_>) =
        snippets.expand(&file).into_iter().partition(|top| top.snippet().is_some());
    // A snippet that only an imported file can use is read as a server's plugins.
    for server in servers.into_iter().chain(definitions) {
        if server.snippet().is_some_and(|name| !snippets.may_serve_files(name)) {
            continue;
        }
        let directives = snippets.expand(&server.children).into_iter();
        let plugins: Vec<_> =
            directives.map(|directive| Plugin { directive, options: snippets.expand(&directive.children) }).collect();
        for plugin in &plugins {
            migration.plugin(Place { server, plugins: &plugins, plugin });
        }
    }
    migration.faults.into_result()?;
    let changes = migration.changes.into_iter().map(|(_, change)| change).collect();
    Ok(Migrated { corefile: migration.edits.apply(), changes })
}

struct Plugin<'a> {
    directive: &'a Directive<'a>,
    /// With those that it imports.
    options: Vec<&'a Directive<'a>>,
}

/// A plugin among the others of its server.
#[derive(Clone, Copy)]
struct Place<'a> {
    server: &'a Directive<'a>,
    plugins: &'a [Plugin<'a>],
    plugin: &'a Plugin<'a>,
}

struct Migration<'a> {
    from: Version,
    to: Version,
    edits: Edits<'a>,
    /// By offset. A set, because a snippet is visited once for each import.
    changes: BTreeSet<(usize, String)>,
    faults: Faults,
}

impl Migration<'_> {
    fn plugin(&mut self, place: Place) {
        let Plugin { directive, options } = place.plugin;
        if let Some((rule, words)) = history::objection(self.to, directive, None) {
            self.mend(place, directive, rule, &format!("the plugin `{words}`"));
            return;
        }
        for option in options {
            if let Some((rule, words)) = history::objection(self.to, directive, Some(option)) {
                self.mend(place, option, rule, &format!("`{words}` in {}", directive.name.text));
            }
        }
        let is_emptied = directive.children.iter().all(|option| self.edits.is_gone(option.span()));
        if is_emptied && !directive.children.is_empty() {
            directive.braces.iter().flatten().for_each(|brace| self.edits.remove(brace.span.clone()));
        }
    }

    fn mend(&mut self, place: Place, directive: &Directive, rule: &Rule, subject: &str) {
        let (name, since) = (&directive.name, shown(rule.version));
        let reason = match rule.is_dropped {
            true => format!("was dropped in CoreDNS {since}"),
            false => format!("needs CoreDNS {since} or later"),
        };
        match apply(rule.remedy, place, directive, &mut self.edits) {
            Ok(done) => {
                let change = format!("line {}: {subject} {reason}; {done}", name.line);
                self.changes.insert((name.span.start, change));
            }
            Err(mut help) => {
                if rule.is_dropped == (self.from < rule.version) {
                    help += &format!("; or keep CoreDNS {} with dns.imageTag", shown(self.from));
                }
                let message = format!("the Corefile does not suit CoreDNS {}: {subject} {reason}", shown(self.to));
                self.faults.push(name.fault(message).help(format!("in the ConfigMap kube-system/coredns, {help}")));
            }
        }
    }
}

/// Says what was done, or else what the operator must do.
fn apply(remedy: Remedy, place: Place, directive: &Directive, edits: &mut Edits) -> Result<String, String> {
    let name = &directive.name;
    match remedy {
        Remedy::Refuse(help) => Err(help.into()),
        Remedy::Omit => {
            edits.remove(directive.span());
            Ok("removed it".into())
        }
        Remedy::Rename(new) => {
            edits.replace(name.span.clone(), new);
            Ok(format!("wrote `{new}` in its place"))
        }
        Remedy::Forward if suits_forward(place) => apply(Remedy::Rename("forward"), place, directive, edits),
        Remedy::Forward => Err("rewrite it for forward, which has other options, with a server block a zone".into()),
        Remedy::ResponseNamed => {
            edits.replace(name.span.clone(), &format!("response {}", name.written));
            Ok(format!("wrote `response {}` in its place", name.text))
        }
        Remedy::ResponseImplied => {
            let action = directive.arguments.first().ok_or("write set or clear, and the flags, in its place")?;
            edits.replace(name.span.start..action.span.start, "");
            Ok("removed the word, which older versions imply".into())
        }
        Remedy::Transfer => {
            if let Some(other) = transfer::exposed(place.plugin, place.server, place.plugins) {
                return Err(format!(
                    "write a transfer plugin for just the zones that may be handed out; one for all of these would \
                     also cover those of {} on line {}",
                    other.text, other.line
                ));
            }
            transfer::add_block(place.plugin, edits);
            edits.remove(directive.span());
            Ok("moved its addresses to the transfer plugin".into())
        }
    }
}

/// Whether a `proxy` means the same under the name `forward`, of which a server could long have only one.
fn suits_forward(place: Place) -> bool {
    let is_shared = |option: &&Directive| match option.name.text {
        "policy" => option.arguments.iter().all(|word| matches!(word.text, "random" | "round_robin" | "sequential")),
        name => matches!(name, "except" | "max_fails"),
    };
    let forwarders = place.plugins.iter().filter(|plugin| matches!(plugin.directive.name.text, "proxy" | "forward"));
    forwarders.count() == 1 && place.plugin.options.iter().all(is_shared)
}

fn shown((major, minor, patch): Version) -> String {
    format!("{major}.{minor}.{patch}")
}
