//! `nodectl move`

use std::net::IpAddr;

use anyhow::Result;
use clap::{ArgGroup, Args};
use nodectl_cluster::config::Kind;
use nodectl_cluster::names::Endpoint;
use nodectl_phases::relocation;
use nodectl_phases::runner::Flag;

use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags};
use crate::shell::progress::plain_step;

/// Give this node a new address, or point it at the cluster's
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl move --address 192.0.2.7")]
#[command(group(ArgGroup::new("goal").required(true).multiple(true)))]
pub struct Move {
    /// The node's new address, which the host must have; it need not have the old one
    #[arg(long, value_name = "IP", group = "goal")]
    address: Option<IpAddr>,
    /// Where the cluster now is, for a node that has not followed it by itself
    #[arg(id = "endpoint", long = "control-plane-endpoint", value_name = "HOST[:PORT]", group = "goal")]
    endpoint: Option<Endpoint>,
    #[command(flatten)]
    flags: Flags<Self>,
}

impl FlagSet for Move {
    const FLAGS: &[Flag] = &[Flag::IgnorePreflightErrors, Flag::Yes];
}

impl Move {
    pub async fn run(self, session: &Session) -> Result<()> {
        let (request, step) = (self.flags.0.request(session, &[Kind::Init])?, plain_step());
        session.signals.expect_retreat();
        if let Some(endpoint) = &self.endpoint {
            relocation::to_endpoint(&request, endpoint, &step).await?;
        }
        if let Some(address) = self.address {
            relocation::to_address(&request, address, &step).await?;
        }
        Ok(())
    }
}
