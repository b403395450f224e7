//! `cluster reset`: undoes the cluster on every listed host.

use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::HostRole;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::record::Role;
use serde_json::{Value, json};

use crate::look::inspect;
use crate::plan::{Action, Plan, Stage, Task};
use crate::remote::Remote;
use crate::wanted::Host;
use crate::{Fleet, all, each};

impl Fleet {
    /// Workers go first. Each control plane then leaves etcd while the rest have a quorum.
    pub async fn reset(&self) -> Result<Value> {
        let facts = all(each(self.listed.iter().map(|remote| inspect(remote, true))).await)?;
        let mut nodes =
            Vec::from_iter(self.listed.iter().zip(&facts).filter_map(|(remote, it)| Some((remote, it.node.as_ref()?))));
        nodes.sort_by_key(|(_, node)| (node.host_role() == HostRole::Worker, node.role != Role::FirstControlPlane));

        let (first, authorities) = nodes
            .iter()
            .map(|(remote, node)| (&remote.destination, &node.authorities))
            .find(|(_, it)| !it.is_empty())
            .unzip();
        let strangers =
            nodes.iter().filter(|(_, node)| authorities.is_some_and(|authorities| !node.may_be_of(authorities)));
        let refusal = Fault::new(format!(
            "it is a node of another cluster than {}",
            first.map(ToString::to_string).unwrap_or_default()
        ));
        let refusal = refusal.help("nothing has been reset; take the other cluster's hosts out of the file");
        Faults(strangers.map(|(remote, _)| remote.named(refusal.clone())).collect()).into_result()?;

        let (mut workers, mut control_planes) = (Vec::new(), Vec::new());
        for (remote, node) in nodes.into_iter().rev() {
            let ssh = Some(remote.destination.clone());
            let lane = vec![Task { node: node.name.to_string(), ssh, action: Action::Reset, details: Vec::new() }];
            if node.host_role() == HostRole::Worker {
                workers.insert(0, lane)
            } else {
                control_planes.push(Stage(vec![lane]))
            }
        }
        // A `reset` that fails has still deleted what made the host a node.
        for (remote, facts) in self.listed.iter().zip(&facts).filter(|(_, facts)| facts.has_leftovers) {
            let (node, ssh) = (
                facts.hostname.as_ref().map(ToString::to_string).unwrap_or_default(),
                Some(remote.destination.clone()),
            );
            workers.push(vec![Task { node, ssh, action: Action::Reset, details: Vec::new() }]);
        }
        let stages = (!workers.is_empty()).then_some(Stage(workers)).into_iter().chain(control_planes).collect();
        let plan = Plan { stages, ..Plan::default() };
        if plan.is_empty() {
            self.step.output("No host in the file is a node.");
        } else {
            self.step.output(plan.describe());
            self.confirm("This deletes the cluster, with its pods and all that it has stored. Go on?", "reset").await?;
        }
        for stage in &plan.stages {
            let remotes = Vec::from_iter(stage.tasks().filter_map(|task| Some(self.remote_at(task.ssh.as_ref()?))));
            let reset = async |remote: &Rc<Remote>| {
                let is_it = |host: &Host| host.ssh == remote.destination && host.role == HostRole::ControlPlane;
                let cluster = self.wanted.hosts.iter().any(is_it).then_some(&self.wanted.file.cluster);
                remote.doing("reset it", self.reset_host(remote, cluster)).await
            };
            all(each(remotes.iter().map(reset)).await)?;
        }
        Ok(json!({"steps": plan.steps()}))
    }
}
