//! Whether a container that exited runs again, and how soon that or a failed action is tried.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::ContainerRestartRuleOnExitCodes;

use crate::images::PULL_FAILED;
use crate::pod::{Pod, RestartPolicy, Role};
use crate::pods::state::{BackoffEntry, Exit, Instance, Observed};

const RESTART_ALL: &str = "RestartAllContainers";
const FIRST_BACK_OFF: Duration = Duration::from_secs(10);
/// A run this long ends a crash loop.
const HEALTHY_RUN: SignedDuration = SignedDuration::from_mins(10);

pub struct Restart {
    /// Counted from the exit.
    pub delay: Duration,
    /// The streak of the next run.
    pub streak: u32,
}

pub fn is_due(pod: &Pod, role: Role, run: &Instance) -> bool {
    match (role, pod.restart_policy_of(&run.name)) {
        (Role::Ephemeral, _) => false,
        _ if run.is_replaced => true,
        (Role::Init, _) if run.succeeded() => false,
        _ if rule_for(pod, run).is_some() => true,
        (Role::Sidecar, _) | (Role::Main, RestartPolicy::Always) => true,
        (_, RestartPolicy::Never) => false,
        (Role::Init | Role::Main, _) => !run.succeeded(),
    }
}

/// The round that containers are to run in. An exit that restarts them all ends the latest one that any has begun.
pub fn round(pod: &Pod, observed: &Observed) -> u32 {
    let runs = || pod.members().filter_map(|(_, container)| observed.latest(&container.name));
    let latest = runs().map(|run| run.round).max().unwrap_or_default();
    let is_over = runs().any(|run| run.round == latest && !run.is_replaced && rule_for(pod, run) == Some(RESTART_ALL));
    latest.saturating_add(is_over.into())
}

pub fn can_restart_all(pod: &Pod) -> bool {
    pod.members().flat_map(|(_, it)| it.restart_policy_rules.iter().flatten()).any(|rule| rule.action == RESTART_ALL)
}

/// The action of the container's first rule that matches the run's exit code.
fn rule_for<'a>(pod: &'a Pod, run: &Instance) -> Option<&'a str> {
    let code = run.exit()?.code;
    let matches = |codes: &ContainerRestartRuleOnExitCodes| {
        codes.values.iter().flatten().any(|&listed| listed == code) == (codes.operator == "In")
    };
    let mut rules = pod.container(&run.name)?.restart_policy_rules.iter().flatten();
    rules.find(|rule| rule.exit_codes.as_ref().is_some_and(matches)).map(|rule| rule.action.as_str())
}

/// The first restart comes at once, the next after ten seconds, and each later one after twice as long.
pub fn after(run: &Instance, exit: &Exit, longest: Duration) -> Restart {
    let healthy = run.started.is_some_and(|started| exit.at.duration_since(started) >= HEALTHY_RUN);
    let streak = if healthy { 0 } else { run.streak };
    Restart { delay: doubling(FIRST_BACK_OFF, streak, longest), streak: streak.saturating_add(1) }
}

/// A registry is asked again slowly. Whatever else failed is local, and likely to be ready in a moment.
pub fn retry_at(BackoffEntry { failure, count, failed_at }: &BackoffEntry) -> Timestamp {
    let rest = match failure.reason.as_str() {
        PULL_FAILED => doubling(Duration::from_secs(10), *count, Duration::from_secs(300)),
        _ => doubling(Duration::from_millis(100), *count, Duration::from_secs(10)),
    };
    failed_at.checked_add(rest).unwrap_or(Timestamp::MAX)
}

/// No wait after no failure, `first` after one, and so on up to `longest`.
fn doubling(first: Duration, failures: u32, longest: Duration) -> Duration {
    let factor = failures.checked_sub(1).map_or(0, |doublings| 2_u32.saturating_pow(doublings));
    first.saturating_mul(factor).min(longest)
}
