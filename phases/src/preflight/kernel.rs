//! Forwarding and kernel modules. A new machine has neither, so preflight asks only whether they can be turned on.

use std::net::IpAddr;

use anyhow::Result;
use nodectl_cluster::config::RuntimeSocket;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::record::PodNetwork;
use nodectl_host::files::Files;
use nodectl_host::kernel::{self, Module, Sysctl};
use nodectl_host::services;

use super::{Checks, named_after};
use crate::environment::Environment;
use crate::runner::Step;
use crate::setup::Setup;

/// Fails where [`prepare`] would leave the host unable to carry pods' packets.
pub async fn check(checks: &mut Checks<'_>, setup: &Setup) -> Result<()> {
    for setting in kernel::forwarding(setup.plan.cluster.networking.families()).await? {
        if let Err(error) = setting.rehearse() {
            let fault = Fault::new("this host does not forward packets").evidence(vec![format!("{error:#}")]);
            let help = "turn that on from outside this host's container, or give its kernel that address family";
            checks.fail(&named_after("FileContent", setting.path()), fault.help(help));
        }
        warn_if_overruled(checks, &setting);
    }
    if setup.choices.pod_network == PodNetwork::Builtin
        && let Err(error) = Module::BridgeNetfilter.find().await
    {
        checks.fail("PodNetwork", unloadable(&error));
    }
    Ok(())
}

pub fn warn_if_overruled(checks: &Checks, setting: &Sysctl) {
    if let Some(place) = setting.overruled_at(&Files::default()) {
        let fault = Fault::new(format!("a boot, or `sysctl --system`, will undo {setting}")).at(place);
        checks.warn("Sysctl", fault.help("delete that line"));
    }
}

/// Readies the host for pods, now and at every later boot. Whatever must work was checked, or ignored, in preflight.
pub async fn prepare(
    environment: &Environment,
    families: impl IntoIterator<Item = IpAddr>,
    socket: &RuntimeSocket,
    step: &Step,
) -> Result<()> {
    let prepare = async {
        for module in Module::ALL {
            module.load().await.unwrap_or_else(|error| step.warn(unloadable(&error)));
        }
        let settings = kernel::forwarding(families).await?;
        let apply = |setting: &Sysctl| setting.apply().map(|()| step.note(format!("set {setting}")));
        if let Err(error) = settings.iter().filter(|setting| !setting.holds()).try_for_each(apply) {
            step.warn(Fault::new(format!("{error:#}")));
        }
        let containerd = async { if socket.is_containerd() { services::enable_containerd().await } else { Ok(()) } };
        for error in [kernel::persist(&settings), containerd.await].into_iter().filter_map(Result::err) {
            step.warn(Fault::new("this node may not work after its next boot").evidence(vec![format!("{error:#}")]));
        }
        Ok(())
    };
    environment.act(step, "load kernel modules and turn on forwarding, for later boots too", prepare).await
}

fn unloadable(error: &anyhow::Error) -> Fault {
    Fault::new(format!("{error:#}")).help("install the running kernel's modules, or boot the kernel that is installed")
}
