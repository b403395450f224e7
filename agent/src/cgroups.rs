//! The kubelet's tree of cgroups: `kubepods`, in it the two lesser classes of service, and in those one for each pod.

use nodectl_cluster::kubelet::CgroupDriver;
use nodectl_host::cgroups::Cgroup;
use tracing::warn;

use crate::pod::Pod;
use crate::pod::resources::{QosClass, qos_class};

#[derive(Clone, Copy)]
pub struct PodCgroups(pub CgroupDriver);

impl PodCgroups {
    /// It holds every pod.
    pub fn root(self) -> Cgroup {
        Cgroup::new(self.0, "kubepods")
    }

    pub fn of_class(self, class: QosClass) -> Cgroup {
        match class {
            QosClass::Guaranteed => self.root(),
            QosClass::Burstable => self.root().child("burstable"),
            QosClass::BestEffort => self.root().child("besteffort"),
        }
    }

    pub fn of_pod(self, pod: &Pod) -> Cgroup {
        self.in_class(qos_class(pod), pod)
    }

    /// Of an orphan, the class is no longer known.
    pub async fn remove(self, pod: &Pod) {
        for class in [QosClass::Guaranteed, QosClass::Burstable, QosClass::BestEffort] {
            // A process that the kernel cannot end must not keep the pod from ending.
            if let Err(error) = self.in_class(class, pod).remove().await {
                return warn!("{}: {error:#}", pod.full_name());
            }
        }
    }

    fn in_class(self, class: QosClass, pod: &Pod) -> Cgroup {
        self.of_class(class).child(&format!("pod{}", pod.uid))
    }
}
