//! Gives a running cluster a virtual address, or another, or takes it away.

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::{Endpoint, Host};
use nodectl_cluster::settings::Settings;
use nodectl_cluster::virtual_address::VirtualAddress;
use serde_json::Value;

use super::NO_AGENT;
use super::proposal::Proposal;
use crate::clients::api::Api;
use crate::preflight::Checks;
use crate::runner::Step;
use crate::setup::{Setup, virtual_address};

pub struct AddressChange {
    old: Option<VirtualAddress>,
    pub new: Option<VirtualAddress>,
    /// The cluster's endpoint until now.
    endpoint: Option<Endpoint>,
}

impl AddressChange {
    pub fn between(stored: &Settings, wanted: &Settings) -> Result<Option<Self>> {
        let (old, new) =
            (VirtualAddress::of(&stored.own_keys()).ok().flatten(), VirtualAddress::of(&wanted.own_keys())?);
        let endpoint = stored.cluster()?.control_plane_endpoint;
        Ok((old != new).then_some(Self { old, new, endpoint }))
    }

    pub async fn check(&self, checks: &mut Checks<'_>, setup: &Setup) -> Result<()> {
        if let Some(old) = self.old.filter(|old| is_at(self.endpoint.as_ref(), *old)) {
            let help = format!(
                "first apply controlPlaneEndpoint: {} with no virtual address named, and then this",
                setup.plan.local_api()?
            );
            let fault = Fault::new(format!("the nodes reach the cluster at {old}, so it cannot be given up"));
            checks.refuse("VirtualAddress", fault.help(help));
        }
        let Some(new) = self.new else { return Ok(()) };
        if setup.environment.record()?.is_none() {
            let fault = Fault::new(format!("{} cannot hold a virtual address", setup.plan.name));
            checks.refuse("VirtualAddress", fault.help(NO_AGENT));
        }
        virtual_address::check(checks, setup, new, true).await
    }

    /// For once the key is stored.
    pub async fn carry_out(&self, setup: &Setup, api: &Api, step: &Step) -> Result<()> {
        let Some(new) = self.new else { return Ok(()) };
        wait_until_held(setup, api, new, step).await
    }

    pub fn rights(&self) -> Vec<Value> {
        self.new.into_iter().flat_map(|_| VirtualAddress::rights()).collect()
    }
}

pub async fn wait_until_held(setup: &Setup, api: &Api, address: VirtualAddress, step: &Step) -> Result<()> {
    let wait = virtual_address::wait_until_held(setup, api, address, step);
    setup.environment.act(step, "wait for the virtual address", wait).await
}

/// Nobody uses a new address until it is the endpoint.
pub fn advise(Proposal { setup, publication, .. }: &Proposal, step: &Step) {
    let new = publication.as_ref().and_then(|it| it.virtual_address.as_ref()?.new);
    if let Some(new) = new.filter(|new| !is_at(setup.plan.cluster.control_plane_endpoint.as_ref(), *new)) {
        step.output(format!(
            "To have the nodes use {new}, run `nodectl config apply --control-plane-endpoint {new}`, or have the \
             endpoint's name resolve to it."
        ));
    }
}

fn is_at(endpoint: Option<&Endpoint>, address: VirtualAddress) -> bool {
    endpoint.is_some_and(|endpoint| endpoint.host == Host::from(address.ip()))
}
