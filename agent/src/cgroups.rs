//! The kubelet's tree of cgroups: `kubepods`, in it the two lesser classes of service, and in those one for each pod.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use nodectl_cluster::kubelet::Settings;
use nodectl_host::cgroups::{Cgroup, Limits};
use tracing::warn;

use crate::metrics::CGROUP_OPERATION;
use crate::pod::Pod;
use crate::pod::resources::{QosClass, qos_class};

#[derive(Clone)]
pub struct PodCgroups {
    root: Cgroup,
    are_per_pod: bool,
}

impl PodCgroups {
    pub fn new(settings: &Settings) -> Self {
        let above = settings.cgroups.root.as_deref().unwrap_or(Path::new("/"));
        Self {
            root: Cgroup::at(settings.cgroup_driver, above).child("kubepods"),
            are_per_pod: settings.cgroups.are_per_pod,
        }
    }

    /// It holds every pod.
    pub fn root(&self) -> Cgroup {
        self.root.clone()
    }

    pub fn of_class(&self, class: QosClass) -> Cgroup {
        match class {
            QosClass::Guaranteed => self.root(),
            QosClass::Burstable => self.root().child("burstable"),
            QosClass::BestEffort => self.root().child("besteffort"),
        }
    }

    /// `None` under `cgroupsPerQOS: false`.
    pub fn of_pod(&self, pod: &Pod) -> Option<Cgroup> {
        self.are_per_pod.then(|| self.in_class(qos_class(pod), pod))
    }

    /// The one that holds the pod's containers.
    pub fn parent_for(&self, pod: &Pod) -> Cgroup {
        self.of_pod(pod).unwrap_or_else(|| self.root())
    }

    /// Of an orphan, the class is no longer known.
    pub async fn remove(&self, pod: &Pod) {
        let began = Instant::now();
        for class in [QosClass::Guaranteed, QosClass::Burstable, QosClass::BestEffort] {
            // A process that the kernel cannot end must not keep the pod from ending.
            if let Err(error) = self.in_class(class, pod).remove().await {
                return warn!("{}: {error:#}", pod.full_name());
            }
        }
        CGROUP_OPERATION.observe(&["destroy"], began.elapsed());
    }

    fn in_class(&self, class: QosClass, pod: &Pod) -> Cgroup {
        self.of_class(class).child(&format!("pod{}", pod.uid))
    }
}

/// Makes it if need be.
pub async fn set(cgroup: &Cgroup, limits: &Limits) -> Result<()> {
    let (operation, began) = (if cgroup.exists() { "update" } else { "create" }, Instant::now());
    let outcome = cgroup.set(limits).await;
    CGROUP_OPERATION.observe(&[operation], began.elapsed());
    outcome
}
