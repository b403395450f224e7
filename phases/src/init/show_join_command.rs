//! Tells the operator how to use the new cluster, and how to add nodes to it.

use std::fmt::Write;

use anyhow::Result;
use nodectl_cluster::node_setup::{control_plane_taints, taint_text};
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
        PodNetwork::Builtin => {
            "Pods use the built-in network, which does not enforce NetworkPolicy. It gives way to any CNI add-on.\n\n"
        }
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
    if let Some(for_control_plane) = init.control_plane_command(command) {
        let condition = match init.options.upload_certs {
            true => "within two hours (keep the key secret)",
            false => "that has a copy of this node's CAs and service-account keys",
        };
        writeln!(text, "To add a control plane, run as root on a host {condition}:\n\n  {for_control_plane}\n")?;
    }
    write!(text, "To add a worker, run as root on it:\n\n  {}", command.worker())?;
    step.output(text);
    Ok(())
}
