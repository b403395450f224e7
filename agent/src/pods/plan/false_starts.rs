//! Starts that containerd gave up because the agent that had asked for them was killed.

use nodectl_host::runtime::cri;

use crate::pod::{Pod, RestartPolicy};

/// How containerd's message begins when a start has failed before the command could run.
const EARLY_STEPS: [&str; 4] = [
    "failed to create containerd task",
    "failed to update container IO owner",
    "failed to wait for containerd task",
    "NRI container start failed",
];
/// From here on the command may have run for an instant.
const LATE_STEPS: [&str; 2] = ["failed to start containerd task", "failed to update container \""];

#[derive(Clone, Copy, Debug)]
pub struct Provenance {
    /// An earlier run of the agent made the container, and reported no end of it.
    pub is_inherited: bool,
    pub may_run_twice: bool,
}

impl Provenance {
    pub fn of(pod: &Pod, container: &str, is_inherited: bool) -> Self {
        let is_ephemeral = pod.ephemeral.iter().any(|ephemeral| ephemeral.name == container);
        Self { is_inherited, may_run_twice: pod.restart_policy_of(container) != RestartPolicy::Never && !is_ephemeral }
    }
}

/// Whether an exited container is to be made again as if it had never been: its failure says nothing about it.
///
/// A start that is cut off fails in many words, such as `signal: killed`, which a real failure may have too. So each
/// inherited start that ran nothing gets another try, and if that fails under this agent's eyes, it counts.
pub fn is_false_start(status: &cri::ContainerStatus, provenance: Provenance) -> bool {
    let failed_in = |steps: &[&str]| steps.iter().any(|step| status.message.starts_with(step));
    let was_cancelled = status.message.contains("context canceled");
    status.reason == "StartError"
        && match failed_in(&LATE_STEPS) {
            true => was_cancelled && provenance.may_run_twice,
            false => was_cancelled || provenance.is_inherited && failed_in(&EARLY_STEPS),
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_that_was_cut_off_is_false_unless_it_could_run_a_command_twice() {
        let (create, start) = ("failed to create containerd task: ", "failed to start containerd task \"c\": ");
        let killed = "failed to start shim: start failed: : signal: killed: unknown";
        for (reason, step, cause, is_inherited, may_run_twice, expected) in [
            ("StartError", create, "context canceled", false, false, true),
            ("StartError", create, killed, true, false, true),
            ("StartError", create, killed, false, true, false),
            ("StartError", start, "context canceled", true, true, true),
            ("StartError", start, "context canceled", true, false, false),
            ("StartError", start, "signal: killed", true, false, false),
            ("StartError", "a step of a later runtime: ", "signal: killed", true, false, false),
            ("StartError", create, "executable file not found", false, true, false),
            ("Error", "", "context canceled", true, true, false),
        ] {
            let status =
                cri::ContainerStatus { reason: reason.into(), message: format!("{step}{cause}"), ..Default::default() };
            let provenance = Provenance { is_inherited, may_run_twice };
            assert_eq!(is_false_start(&status, provenance), expected, "{status:?} with {provenance:?}");
        }
    }
}
