//! Tells the operator how to use the new cluster, and how to add nodes to it.

use std::fmt::Write;

use anyhow::Result;
use nodectl_cluster::node_setup::{control_plane_taints, taint_text};
use nodectl_cluster::paths;
use nodectl_cluster::record::PodNetwork;

use super::Init;
use crate::runner::Step;
use crate::tokens::join_command;

pub async fn run(init: &Init, step: &Step) -> Result<()> {
    let (setup, kubeconfig) = (&init.setup, init.kubeconfig_path());
    let token = init.successor.get().or(init.tokens.first().map(|(token, _)| token));
    let token = token.filter(|_| !init.options.skip_token_print).cloned();
    let command = join_command(&setup.environment.kubeconfig(&kubeconfig)?, token)?;
    let command = init.join_command.get_or_init(|| command);

    let mut text = format!("\nTo use the cluster, as root:\n\n  export KUBECONFIG={}\n\n", kubeconfig.display());
    text += match setup.choices.pod_network {
        PodNetwork::Builtin => "Pods use the built-in network. Any CNI add-on that you install replaces it.\n\n",
        PodNetwork::None => "The built-in pod network is off: pods need a CNI add-on.\n\n",
    };
    let taints = control_plane_taints(&setup.plan);
    if !taints.is_empty() {
        let removals: Vec<_> = taints.iter().map(|taint| format!("{}-", taint_text(taint))).collect();
        writeln!(
            text,
            "To let ordinary pods onto this node too:\n\n  kubectl taint node {} {}\n",
            setup.plan.name,
            removals.join(" ")
        )?;
    }
    if init.hides_its_ca.get() {
        let (here, there) = (setup.plan.cluster.pki_file("ca.crt"), paths::PKI_DIR);
        writeln!(
            text,
            "The API server admits nobody anonymous, so first copy {here} into {there} on a host that joins.\n"
        )?;
    }
    let carried =
        if setup.plan.cluster.control_plane_endpoint.is_some() { &init.for_control_planes } else { &init.for_workers };
    if let Some(files) = carried.files() {
        writeln!(text, "A host that joins needs a copy of what its command names, at the same path: {files}\n")?;
    }
    if let Some(for_control_plane) = init.control_plane_command(command) {
        let condition = match init.options.upload_certs {
            true => "within two hours (keep the key secret)",
            false => "that has a copy of this node's CAs and service-account keys",
        };
        writeln!(text, "To add a control plane, run as root on a host {condition}:\n\n  {for_control_plane}\n")?;
    }
    write!(text, "To add a worker, run as root on it:\n\n  {}", init.worker_command(command))?;
    step.output(text);
    Ok(())
}
