//! `nodectl config`

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use clap::{Args, Subcommand, ValueEnum};
use nodectl_cluster::config::{Configuration, Kind};
use nodectl_cluster::fault::Fault;
use nodectl_host::durable::{self, PRIVATE};
use nodectl_host::files::Files;
use nodectl_phases::runner::Flag;
use nodectl_phases::{images, settings, validation};
use serde_json::json;

use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags, Given};
use crate::shell::output::{Listing, document, print_yaml, to_yaml};
use crate::shell::progress::plain_step;
use crate::shell::terminal::{print, print_warning};

/// Change a running cluster's settings; print, check and convert configuration files
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl config print init-defaults > cluster.yaml")]
pub struct Config {
    /// kubeadm takes it here, though only diff and apply ask a cluster
    #[arg(global = true, hide = true, value_name = "FILE", id = "needless-kubeconfig", long = "kubeconfig")]
    kubeconfig: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show what apply would change, and what would restart
    #[command(after_help = "Example:\n  nodectl config diff --config cluster.yaml")]
    Diff(Flags<Diff>),
    /// Store a file's changes in the cluster, and bring this node to the stored settings
    #[command(after_help = "Example:\n  \
        nodectl config apply --config cluster.yaml    on one control plane\n  \
        nodectl config apply                          on each node that it names")]
    Apply(Apply),
    /// Print a configuration to start from
    #[command(after_help = "Example:\n  nodectl config print init-defaults > cluster.yaml")]
    #[command(subcommand)]
    Print(Defaults),
    /// Report every mistake in a configuration
    #[command(after_help = "Example:\n  nodectl config validate --config cluster.yaml")]
    Validate(Validate),
    /// Convert a configuration to kubeadm.k8s.io/v1beta4
    #[command(after_help = "Example:\n  nodectl config migrate --old-config old.yaml --new-config cluster.yaml")]
    Migrate(Migrate),
    /// List or pull the images that a configuration needs
    #[command(after_help = "Example:\n  nodectl config images list --kubernetes-version v1.34.3")]
    #[command(subcommand)]
    Images(Images),
}

struct Diff;

impl FlagSet for Diff {
    const FLAGS: &[Flag] = &[
        Flag::Config,
        Flag::ForceConflicts,
        Flag::IgnorePreflightErrors,
        Flag::Patches,
        Flag::SnapshotInterval,
        Flag::SnapshotsKept,
        Flag::ApproveServingCertificates,
        Flag::NetworkPolicy,
        Flag::PodNetworkPaths,
        Flag::ControlPlaneEndpoint,
        Flag::VirtualAddress,
    ];
}

#[derive(Args)]
struct Apply {
    #[command(flatten)]
    flags: Flags<Self>,
    /// Go on although stored data could no longer be read
    #[arg(id = "force-unreadable", long = "force")]
    is_forced: bool,
}

impl FlagSet for Apply {
    const FLAGS: &[Flag] = &[
        Flag::Config,
        Flag::ForceConflicts,
        Flag::IgnorePreflightErrors,
        Flag::Patches,
        Flag::SnapshotInterval,
        Flag::SnapshotsKept,
        Flag::ApproveServingCertificates,
        Flag::NetworkPolicy,
        Flag::PodNetworkPaths,
        Flag::ControlPlaneEndpoint,
        Flag::VirtualAddress,
        Flag::Yes,
    ];
}

#[derive(Subcommand)]
enum Defaults {
    /// Print the default configuration of init
    #[command(after_help = "Example:\n  nodectl config print init-defaults --component-configs KubeletConfiguration")]
    #[command(name = "init-defaults")]
    Init {
        /// The components' documents to print too
        #[arg(long, value_name = "KINDS", value_delimiter = ',')]
        component_configs: Vec<ComponentKind>,
    },
    /// Print the default configuration of join
    #[command(after_help = "Example:\n  nodectl config print join-defaults > join.yaml")]
    #[command(name = "join-defaults")]
    Join,
    /// Print the default configuration of reset
    #[command(after_help = "Example:\n  nodectl config print reset-defaults > reset.yaml")]
    #[command(name = "reset-defaults")]
    Reset,
    /// Print the default configuration of upgrade
    #[command(after_help = "Example:\n  nodectl config print upgrade-defaults > upgrade.yaml")]
    #[command(name = "upgrade-defaults")]
    Upgrade,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
enum ComponentKind {
    KubeletConfiguration,
    KubeProxyConfiguration,
}

#[derive(Args)]
struct Validate {
    #[command(flatten)]
    flags: Flags<Self>,
    #[command(flatten)]
    _versions: ApiVersions,
}

impl FlagSet for Validate {
    const FLAGS: &[Flag] = &[Flag::Config, Flag::NodeAgent, Flag::PodNetwork];
}

#[derive(Args)]
struct Migrate {
    /// The file to convert
    #[arg(long, value_name = "FILE")]
    old_config: String,
    /// Where to write the result [default: standard output]
    #[arg(long, value_name = "FILE")]
    new_config: Option<PathBuf>,
    #[command(flatten)]
    _versions: ApiVersions,
}

#[derive(Args)]
struct ApiVersions {
    /// Allow experimental API versions, of which there is none at present
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    allow_experimental_api: Option<bool>,
}

#[derive(Subcommand)]
enum Images {
    /// Print the images' names
    #[command(after_help = "Example:\n  nodectl config images list --kubernetes-version v1.34.3")]
    List {
        #[command(flatten)]
        flags: Flags<Listing>,
        #[command(flatten)]
        listing: Listing,
    },
    /// Pull the images into the container runtime
    #[command(after_help = "Example:\n  nodectl config images pull --config cluster.yaml")]
    Pull(Flags<Self>),
}

impl FlagSet for Listing {
    const FLAGS: &[Flag] = &[Flag::Config, Flag::FeatureGates, Flag::ImageRepository, Flag::KubernetesVersion];
}

impl FlagSet for Images {
    const FLAGS: &[Flag] =
        &[Flag::Config, Flag::CriSocket, Flag::FeatureGates, Flag::ImageRepository, Flag::KubernetesVersion];
}

impl Config {
    pub async fn run(self, session: &Session) -> Result<()> {
        if self.kubeconfig.is_some() && !matches!(self.command, Command::Diff(_) | Command::Apply(_)) {
            print_warning(&Fault::new("--kubeconfig has no effect here, as this command does not ask a cluster"));
        }
        let request = |given: &Given| given.request(session, &[Kind::Init, Kind::Cluster]);
        let of_cluster = |given: &Given, is_forced| {
            let mut request = given.request(session, &[Kind::Cluster, Kind::Kubelet, Kind::KubeProxy])?;
            (request.options.kubeconfig, request.options.is_forced) = (self.kubeconfig, is_forced);
            anyhow::Ok(request)
        };
        match self.command {
            Command::Diff(flags) => settings::diff(of_cluster(&flags.0, false)?, &plain_step()).await,
            Command::Apply(Apply { flags, is_forced }) => {
                session.signals.expect_retreat();
                settings::apply(of_cluster(&flags.0, is_forced)?, &plain_step()).await
            }
            Command::Print(defaults) => print_documents(&Configuration::example()?, defaults.kinds()),
            Command::Validate(Validate { flags, .. }) => {
                flags.0.get(Flag::Config).context("name the file with --config")?;
                validation::run(&flags.0.request(session, &Kind::ALL)?, &plain_step()).await?;
                print("ok");
                Ok(())
            }
            Command::Migrate(migrate) => migrate.run(session),
            Command::Images(Images::List { flags, listing }) => {
                let images = images::list(&request(&flags.0)?, &plain_step()).await?;
                listing.output.print(&[document("Images", json!({"images": images}))], || images.join("\n"))
            }
            Command::Images(Images::Pull(flags)) => images::pull(&request(&flags.0)?, &plain_step()).await,
        }
    }
}

impl Defaults {
    fn kinds(self) -> Vec<Kind> {
        let kind = |component| match component {
            ComponentKind::KubeletConfiguration => Kind::Kubelet,
            ComponentKind::KubeProxyConfiguration => Kind::KubeProxy,
        };
        match self {
            Self::Init { component_configs } => {
                [Kind::Init, Kind::Cluster].into_iter().chain(component_configs.into_iter().map(kind)).collect()
            }
            Self::Join => vec![Kind::Join],
            Self::Reset => vec![Kind::Reset],
            Self::Upgrade => vec![Kind::Upgrade],
        }
    }
}

impl Migrate {
    fn run(self, session: &Session) -> Result<()> {
        let mut configuration = Given::default().read_configuration(session, &self.old_config)?;
        configuration.check(&Kind::ALL)?.iter().for_each(print_warning);
        if let Some(endpoint) = &mut configuration.cluster.control_plane_endpoint {
            *endpoint = endpoint.or_port(configuration.init.local_api_endpoint.port());
        }
        let mut kinds: Vec<_> = configuration.kinds().collect();
        // The two go together: a timeout moves from one to the other.
        if kinds.iter().any(|kind| matches!(kind, Kind::Init | Kind::Cluster)) {
            kinds.retain(|kind| !matches!(kind, Kind::Init | Kind::Cluster));
            kinds.splice(..0, [Kind::Init, Kind::Cluster]);
        }
        let Some(path) = self.new_config.filter(|path| path.as_os_str() != "-") else {
            return print_documents(&configuration, kinds);
        };
        let documents: Vec<_> = kinds.into_iter().map(|kind| configuration.document(kind)).collect();
        let (files, text) = (Files::new(session.options().rootfs, false), to_yaml(&documents)?);
        let target = files.resolve(&path);
        let is_special = target.symlink_metadata().is_ok_and(|found| !found.is_file());
        match target.canonicalize() {
            _ if !is_special => files.write(path, text, PRIVATE).map(drop),
            Ok(linked) if linked.is_file() && !target.starts_with("/dev") => durable::write(linked, text, PRIVATE),
            // Such as /dev/stdout, which must be written through and not replaced.
            _ => fs::write(&target, text).with_context(|| format!("cannot write {}", target.display())),
        }
    }
}

fn print_documents(configuration: &Configuration, kinds: Vec<Kind>) -> Result<()> {
    print_yaml(&kinds.into_iter().map(|kind| configuration.document(kind)).collect::<Vec<_>>())
}
