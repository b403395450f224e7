//! Brings the pod's cgroup, and those of its running containers, to the sizes that the pod was granted.

use k8s_openapi::api::core::v1::Container;
use nodectl_host::cgroups::Limits;

use super::{Action, Cause, Planner};
use crate::pods::state::{Instance, Subject};

impl Planner<'_> {
    /// True once the pod's cgroup has room for each container.
    pub(super) fn ensure_pod_cgroup(&mut self) -> bool {
        let (pod, observed) = (self.pod, self.observed);
        let running = |container: &Container| observed.latest(&container.name).filter(|run| run.may_be_running())?.size;
        let wanted = self.wishes.sizing.pod(pod, running);
        // A container that is being started has the size of an earlier plan, and must still fit.
        if observed.cgroup != Some(wanted) && !self.attempts.is_building() {
            self.propose(Action::EnsurePodCgroup(wanted));
        }
        // A pod that runs has its cgroup from an earlier run of the agent. Failing to set it must not stop restarts.
        let is_inherited = self.attempts.backoffs.contains_key(&Subject::Cgroup) && !observed.instances.is_empty();
        let is_changing = self.attempts.under_way.contains_key(&Subject::Cgroup) || !self.plan.actions.is_empty();
        observed.cgroup.map_or(is_inherited, |set| set.cover(&wanted)) && !is_changing
    }

    pub(super) fn resize(&mut self, container: &Container, run: &Instance) {
        if let Some(cpus) =
            self.wishes.cpus.get(&container.name).filter(|cpus| **cpus != run.cpus && run.size.is_some())
        {
            return self.propose(Action::SetCpus { id: run.id.clone(), cpus: cpus.clone() });
        }
        let wanted = self.wishes.sizing.container(self.pod, container);
        let Some(now) = run.size.filter(|&now| now != wanted && self.has_cgroup) else { return };
        if needs_restart(container, run.first_size.unwrap_or(now), wanted) {
            self.stop(run, Cause::Resized, self.pod.grace());
        } else {
            self.propose(Action::Resize { id: run.id.clone(), name: run.name.clone(), from: now, to: wanted });
        }
    }
}

fn needs_restart(container: &Container, now: Limits, wanted: Limits) -> bool {
    let changes = |resource: &str| match resource {
        "cpu" => (now.cpu_shares, now.cpu_quota) != (wanted.cpu_shares, wanted.cpu_quota),
        _ => now.memory != wanted.memory,
    };
    let mut policies = container.resize_policy.iter().flatten();
    policies.any(|policy| policy.restart_policy == "RestartContainer" && changes(&policy.resource_name))
}
