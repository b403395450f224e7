//! Starts that containerd gave up because the agent that had asked for them was killed.

use nodectl_host::runtime::cri;

use crate::pods::pod::RestartPolicy;

/// Whether an exited container is to be made again as if it had never been: its failure says nothing about it.
pub fn is_false_start(status: &cri::ContainerStatus, policy: RestartPolicy) -> bool {
    // Only the message tells these from a start that failed by itself.
    let was_cancelled = status.reason == "StartError" && status.message.contains("context canceled");
    // In the last step its command may have run for an instant, and `Never` promises no second run.
    let may_have_run = status.message.starts_with("failed to start containerd task");
    was_cancelled && !(may_have_run && policy == RestartPolicy::Never)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_cancelled_start_is_false_and_none_that_could_run_a_command_twice() {
        let (create, start) = ("failed to create containerd task: ", "failed to start containerd task \"c\": ");
        for (reason, step, cause, policy, expected) in [
            ("StartError", create, "context canceled", RestartPolicy::Never, true),
            ("StartError", start, "context canceled", RestartPolicy::Always, true),
            ("StartError", start, "context canceled", RestartPolicy::Never, false),
            ("StartError", create, "executable file not found", RestartPolicy::Always, false),
            ("Error", "", "context canceled", RestartPolicy::Always, false),
        ] {
            let status =
                cri::ContainerStatus { reason: reason.into(), message: format!("{step}{cause}"), ..Default::default() };
            assert_eq!(is_false_start(&status, policy), expected, "{status:?} under {policy:?}");
        }
    }
}
