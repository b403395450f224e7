//! Whether a machine could become a node, as far as that shows with no cluster and without changing anything.

use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::node_setup;
use nodectl_cluster::record::Role;

use crate::environment::Environment;
use crate::preflight::{Checks, machine, node, runtime};
use crate::request::Request;
use crate::runner::Step;
use crate::setup::agent::Instructions;
use crate::setup::first_control_plane::settle;
use crate::setup::{control_plane, read_patches, virtual_address};

/// The request's `InitConfiguration` describes the node, whatever its role. A bundle may `bring_runtime`.
pub async fn check(mut request: Request, role: Role, brings_runtime: bool, step: &Step) -> Result<()> {
    request.options.dry_run = true;
    let Request { mut configuration, options } = request;
    let mut setup = settle(Rc::new(Environment::new(&options)), &mut configuration, &options, None).await?;
    setup.choices.role = role;
    let patches = read_patches(&setup.environment.files, &configuration.init.patches, step)?;
    let setup = setup.with(configuration.init.timeouts, patches);
    let kubelet = node_setup::shared_configuration(&setup.plan.cluster, configuration.kubelet.as_ref());
    let instructions = Instructions::new(&setup, &kubelet, step).await?;

    let mut checks = Checks::new(step, &setup.plan.registration.ignore_preflight_errors);
    machine::any_node(&mut checks, setup.choices.agent).await?;
    if setup.is_control_plane() {
        control_plane::rehearse_manifests(&setup, step).await?;
        machine::control_plane(&mut checks, &setup, false).await?;
        if let Some(address) = options.virtual_address.flatten() {
            virtual_address::check(&mut checks, &setup, address, role == Role::FirstControlPlane).await?;
        }
    }
    let (socket, mut runtime_info) = (setup.plan.runtime_socket(), None);
    let will_run = brings_runtime || runtime::has_containerd().await?;
    if runtime::answers(&socket) {
        runtime_info = runtime::examine(&socket, false).await.map_err(|fault| checks.fail("CRI", fault)).ok();
    } else if !socket.is_containerd() || !will_run {
        let help = "install containerd, or pass a bundle that was made with `nodectl bundle create --with-runtime`";
        checks.fail("CRI", Fault::new(format!("there is no container runtime at {socket}")).help(help));
    }
    node::check(&mut checks, &setup, &instructions, runtime_info.as_ref(), false).await?;
    Ok(checks.conclude()?)
}
