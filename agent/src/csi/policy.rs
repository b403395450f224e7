//! What the cluster's CSIDriver objects say about how each driver wants to be called.

use std::collections::HashMap;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::storage::v1::{CSIDriver, CSIDriverSpec, TokenRequest};
use kube::ResourceExt;

use super::Csi;
use crate::api::Change;
use crate::waiting::changed;

#[derive(Default)]
pub struct Policies(pub(super) HashMap<String, Policy>);

#[derive(Debug, Clone, PartialEq)]
pub struct Policy {
    pub needs_attachment: bool,
    pub wants_pod_info: bool,
    pub wants_republishing: bool,
    pub serves_persistent: bool,
    pub serves_inline: bool,
    pub fs_group: FsGroup,
    /// It takes the mount option `context`.
    pub mounts_with_label: bool,
    pub tokens: Vec<TokenRequest>,
    pub wants_tokens_as_secrets: bool,
    /// How often the driver is asked how many volumes the node can take.
    pub limit_period: Option<Duration>,
}

/// Which volumes the node hands to a pod's fsGroup.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FsGroup {
    Never,
    ReadWriteOnceWithFsType,
    Always,
}

impl Policies {
    /// A driver need not have an object.
    pub fn of(&self, driver: &str) -> Policy {
        self.0.get(driver).cloned().unwrap_or_else(|| CSIDriverSpec::default().into())
    }
}

impl From<CSIDriverSpec> for Policy {
    fn from(spec: CSIDriverSpec) -> Self {
        // With no `..`, so that a new field breaks the build.
        let CSIDriverSpec {
            attach_required,
            fs_group_policy,
            node_allocatable_update_period_seconds: limit_seconds,
            pod_info_on_mount,
            // The scheduler's business.
            prevent_pod_scheduling_if_missing: _,
            storage_capacity: _,
            requires_republish,
            se_linux_mount,
            service_account_token_in_secrets,
            token_requests,
            volume_lifecycle_modes,
        } = spec;
        let modes = volume_lifecycle_modes.unwrap_or_default();
        Self {
            needs_attachment: attach_required != Some(false),
            wants_pod_info: pod_info_on_mount == Some(true),
            wants_republishing: requires_republish == Some(true),
            serves_persistent: modes.is_empty() || modes.iter().any(|mode| mode == "Persistent"),
            serves_inline: modes.iter().any(|mode| mode == "Ephemeral"),
            fs_group: match fs_group_policy.as_deref() {
                Some("None") => FsGroup::Never,
                Some("File") => FsGroup::Always,
                _ => FsGroup::ReadWriteOnceWithFsType,
            },
            mounts_with_label: se_linux_mount == Some(true),
            tokens: token_requests.unwrap_or_default(),
            wants_tokens_as_secrets: service_account_token_in_secrets == Some(true),
            limit_period: limit_seconds.filter(|&it| it > 0).map(|it| Duration::from_secs(it.unsigned_abs())),
        }
    }
}

pub async fn follow(csi: &Csi) {
    let entry = |object: CSIDriver| (object.name_any(), Policy::from(object.spec));
    let mut changes = csi.api.follow(kube::Api::<CSIDriver>::all, String::new());
    while let Some(change) = changes.next().await {
        csi.policies.send_modify(|policies| {
            let Policies(known) = policies.get_or_insert_default();
            match change {
                Change::Listed(objects) => *known = objects.into_iter().map(entry).collect(),
                Change::Applied(object) => known.extend([entry(object)]),
                Change::Deleted(object) => drop(known.remove(&object.name_any())),
            }
        });
    }
}

/// Waits until the objects have been listed: to guess would be to mount a volume in the wrong way.
pub async fn of(csi: &Csi, driver: &str) -> Policy {
    let mut policies = csi.policies.subscribe();
    loop {
        if let Some(policies) = &*policies.borrow_and_update() {
            return policies.of(driver);
        }
        changed(&mut policies).await;
    }
}
