//! What one of the `upgrade` commands takes from an `UpgradeConfiguration`, with the defaults filled in.

use nodectl_cluster::config::{Patches, PullPolicy, Timeouts, UpgradeApply, UpgradeConfiguration};
use nodectl_cluster::upgrade::Consent;
use nodectl_cluster::version::VersionRequest;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Apply,
    Node,
    Diff,
    Plan,
}

pub struct Settings {
    pub command: Command,
    pub version: Option<VersionRequest>,
    pub consent: Consent,
    pub ignored_checks: Vec<String>,
    pub renews_certificates: bool,
    pub upgrades_etcd: bool,
    pub prints_configuration: bool,
    pub patches: Patches,
    pub pull_policy: PullPolicy,
    pub pulls_serially: bool,
    pub timeouts: Timeouts,
}

impl Settings {
    pub fn of(command: Command, configuration: UpgradeConfiguration) -> Self {
        let UpgradeConfiguration { apply, diff, node, plan, timeouts } = configuration;
        // Each of the other sections has some of the fields of `apply`.
        let own = match command {
            Command::Apply => apply,
            Command::Diff => UpgradeApply { kubernetes_version: diff.kubernetes_version, ..apply },
            Command::Node => UpgradeApply {
                // `upgrade apply` has judged the skew for the whole cluster.
                force_upgrade: Some(true),
                certificate_renewal: node.certificate_renewal,
                etcd_upgrade: node.etcd_upgrade,
                ignore_preflight_errors: node.ignore_preflight_errors,
                patches: node.patches,
                image_pull_policy: node.image_pull_policy,
                image_pull_serial: node.image_pull_serial,
                ..UpgradeApply::default()
            },
            Command::Plan => UpgradeApply {
                kubernetes_version: plan.kubernetes_version,
                allow_experimental_upgrades: plan.allow_experimental_upgrades,
                allow_rc_upgrades: plan.allow_rc_upgrades,
                etcd_upgrade: plan.etcd_upgrade,
                ignore_preflight_errors: plan.ignore_preflight_errors,
                print_config: plan.print_config,
                ..UpgradeApply::default()
            },
        };
        Self {
            command,
            version: own.kubernetes_version,
            consent: Consent {
                force: own.force_upgrade.unwrap_or(false),
                experimental: own.allow_experimental_upgrades.unwrap_or(false),
                release_candidates: own.allow_rc_upgrades.unwrap_or(false),
            },
            ignored_checks: own.ignore_preflight_errors.unwrap_or_default(),
            renews_certificates: own.certificate_renewal.unwrap_or(true),
            upgrades_etcd: own.etcd_upgrade.unwrap_or(true),
            prints_configuration: own.print_config.unwrap_or(false),
            patches: own.patches.unwrap_or_default(),
            pull_policy: own.image_pull_policy.unwrap_or(PullPolicy::IfNotPresent),
            pulls_serially: own.image_pull_serial.unwrap_or(true),
            timeouts,
        }
    }
}
