//! Whether a pod may run here.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use k8s_openapi::api::core::v1::Node;
use nodectl_host::runtime::Abilities;
use tracing::warn;

use super::ledger::Ledger;
use super::placement::{check_os, check_placement};
use super::pressure::{Pressure, check_pressure};
use super::shortage::Shortage;
use super::support::check_support;
use super::sysctls::check_sysctls;
use super::{Policy, preemption, resize};
use crate::pod::{Failure, Grant, Pod, PodSource};

/// What admission needs to know of the node, beside its grants.
#[derive(Default)]
pub struct Circumstances {
    pub pressures: BTreeSet<Pressure>,
    /// The uids of the pods whose resources are about to be free.
    pub leaving: HashSet<String>,
    pub is_shutting_down: bool,
    pub runtime: Abilities,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    /// It may start once the pods with these uids have stopped.
    Admitted { preempts: Vec<String> },
    /// It does not fit or does not belong. It fails, so that its controller tries elsewhere.
    Rejected(Failure),
    /// It asks for something that the agent does not do. It stays Pending, as a replacement would ask the same.
    Unsupported(Failure),
    /// It has ended or is gone, and needs nothing.
    Over,
}

/// Room is given at once, so that pods get it in order. The Node, which may have to be waited for, has the last word.
pub struct Admission {
    verdict: Verdict,
    needs_node_check: Option<Arc<Pod>>,
}

impl Admission {
    pub const OVER: Self = Self { verdict: Verdict::Over, needs_node_check: None };

    /// `None` where the verdict depends on the Node.
    pub fn verdict(&self) -> Option<Verdict> {
        self.needs_node_check.is_none().then(|| self.verdict.clone())
    }

    pub fn verdict_on(&self, node: &Node) -> Verdict {
        let misplaced = self.needs_node_check.as_ref().and_then(|pod| check_placement(&pod.spec, node).err());
        misplaced.map_or_else(|| self.verdict.clone(), rejected)
    }
}

pub fn admit(
    ledger: &mut Ledger,
    wanted: Arc<Pod>,
    circumstances: &Circumstances,
    policy: &Policy,
) -> (Arc<Grant>, Admission) {
    if wanted.is_terminal() {
        ledger.release(&wanted.uid);
        return (Arc::new(Grant::empty(wanted)), Admission::OVER);
    }
    if circumstances.is_shutting_down && is_newcomer(&wanted) {
        let why = Failure::new("NodeShutdown", "Pod was rejected as the node is shutting down.");
        return (Arc::new(Grant::empty(wanted)), Admission { verdict: rejected(why), needs_node_check: None });
    }
    let pod = resize::as_reported(&wanted).map_or_else(|| wanted.clone(), Arc::new);
    let (grant, shortages) = ledger.offer(&pod, &ledger.others(&pod));
    let preempts = match find_room(ledger, &pod, &shortages, circumstances) {
        Ok(preempts) => preempts,
        Err(why) => {
            return (Arc::new(Grant::empty(wanted)), Admission { verdict: rejected(why), needs_node_check: None });
        }
    };
    if let Some(lack) = shortages.iter().find(|it| matches!(it, Shortage::Alignment | Shortage::Pinning(_))) {
        warn!("{} runs without being pinned as it should be: {}", pod.full_name(), lack.to_failure().message);
    }
    let grant = ledger.record(grant);
    if !Arc::ptr_eq(&pod, &wanted) {
        ledger.update(wanted);
    }

    let fitness = check_sysctls(&pod, &policy.allowed_unsafe_sysctls)
        .and_then(|()| check_os(&pod.spec))
        .and_then(|()| check_groups_policy(&pod, &circumstances.runtime));
    let admission = match fitness {
        Err(why) => Admission { verdict: rejected(why), needs_node_check: None },
        Ok(()) => Admission {
            verdict: check_support(&pod, &policy.features)
                .map_or_else(Verdict::Unsupported, |()| Verdict::Admitted { preempts }),
            needs_node_check: is_newcomer(&pod).then_some(pod),
        },
    };
    (grant, admission)
}

/// A pod is admitted once. A static pod is the operator's own word, and is not asked.
fn is_newcomer(pod: &Pod) -> bool {
    pod.source == PodSource::Api && pod.api_status.start_time.is_none()
}

/// Gives the uids of the pods that must go first. The scheduler has checked already, unless the pod named its node.
fn find_room(
    ledger: &Ledger,
    pod: &Arc<Pod>,
    shortages: &[Shortage],
    Circumstances { pressures, leaving, .. }: &Circumstances,
) -> Result<Vec<String>, Failure> {
    if let (Some(first), true) = (shortages.first(), shortages.iter().any(|it| matches!(it, Shortage::Essential(_)))) {
        return Err(first.to_failure());
    }
    let is_amount = |shortage: &Shortage| shortage.lack().is_some();
    let preempt = || preemption::plan(ledger, pod, leaving);
    if pod.source == PodSource::File && shortages.iter().any(is_amount) {
        return Ok(preempt().unwrap_or_default());
    }
    if !is_newcomer(pod) || pod.metadata.deletion_timestamp.is_some() {
        return Ok(Vec::new());
    }
    check_pressure(pod, pressures)?;
    let Some(first) = shortages.first() else { return Ok(Vec::new()) };
    shortages.iter().all(is_amount).then(preempt).flatten().ok_or_else(|| first.to_failure())
}

/// A runtime that does not know the policy would give the containers groups that the pod has ruled out.
fn check_groups_policy(pod: &Pod, runtime: &Abilities) -> Result<(), Failure> {
    let policy = pod.spec.security_context.as_ref().and_then(|context| context.supplemental_groups_policy.as_deref());
    if policy == Some("Strict") && !runtime.features.is_some_and(|features| features.supplemental_groups_policy) {
        let message = "SupplementalGroupsPolicy=Strict is not supported in this node";
        return Err(Failure::new("SupplementalGroupsPolicyNotSupported", message));
    }
    Ok(())
}

pub fn rejection(Failure { reason, message }: Failure) -> Failure {
    Failure::new(reason, format!("Pod was rejected: {message}"))
}

fn rejected(why: Failure) -> Verdict {
    Verdict::Rejected(rejection(why))
}
