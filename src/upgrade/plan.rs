//! `nodectl upgrade plan`: as text for people, or as kubeadm's `UpgradePlan` with the rest on standard error.

use anyhow::Result;
use clap::Args;
use nodectl_cluster::config::Kind;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::upgrade::{Change, Inventory, Stage, Unfinished, some_of};
use nodectl_cluster::version::KubernetesVersion;
use nodectl_cluster::yaml;
use nodectl_phases::runner::Flag;
use nodectl_phases::upgrade::plan::{self, Offer, Proposal};
use serde_json::{Value, json};

use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags};
use crate::shell::output::{Format, Listing, document, table};
use crate::shell::progress::plain_step;
use crate::shell::terminal::{print, print_aside, print_warning};

const NAMES_IN_A_CELL: usize = 3;
const NAMES_IN_A_LINE: usize = 10;

/// Show what the cluster runs, and where it can go from there
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl upgrade plan\n  nodectl upgrade plan v1.34.3 -o json")]
pub struct Plan {
    #[command(flatten)]
    flags: Flags<Self>,
    #[command(flatten)]
    listing: Listing,
}

impl FlagSet for Plan {
    const FLAGS: &[Flag] = &[
        Flag::AllowExperimentalUpgrades,
        Flag::AllowReleaseCandidateUpgrades,
        Flag::Bundle,
        Flag::Config,
        Flag::EtcdUpgrade,
        Flag::IgnorePreflightErrors,
        Flag::Kubeconfig,
        Flag::PrintConfig,
        Flag::Target,
    ];
}

impl Plan {
    pub async fn run(self, session: &Session) -> Result<()> {
        let plan = plan::run(self.flags.0.request(session, &[Kind::Upgrade])?, &plain_step()).await?;
        let (inventory, is_text) = (&plan.inventory, self.listing.output == Format::Text);
        let mut paragraphs = Vec::new();
        if let Some(configuration) = &plan.configuration {
            paragraphs.push(yaml::to_string(&Kind::Cluster.document(configuration))?);
        }
        if is_text && plan.proposals.iter().all(|proposal| proposal.next.is_err()) {
            let changes = inventory.outlook(None).changes;
            let rows = rows(&changes).map(|[name, nodes, current, _]| [name, nodes, current]);
            paragraphs.push(table(["COMPONENT", "NODE", "CURRENT"], rows));
        }
        paragraphs.extend(inventory.unfinished().map(|unfinished| how_to_finish(&plan, unfinished)));
        let second_round = second_round(&plan);
        let is_settled = plan.proposals.is_empty() && second_round.is_none();
        paragraphs.extend(second_round);
        paragraphs.extend(plan.proposals.iter().flat_map(|proposal| describe(&plan, proposal, is_text)));
        paragraphs.extend(is_settled.then(|| nothing_to_apply(&plan)));
        let text = paragraphs.iter().map(|paragraph| paragraph.trim_end()).collect::<Vec<_>>().join("\n\n");
        if is_text {
            print(text);
        } else {
            self.listing.output.print(&[as_document(&plan)], String::new)?;
            print_aside(text);
        }
        warnings(&plan).iter().for_each(print_warning);
        Ok(())
    }
}

fn describe(plan: &plan::Plan, Proposal { stages, next, doubt }: &Proposal, has_table: bool) -> Vec<String> {
    let inventory = &plan.inventory;
    let mut paragraphs = Vec::from_iter(doubt.as_ref().map(|doubt| format!("Note: {doubt}")));
    paragraphs.extend((stages.len() > 1).then(|| steps(stages)));
    let offer = match next {
        Ok(offer) => offer,
        Err(refusals) => {
            let reasons = indented(refusals);
            paragraphs.extend(stages.first().map(|first| format!("{} cannot be applied yet:{reasons}", name(first))));
            return paragraphs;
        }
    };
    let (version, is_in_doubt) = (&offer.target.cluster.kubernetes_version, doubt.is_some() && stages.len() == 1);
    if has_table {
        let changes =
            table(["COMPONENT", "NODE", "CURRENT", "TARGET"], rows(&inventory.outlook(Some(&offer.target)).changes));
        paragraphs.push(format!("Upgrade to {version}{}:\n{changes}", if is_in_doubt { ", if it exists" } else { "" }));
    }
    paragraphs.extend(stopover(inventory, offer));
    paragraphs.push(images(offer));
    paragraphs.extend((!offer.chores.is_empty()).then(|| format!("To be mended first:{}", indented(&offer.chores))));
    let is_begun = inventory.unfinished().is_some_and(|begun| *begun.version == offer.target.release.version);
    if !is_begun && !is_in_doubt {
        paragraphs.extend(how_to_apply(plan, offer));
    }
    paragraphs
}

fn stopover(inventory: &Inventory, offer: &Offer) -> Option<String> {
    let image = inventory.etcd_stopover(&offer.target)?.etcd_image()?.reference;
    let rounds = if inventory.has_lone_etcd() { "" } else { " That takes a second run on each control plane." };
    Some(format!("Before etcd can leave its minor, the upgrade takes every member to {image}.{rounds}"))
}

fn how_to_apply(plan: &plan::Plan, offer: &Offer) -> Vec<String> {
    let inventory = &plan.inventory;
    let mut paragraphs = Vec::new();
    if let Some(bundle) = plan.bundle.as_ref().filter(|_| offer.is_bundled && inventory.nodes_where(|_| true).len() > 1)
    {
        paragraphs.push(format!("First copy {bundle} to the same path on every node."));
    }
    paragraphs.extend(preload(plan, offer).map(|line| format!("The new kube-proxy needs its image, so run{line}")));
    paragraphs.push(format!("To apply it, run on a control plane:\n  {}", apply_command(offer)));
    let mut others = String::new();
    let (node, is_alone) = (node_command(&offer.flags), inventory.control_planes.len() == 1);
    others.extend((!is_alone).then(|| format!("\n  {node}    on each other control plane")));
    if !is_alone && inventory.etcd_stopover(&offer.target).is_some() {
        others += &format!("\n  {node}    on each control plane once more, for etcd");
    }
    others += &on_workers(inventory, &offer.target.release.version, &node).unwrap_or_default();
    paragraphs.extend((!others.is_empty()).then(|| format!("Then run, one node at a time:{others}")));
    paragraphs.extend(stock_kubelets(inventory, &offer.target.release.version));
    paragraphs
}

/// The last control plane moves the add-ons on every node, before any worker's own turn.
fn preload(plan: &plan::Plan, offer: &Offer) -> Option<String> {
    let bundle = plan.bundle.as_ref().filter(|_| offer.is_bundled)?;
    on_workers(&plan.inventory, &offer.target.release.version, &format!("nodectl bundle load {bundle}"))
}

/// A line with `command`, if any worker is behind.
fn on_workers(inventory: &Inventory, version: &KubernetesVersion, command: &str) -> Option<String> {
    let mut workers = inventory.nodes_not_at(version);
    workers.retain(|name| !inventory.control_planes.contains_key(*name));
    (!workers.is_empty()).then(|| format!("\n  {command}    on {}", some_of(&workers, NAMES_IN_A_LINE)))
}

fn stock_kubelets(inventory: &Inventory, version: &KubernetesVersion) -> Option<String> {
    let nodes = some_of(&inventory.kubelets_not_at(version), NAMES_IN_A_LINE);
    (!nodes.is_empty()).then(|| format!("After its turn, install the kubelet {version} and restart it on {nodes}."))
}

fn second_round(plan: &plan::Plan) -> Option<String> {
    let nodes = some_of(&plan.etcd_under_way, NAMES_IN_A_LINE);
    (!nodes.is_empty() && plan.inventory.unfinished().is_none()).then(|| {
        format!("etcd has yet to reach its next minor. To take it there, run\n  {}    on {nodes}", follow_command(plan))
    })
}

fn steps(stages: &[Stage]) -> String {
    let line = |(stage, number): (&Stage, usize)| {
        let held_back = stage.held_back.as_ref().map(|why| format!(", held back as {}", why.message));
        format!("\n  {number}. {}{}", name(stage), held_back.unwrap_or_default())
    };
    let lines: String = stages.iter().zip(1..).map(line).collect();
    format!("That takes {} upgrades, one minor at a time, each on every node:{lines}", stages.len())
}

fn name(stage: &Stage) -> String {
    stage.version.as_ref().map_or_else(|| format!("1.{}", stage.minor), ToString::to_string)
}

fn indented(faults: &[Fault]) -> String {
    faults.iter().map(|fault| format!("\n{fault}").replace('\n', "\n  ")).collect()
}

fn images(Offer { missing_images, is_bundled, target, .. }: &Offer) -> String {
    let version = &target.release.version;
    match missing_images {
        Ok(missing) if missing.is_empty() => format!("This node has every image of {version}."),
        Ok(missing) => {
            let source = if *is_bundled { "loads from the bundle" } else { "pulls" };
            format!("Missing on this node, which the upgrade {source}:\n  {}", missing.join("\n  "))
        }
        Err(why) => format!("It is not known which images this node lacks: {why}"),
    }
}

fn how_to_finish(plan: &plan::Plan, Unfinished { version, applies_on, followers }: Unfinished) -> String {
    let offer = offers(plan).map(|(_, offer)| offer).find(|offer| offer.target.release.version == *version);
    let flags = offer.map_or(&[][..], |offer| &offer.flags);
    let mut text = format!("The control plane is half-way to {version}. To finish, run");
    text.extend(offer.and_then(|offer| preload(plan, offer)));
    let apply = offer.map_or_else(|| format!("nodectl upgrade apply {version}"), apply_command);
    text.extend(applies_on.map(|node| format!("\n  {apply}    on {node}")));
    if !followers.is_empty() {
        text += &format!("\n  {}    on {}", node_command(flags), some_of(&followers, NAMES_IN_A_LINE));
    }
    text.extend(on_workers(&plan.inventory, version, &node_command(flags)));
    text
}

fn apply_command(Offer { target, flags, .. }: &Offer) -> String {
    format!("nodectl upgrade apply {} {}", target.cluster.kubernetes_version, flags.join(" ")).trim_end().into()
}

/// With those of the flags of `upgrade apply` that it has too.
fn node_command(flags: &[String]) -> String {
    let shared = flags.iter().filter(|flag| !flag.starts_with("--allow-"));
    shared.fold("nodectl upgrade node".into(), |command, flag| format!("{command} {flag}"))
}

/// For a node that only has to follow what the cluster has stored.
fn follow_command(plan: &plan::Plan) -> String {
    node_command(&Vec::from_iter(plan.bundle.as_ref().map(|bundle| format!("--bundle {bundle}"))))
}

fn nothing_to_apply(plan: &plan::Plan) -> String {
    let inventory = &plan.inventory;
    let Some(version) = inventory.configured.version().filter(|it| !inventory.nodes_not_at(it).is_empty()) else {
        return "There is nothing to upgrade.".into();
    };
    let behind = some_of(&inventory.nodes_not_at(version), NAMES_IN_A_LINE);
    let run = format!("The control plane is up to date. Run `{}` on {behind}.", follow_command(plan));
    [run].into_iter().chain(stock_kubelets(inventory, version)).collect::<Vec<_>>().join("\n")
}

/// A row for each node of the control plane, and one for all the agents of a version.
fn rows(changes: &[Change]) -> impl Iterator<Item = [String; 4]> {
    let groups = changes.chunk_by(|a, b| a.name == "kubelet" && b.name == a.name && b.current == a.current);
    groups.map(|group| {
        let (first, nodes) = (&group[0], group.iter().filter_map(|change| change.node).collect::<Vec<_>>());
        [first.name.into(), some_of(&nodes, NAMES_IN_A_CELL), first.current.to_string(), first.new.clone()]
    })
}

fn offers(plan: &plan::Plan) -> impl Iterator<Item = (&Proposal, &Offer)> {
    plan.proposals.iter().filter_map(|proposal| Some((proposal, proposal.next.as_ref().ok()?)))
}

fn warnings(plan: &plan::Plan) -> Vec<Fault> {
    let held = offers(plan).flat_map(|(_, offer)| plan.inventory.outlook(Some(&offer.target)).warnings);
    plan.inventory.outdated_etcd().into_iter().chain(held).collect()
}

fn as_document(plan: &plan::Plan) -> Value {
    let component = |change: &Change| {
        let mut fields =
            json!({"name": change.name, "currentVersion": change.current.to_string(), "newVersion": change.new});
        change.node.into_iter().for_each(|node| fields["nodeName"] = node.into());
        fields
    };
    let upgrade = |(Proposal { stages, doubt, .. }, offer): (&Proposal, &Offer)| {
        let mut description = format!("version in the v1.{} series", offer.target.release.version.minor());
        if let [_, later @ ..] = &stages[..]
            && !later.is_empty()
        {
            description += &format!(", on the way through {}", later.iter().map(name).collect::<Vec<_>>().join(", "));
        }
        description.extend(doubt.as_ref().map(|doubt| format!("; {}", doubt.message)));
        let components: Value = plan.inventory.outlook(Some(&offer.target)).changes.iter().map(component).collect();
        json!({"description": description, "components": components})
    };
    let config_version = |(kind, found): &(Kind, Option<String>)| {
        let (group, preferred) = kind.api_version().split_once('/').unwrap_or_default();
        let current = found.as_deref().and_then(|found| found.rsplit('/').next()).unwrap_or_default();
        json!({
            "group": group,
            "currentVersion": current,
            "preferredVersion": preferred,
            "manualUpgradeRequired": !current.is_empty() && current != preferred,
        })
    };
    let upgrades: Value = offers(plan).map(upgrade).collect();
    document(
        "UpgradePlan",
        json!({"availableUpgrades": upgrades, "configVersions": plan.config_versions.each_ref().map(config_version)}),
    )
}
