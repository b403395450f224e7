//! Checks of the machine itself.

use std::thread::available_parallelism;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::manifests::etcd::{CLIENT_PORT, PEER_PORT};
use nodectl_cluster::plan::Plan;
use nodectl_cluster::record::NodeAgent;
use nodectl_host::services::{self, KubeletState};
use nodectl_host::{addresses, cgroups, machine, ports};

use super::{Checks, manifests, named_after};
use crate::setup::Setup;
use crate::suspicions;

const MIN_KERNEL: (u32, u32) = (5, 8);
const MIN_CPUS: usize = 2;
const MIN_MEMORY_MIB: u64 = 1700;

pub fn privileges(checks: &mut Checks) {
    require_root().unwrap_or_else(|fault| checks.fail("IsPrivilegedUser", fault));
}

pub fn require_root() -> Result<(), Fault> {
    if machine::is_root() {
        Ok(())
    } else {
        Err(Fault::new("this must run as root").help("put sudo before the command"))
    }
}

/// The agent runs from wherever this command does.
pub fn executable(checks: &Checks) {
    if let Some(path) = services::exposed_part_of_executable() {
        let message =
            format!("the agent will run as root from a file that others can replace, through {}", path.display());
        let help = "install nodectl where only root can write, such as /usr/local/bin, and run it from there";
        checks.warn("Executable", Fault::new(message).help(help));
    }
}

/// What every node needs.
pub async fn any_node(checks: &mut Checks<'_>, agent: NodeAgent) -> Result<()> {
    fit_for(checks, agent);
    match (agent, services::kubelet_state().await?) {
        (NodeAgent::Embedded, KubeletState::Working) => {
            let help = "if this host is a node already, `nodectl agent switch embedded` changes its agent, and \
                        `nodectl reset` clears it; to keep the kubelet, pass --node-agent=kubelet";
            checks.fail("Service-Kubelet", Fault::new("kubelet.service is at work on this host").help(help));
        }
        (NodeAgent::Kubelet, KubeletState::Absent) => {
            checks.fail("Service-Kubelet", no_kubelet(", or leave out --node-agent=kubelet"));
        }
        _ => {}
    }
    Ok(())
}

pub fn no_kubelet(other_way: &str) -> Fault {
    Fault::new("there is no kubelet.service on this host")
        .help(format!("install the kubelet with its systemd unit{other_way}"))
}

/// What an agent needs of the machine, whichever one runs there now.
pub fn fit_for(checks: &mut Checks, agent: NodeAgent) {
    controllers(checks);
    if machine::kernel_release().is_some_and(|release| release < MIN_KERNEL) {
        let fault = Fault::new(format!("the kernel is older than {}.{}", MIN_KERNEL.0, MIN_KERNEL.1));
        checks.fail("SystemVerification", fault.help("nodectl needs its calls to delete without crossing a mount"));
    }
    executable(checks);
    if machine::has_swap() {
        let help = match agent {
            NodeAgent::Embedded => "pods may be swapped out; `swapoff -a` turns it off until the next boot",
            NodeAgent::Kubelet => "the kubelet will not start unless swap is off or failSwapOn is false",
        };
        checks.warn("Swap", Fault::new("swap is on").help(help));
    }
}

/// The ports that the node's agent listens on.
pub async fn agent_ports(checks: &mut Checks<'_>, numbers: impl IntoIterator<Item = u16>, is_rerun: bool) {
    let are_own = is_rerun && services::agent_is_running().await;
    if !are_own {
        numbers.into_iter().for_each(|number| port(checks, number, is_rerun.then_some("kubelet")));
    }
}

/// What a control plane needs. On a rerun its own components hold its ports, and its files are there.
pub async fn control_plane(checks: &mut Checks<'_>, setup: &Setup, is_rerun: bool) -> Result<()> {
    let (files, plan) = (&setup.environment.files, &setup.plan);
    let cpus = available_parallelism().map_or(1, usize::from);
    if cpus < MIN_CPUS {
        checks.fail("NumCPU", Fault::new(format!("a control plane needs {MIN_CPUS} CPUs, and this host has {cpus}")));
    }
    let memory = machine::memory_bytes() >> 20;
    if memory < MIN_MEMORY_MIB {
        let message = format!("a control plane needs {MIN_MEMORY_MIB} MiB of memory, and this host has {memory}");
        checks.fail("Mem", Fault::new(message));
    }
    address(checks, setup).await?;
    manifests::check(checks, files, setup.choices.agent)?;
    let leftover = |what: String| Fault::new(what).help("`nodectl reset` clears what an earlier cluster left here");
    for component in setup.components() {
        let own = is_rerun.then_some(component.name());
        port(checks, setup.health(component, checks.step).await?.port, own);
        if component == Component::Etcd {
            [CLIENT_PORT, PEER_PORT].into_iter().for_each(|number| port(checks, number, own));
        }
        let manifest = component.manifest_path();
        if !is_rerun && files.exists(&manifest) {
            checks.fail(&named_after("FileAvailable", &manifest), leftover(format!("{manifest} already exists")));
        }
    }
    if let Some(directory) = plan.cluster.etcd.local().map(|etcd| &etcd.data_dir)
        && !is_rerun
        && files.list(directory)?.iter().any(|name| name != "lost+found")
    {
        checks.fail(&named_after("DirAvailable", directory), leftover(format!("{directory} is not empty")));
    }
    Ok(())
}

pub fn address_family(checks: &mut Checks, plan: &Plan) -> Result<()> {
    let (address, services) = (plan.local_api()?.ip(), plan.cluster.networking.service_subnet.primary);
    if address.is_ipv4() != services.addr().is_ipv4() {
        let message = format!("an API server at {address} cannot serve the Services of {services}");
        let help = "put a range of the address's own family first in --service-cidr or networking.serviceSubnet";
        checks.fail("AddressFamily", Fault::new(message).help(help));
    }
    Ok(())
}

async fn address(checks: &mut Checks<'_>, setup: &Setup) -> Result<()> {
    address_family(checks, &setup.plan)?;
    let address = setup.plan.local_api()?.ip();
    if !addresses::all_addresses().await?.contains(&address) {
        let fault = Fault::new(format!("the advertise address {address} is on none of this host's interfaces"));
        let help = "etcd cannot listen there; a shared address belongs in controlPlaneEndpoint";
        checks.suspect([fault.help(help).about("AdvertiseAddress")]);
    }
    checks.suspect(suspicions::of_control_plane(&setup.plan).await);
    Ok(())
}

/// `own` names the program that may hold it.
fn port(checks: &mut Checks, number: u16, own: Option<&str>) {
    if !ports::is_taken(number) {
        return;
    }
    let message = match ports::holder(number) {
        Some(holder) if own.is_some_and(|own| own.chars().take(15).eq(holder.name.chars())) => return,
        Some(holder) => format!("port {number} is in use by {} (pid {})", holder.name, holder.pid),
        None => format!("port {number} is in use"),
    };
    checks.fail(&format!("Port-{number}"), Fault::new(message).help("stop what holds it"));
}

fn controllers(checks: &mut Checks) {
    let missing = cgroups::missing_controllers();
    if !missing.is_empty() {
        let fault = Fault::new(format!("these cgroup controllers are missing: {}", missing.join(", ")));
        checks.fail(
            "SystemVerification",
            fault.help("enable them on the kernel's command line, as in cgroup_enable=memory"),
        );
    }
}
