//! Whether the cluster's address ranges keep clear of each other, and of what this host already uses.

use anyhow::Result;
use nodectl_cluster::config::{Networking, Subnets, overlap};
use nodectl_cluster::fault::Fault;
use nodectl_host::addresses;
use nodectl_host::networks::{self, Network, Usage};

use super::Checks;

const CHECK: &str = "SubnetOverlap";
const PODS: (&str, &str) = ("pod", "--pod-network-cidr or networking.podSubnet");
const SERVICES: (&str, &str) = ("service", "--service-cidr or networking.serviceSubnet");

/// Other pod networks may cope, since the controller-manager gives no node a range that Services have.
pub fn check_each_other(checks: &mut Checks, networking: &Networking, is_builtin: bool) {
    for pods in networking.pod_subnet.iter().flat_map(Subnets::iter) {
        for services in networking.service_subnet.iter().filter(|services| overlap(services, &pods)) {
            let fault = Fault::new(format!("the pod subnet {pods} overlaps the service subnet {services}"))
                .help("give a new cluster's pods and Services ranges that are apart");
            if is_builtin { checks.fail(CHECK, fault) } else { checks.warn(CHECK, fault) }
        }
    }
}

/// A range that takes in the host's own address or its gateway cannot work. One that only hides part of a wider
/// network may be meant. So may the default range of Services, of whose million addresses only a few are ever used.
pub async fn check_host(checks: &mut Checks<'_>, networking: &Networking, is_builtin: bool) -> Result<()> {
    let (used, main_addresses) = (networks::all().await?, addresses::default_addresses().await?);
    let pods = networking.pod_subnet.iter().flat_map(Subnets::iter).map(|range| (PODS, range));
    for ((kind, setting), range) in pods.chain(networking.service_subnet.iter().map(|range| (SERVICES, range))) {
        let is_add_ons = |network: &Network| {
            !is_builtin && (network.is_of_add_on() || network.usage == Usage::Route && range.contains(&network.range))
        };
        let Some(worst) = used.iter().find(|network| overlap(&range, &network.range) && !is_add_ons(network)) else {
            continue;
        };
        // An add-on's link may have a name that is not known here.
        let is_hosts = is_builtin || worst.usage == Usage::Gateway || main_addresses.contains(&worst.range.addr());
        let fault = Fault::new(format!("the {kind} subnet {range} overlaps {worst}"));
        let advice = format!("give a new cluster another range with {setting}");
        if worst.is_of_add_on() {
            let help = format!("if an earlier pod network left that link, run `ip link delete {}`", worst.link);
            checks.fail(CHECK, fault.help(help));
        } else if worst.usage <= Usage::Gateway && is_hosts && range != Subnets::SERVICES.primary {
            checks.fail(CHECK, fault.help(format!("{advice}, or move this host")));
        } else {
            let help = format!("a machine that has the address of a pod or a Service cannot be reached; {advice}");
            checks.warn(CHECK, fault.help(help));
        }
    }
    Ok(())
}
