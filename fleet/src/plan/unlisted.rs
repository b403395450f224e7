//! What becomes of all that the cluster has and the file does not.

use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::upgrade::some_of;

use super::stages::{NAMES_SHOWN, Planner};
use super::{Action, Leaving, Task};
use crate::protocol::Survey;

impl Planner<'_> {
    /// Those of nodes that no longer work, and those of nodes whose pods need the new hosts first.
    pub(super) fn removals(&mut self, survey: &Survey) -> Result<(Vec<Task>, Vec<Task>), Faults> {
        let (mut removals, mut faults) = (Vec::new(), Faults::default());
        let removal = |node: &str, ssh, drains, resets| Task {
            node: node.into(),
            ssh,
            action: Action::Remove { drains, resets },
            details: Vec::new(),
        };
        let unlisted =
            self.course.unlisted().filter_map(|(name, state)| Some((name, state, self.findings.leaving.get(name)?)));
        for (name, state, reached) in unlisted {
            match reached {
                Ok(Leaving { ssh, is_still_the_node: true }) => removals.push(removal(name, Some(ssh.clone()), state.is_ready, true)),
                // It may still be Ready for the moment after its reset.
                Ok(_) => removals.push(removal(name, None, false, false)),
                Err(fault) if state.is_ready => faults.push(fault.clone().about(format!("{name} is Ready, and cannot be reset")).help(
                    "list it with the `ssh` that reaches it, and apply that first; or turn it off, and wait until it is NotReady",
                )),
                Err(fault) => {
                    let help = "if it ever comes back, run `nodectl reset` on it, or it will register again";
                    self.plan.warnings.push(fault.clone().about(format!("{name} will not be reset")).help(help));
                    removals.push(removal(name, None, false, false));
                }
            }
        }
        // A listed host that has been installed anew takes its own place.
        let is_replaced =
            |name: &str| self.course.machines.iter().any(|it| it.name.as_str() == name && it.node().is_none());
        let is_listed = |name: &str| self.course.machines.iter().any(|machine| machine.name.as_str() == name);
        let orphans = survey.orphans().filter(|name| self.course.prunes && !is_listed(name));
        let predecessors = survey.etcd.keys().filter(|name| is_replaced(name)).chain(orphans);
        removals.extend(predecessors.map(|name| removal(name, None, false, false)));
        // Workers go first, as a control plane's pods would else be moved to them.
        removals.sort_by_key(|task| survey.nodes.get(&task.node).is_none_or(|state| state.is_control_plane));
        let is_gone = |task: &Task| !matches!(task.action, Action::Remove { drains: true, .. });
        faults.into_result().map(|()| removals.into_iter().partition(is_gone))
    }

    /// The add-ons move only once the last control plane has.
    pub(super) fn refuse_unlisted_control_planes(&self, gone: &[Task]) -> Result<(), Faults> {
        let stays = |name: &String| gone.iter().all(|task| task.node != *name);
        let unlisted = self.course.unlisted().filter(|(name, node)| node.is_control_plane && stays(name));
        let help = "list it; or remove it with --prune in a run of its own, at the version that the cluster has";
        let refusal =
            |(name, _)| Fault::new(format!("the control plane {name} is not in the file, and cannot be upgraded"));
        Faults(unlisted.map(|node| refusal(node).help(help)).collect()).into_result()
    }

    pub(super) fn warn_of_what_stays(&mut self, survey: &Survey) {
        let unlisted = Vec::from_iter(self.course.unlisted().map(|(name, _)| name).chain(survey.orphans()));
        if !self.course.prunes && !unlisted.is_empty() {
            let fault = Fault::new(format!(
                "these nodes are not in the file, and stay as they are: {}",
                some_of(&unlisted, NAMES_SHOWN)
            ));
            self.plan.warnings.push(fault.help("--prune drains and removes them"));
        }
        if let Some(address) =
            survey.virtual_address.filter(|_| self.course.wanted.file.inventory.virtual_address.is_none())
        {
            let fault = Fault::new(format!("the virtual address {address} is not in the file, and stays"));
            self.plan.warnings.push(fault.help(
                "add it as virtualAddress; or, once the endpoint is elsewhere, run `nodectl config apply --virtual-address none` on a control plane",
            ));
        }
    }
}
