//! `nodectl certs`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use jiff::Timestamp;
use nodectl_cluster::config::{ClusterConfiguration, Kind};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::pki::{CertificateKey, Issued};
use nodectl_phases::certificates::{CertificateStatus, Certificates};
use nodectl_phases::runner::Flag;
use serde_json::{Value, json};

use crate::agent::RotateCertificate;
use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags, Given};
use crate::shell::output::{Listing, closely, document, table};
use crate::shell::progress::plain_step;
use crate::shell::terminal::print;

/// Check and renew a node's certificates, or have an external CA sign them
#[derive(Args)]
#[command(visible_alias = "certificates", after_help = "Example:\n  nodectl certs check-expiration")]
pub struct Certs {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print a new key for `init --upload-certs --certificate-key`
    #[command(after_help = "Example:\n  nodectl certs certificate-key")]
    CertificateKey,
    /// Show when each certificate expires, and fail if one has or is missing
    #[command(after_help = "Example:\n  nodectl certs check-expiration -o json")]
    CheckExpiration {
        #[command(flatten)]
        flags: Flags<InCluster>,
        #[command(flatten)]
        listing: Listing,
    },
    /// Issue certificates anew, with the names that they have and new keys
    #[command(after_help = "Example:\n  nodectl certs renew apiserver")]
    Renew {
        /// Which of them
        #[arg(value_parser = renewable_names())]
        certificate: String,
        #[command(flatten)]
        flags: Flags<InCluster>,
    },
    /// Make keys, and requests for an external CA to sign
    #[command(after_help = "Example:\n  nodectl certs generate-csr --config cluster.yaml")]
    GenerateCsr(Flags<OnDisk>),
    /// Check the certificates that an external CA has signed, and put each in its place
    #[command(after_help = "Example:\n  nodectl certs import signed/ --config cluster.yaml")]
    Import {
        /// It holds NAME.crt for each NAME.csr, and the CAs as ca.crt, front-proxy-ca.crt and etcd/ca.crt
        #[arg(value_name = "DIR")]
        directory: PathBuf,
        #[command(flatten)]
        flags: Flags<OnDisk>,
    },
}

struct InCluster;

impl FlagSet for InCluster {
    const FLAGS: &[Flag] = &[Flag::CertDir, Flag::Config, Flag::Kubeconfig];
}

struct OnDisk;

impl FlagSet for OnDisk {
    const FLAGS: &[Flag] = &[Flag::CertDir, Flag::Config, Flag::KubeconfigDir];
}

const KINDS: &[Kind] = &[Kind::Init, Kind::Cluster];

impl Certs {
    pub async fn run(self, session: &Session) -> Result<()> {
        let configured = async |given: &Given| Certificates::configured(given.request(session, KINDS)?).await;
        match self.command {
            Command::CertificateKey => CertificateKey::generate().map(|key| print(key.reveal())).map_err(Into::into),
            Command::CheckExpiration { flags, listing } => {
                report(&open(session, &flags.0).await?.standings()?, &listing)
            }
            Command::Renew { certificate, flags } => {
                let certificates = open(session, &flags.0).await?;
                let mut wanted = certificates.renewable();
                wanted.retain(|issued| certificate == "all" || issued.name() == certificate);
                let why = if certificates.are_a_workers() { "this node is a worker" } else { "etcd is external" };
                anyhow::ensure!(!wanted.is_empty(), "there is no {certificate} to renew, as {why}");
                if certificates.are_a_workers() {
                    return RotateCertificate::default().run(session).await;
                }
                certificates.renew(&wanted, &plain_step()).await
            }
            Command::GenerateCsr(flags) => configured(&flags.0).await?.request_all(&plain_step()).await,
            Command::Import { directory, flags } => {
                configured(&flags.0).await?.import(&directory, flags.0.get(Flag::Config).is_some(), &plain_step())
            }
        }
    }
}

/// By `--config`, or without it by the cluster's own configuration.
pub async fn open(session: &Session, given: &Given) -> Result<Certificates> {
    let request = given.request(session, KINDS)?;
    match given.get(Flag::Config) {
        Some(_) => Certificates::configured(request).await,
        None => Certificates::of_cluster(request, &plain_step()).await,
    }
}

fn renewable_names() -> PossibleValuesParser {
    let names = Issued::all(&ClusterConfiguration::default()).into_iter().map(Issued::name);
    ["all".to_owned()].into_iter().chain(names).collect::<Vec<_>>().into()
}

fn report(standings: &[CertificateStatus], listing: &Listing) -> Result<()> {
    let now = Timestamp::now();
    let left = |expires: Timestamp| expires.duration_since(now).as_secs();
    let (certificates, authorities): (Vec<_>, Vec<_>) = standings.iter().partition(|standing| standing.ca.is_some());
    let entries = |standings: &[&CertificateStatus]| {
        let entry = |standing: &&CertificateStatus| {
            let mut entry = json!({
                "name": standing.name,
                "expirationDate": standing.expires,
                "residualTime": standing.expires.map_or(0, left),
                "externallyManaged": standing.is_external,
                "missing": standing.expires.is_none(),
            });
            if let (Some(ca), Some(_)) = (standing.ca, standing.expires) {
                entry["caName"] = ca.name().into();
            }
            entry
        };
        standings.iter().map(entry).collect::<Value>()
    };
    let row = |standing: &&CertificateStatus| match standing.expires {
        Some(expires) => [
            standing.name.clone(),
            expires.strftime("%b %d, %Y %H:%M UTC").to_string(),
            closely(left(expires)),
            standing.ca.map(|ca| ca.name()).unwrap_or_default(),
            if standing.is_external { "yes" } else { "no" }.into(),
        ],
        None => [format!("!MISSING! {}", standing.name), String::new(), String::new(), String::new(), String::new()],
    };
    let fields = json!({"certificates": entries(&certificates), "certificateAuthorities": entries(&authorities)});
    listing.output.print(&[document("CertificateExpirationInfo", fields)], || {
        let heading = ["CERTIFICATE", "EXPIRES", "RESIDUAL TIME", "CERTIFICATE AUTHORITY", "EXTERNALLY MANAGED"];
        let rows =
            authorities.iter().map(row).map(|[name, expires, left, _, is_external]| [name, expires, left, is_external]);
        let authorities = table(["CERTIFICATE AUTHORITY", "EXPIRES", "RESIDUAL TIME", "EXTERNALLY MANAGED"], rows);
        format!("{}\n{authorities}", table(heading, certificates.iter().map(row)))
    })?;

    let fault = |standing: &CertificateStatus| match standing.expires {
        None if !standing.is_optional => Some(Fault::new(format!("{} is missing", standing.name))),
        Some(expires) if expires < now => Some(Fault::new(format!("{} expired at {expires}", standing.name))),
        _ => None,
    };
    Ok(Faults(standings.iter().filter_map(fault).collect()).into_result()?)
}
