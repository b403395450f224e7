//! Security contexts. The runtime has no defaults of its own for these, so every protection is spelled out.

use std::path::{Component, Path};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::{Container, PodSecurityContext, SELinuxOptions, SecurityContext};
use nodectl_host::files::names_in;
use nodectl_host::runtime::cri::security_profile::ProfileType;
use nodectl_host::runtime::cri::{self, NamespaceMode};

use crate::pod::Grant;
use crate::pod::assignment::Assignment;
use crate::root_dir;

const APPARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io";
const MASKED_PATHS: [&str; 12] = [
    "/proc/acpi",
    "/proc/asound",
    "/proc/interrupts",
    "/proc/kcore",
    "/proc/keys",
    "/proc/latency_stats",
    "/proc/sched_debug",
    "/proc/scsi",
    "/proc/timer_list",
    "/proc/timer_stats",
    "/sys/devices/virtual/powercap",
    "/sys/firmware",
];
/// A processor's heat tells of what other containers compute.
static THROTTLE_COUNTERS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let processors = "/sys/devices/system/cpu";
    let names = names_in(Path::new(processors)).unwrap_or_default().into_iter();
    names.map(|name| format!("{processors}/{name}/thermal_throttle")).filter(|path| Path::new(path).exists()).collect()
});
const READ_ONLY_PATHS: [&str; 5] = ["/proc/bus", "/proc/fs", "/proc/irq", "/proc/sys", "/proc/sysrq-trigger"];

pub fn for_sandbox(grant @ Grant { pod, .. }: &Grant) -> cri::LinuxSandboxSecurityContext {
    let shared = pod.spec.security_context.clone().unwrap_or_default();
    let is_privileged =
        |container: &Container| container.security_context.as_ref().is_some_and(|own| own.privileged == Some(true));
    cri::LinuxSandboxSecurityContext {
        namespace_options: Some(namespaces(grant)),
        privileged: pod.containers().any(is_privileged),
        run_as_user: shared.run_as_user.map(id),
        // The runtime takes no group without a user.
        run_as_group: shared.run_as_user.and(shared.run_as_group).map(id),
        supplemental_groups: groups(&shared),
        supplemental_groups_policy: groups_policy(&shared),
        selinux_options: shared.se_linux_options.map(selinux),
        seccomp: Some(profile(ProfileType::RuntimeDefault, "")),
    }
}

/// A container's own setting wins over the pod's, and the pod's over the image's.
pub fn for_container(
    grant @ Grant { pod, .. }: &Grant,
    container: &Container,
    image: &cri::Image,
    seccomp_by_default: bool,
) -> Result<cri::LinuxContainerSecurityContext> {
    let shared = pod.spec.security_context.clone().unwrap_or_default();
    let own = container.security_context.clone().unwrap_or_default();
    let named_user = !image.username.is_empty();
    let user = own.run_as_user.or(shared.run_as_user);
    let uid = user.or(image.uid.map(|uid| uid.value)).or((!named_user).then_some(0));
    if own.run_as_non_root.or(shared.run_as_non_root) == Some(true) {
        match (user, uid) {
            (Some(0), _) => bail!("container's runAsUser breaks non-root policy"),
            (_, Some(0)) => bail!("container has runAsNonRoot and image will run as root"),
            (_, None) => bail!(
                "container has runAsNonRoot and image has non-numeric user ({}), cannot verify user is non-root",
                image.username
            ),
            _ => {}
        }
    }
    let (masked_paths, readonly_paths) = match own.proc_mount.as_deref() {
        Some("Unmasked") => {
            ensure!(grant.assignment.user_ids.is_some(), "procMount: Unmasked needs hostUsers: false");
            (Vec::new(), Vec::new())
        }
        _ => (
            MASKED_PATHS.map(Into::into).into_iter().chain(THROTTLE_COUNTERS.iter().cloned()).collect(),
            READ_ONLY_PATHS.map(Into::into).into(),
        ),
    };
    Ok(cri::LinuxContainerSecurityContext {
        namespace_options: Some(namespaces(grant)),
        privileged: own.privileged == Some(true),
        run_as_user: uid.map(id),
        run_as_username: if uid.is_none() { image.username.clone() } else { String::new() },
        run_as_group: own.run_as_group.or(shared.run_as_group).map(id),
        supplemental_groups: groups(&shared),
        supplemental_groups_policy: groups_policy(&shared),
        readonly_rootfs: own.read_only_root_filesystem == Some(true),
        no_new_privs: own.allow_privilege_escalation == Some(false),
        masked_paths,
        readonly_paths,
        seccomp: Some(seccomp(&own, &shared, seccomp_by_default)?),
        apparmor: apparmor(&own, &shared, pod.annotation(&format!("{APPARMOR_ANNOTATION}/{}", container.name)))?,
        selinux_options: own.se_linux_options.or(shared.se_linux_options).map(selinux),
        capabilities: own.capabilities.map(|capabilities| cri::Capability {
            add_capabilities: capabilities.add.unwrap_or_default(),
            drop_capabilities: capabilities.drop.unwrap_or_default(),
        }),
    })
}

/// Where the pod or the host shares its processes, those of the target are among them already.
pub fn share_processes_of(target_id: &str, context: &mut cri::LinuxContainerSecurityContext) {
    if let Some(options) = context.namespace_options.as_mut().filter(|it| it.pid() == NamespaceMode::Container) {
        (options.pid, options.target_id) = (NamespaceMode::Target.into(), target_id.into());
    }
}

fn namespaces(Grant { pod, assignment, .. }: &Grant) -> cri::NamespaceOption {
    let mode = |on_host: Option<bool>, otherwise| if on_host == Some(true) { NamespaceMode::Node } else { otherwise };
    let processes =
        if pod.spec.share_process_namespace == Some(true) { NamespaceMode::Pod } else { NamespaceMode::Container };
    cri::NamespaceOption {
        network: mode(pod.spec.host_network, NamespaceMode::Pod).into(),
        ipc: mode(pod.spec.host_ipc, NamespaceMode::Pod).into(),
        pid: mode(pod.spec.host_pid, processes).into(),
        target_id: String::new(),
        userns_options: assignment.user_ids.map(|_| cri::UserNamespace {
            mode: NamespaceMode::Pod.into(),
            uids: id_mappings(assignment),
            gids: id_mappings(assignment),
        }),
    }
}

/// Root in the pod is the first of its ids on the host. Empty for a pod in the host's user namespace.
pub fn id_mappings(assignment: &Assignment) -> Vec<cri::IdMapping> {
    Vec::from_iter(assignment.user_ids.map(|ids| cri::IdMapping {
        host_id: ids.first,
        container_id: 0,
        length: ids.length,
    }))
}

fn groups_policy(shared: &PodSecurityContext) -> i32 {
    shared
        .supplemental_groups_policy
        .as_deref()
        .and_then(cri::SupplementalGroupsPolicy::from_str_name)
        .unwrap_or_default()
        .into()
}

fn seccomp(own: &SecurityContext, shared: &PodSecurityContext, by_default: bool) -> Result<cri::SecurityProfile> {
    let Some(chosen) = own.seccomp_profile.as_ref().or(shared.seccomp_profile.as_ref()) else {
        return Ok(profile(if by_default { ProfileType::RuntimeDefault } else { ProfileType::Unconfined }, ""));
    };
    let mut profile = named_profile("seccompProfile", &chosen.type_, chosen.localhost_profile.as_deref())?;
    if profile.profile_type() == ProfileType::Localhost {
        let descends = Path::new(&profile.localhost_ref)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let profiles = root_dir::path().join("seccomp").display().to_string();
        ensure!(descends, "seccompProfile.localhostProfile must be a path below {profiles}");
        profile.localhost_ref = format!("{profiles}/{}", profile.localhost_ref);
    }
    Ok(profile)
}

/// With no profile named, the runtime applies its own wherever the kernel has AppArmor.
fn apparmor(
    own: &SecurityContext,
    shared: &PodSecurityContext,
    annotation: Option<&str>,
) -> Result<Option<cri::SecurityProfile>> {
    let annotated = annotation.filter(|text| !text.is_empty()).map(|text| match text {
        "runtime/default" => ("RuntimeDefault", None),
        "unconfined" => ("Unconfined", None),
        other => ("Localhost", other.strip_prefix("localhost/")),
    });
    let [own, shared] = [&own.app_armor_profile, &shared.app_armor_profile]
        .map(|field| field.as_ref().map(|field| (field.type_.as_str(), field.localhost_profile.as_deref())));
    own.or(annotated).or(shared).map(|(kind, name)| named_profile("appArmorProfile", kind, name)).transpose()
}

fn named_profile(field: &str, kind: &str, name: Option<&str>) -> Result<cri::SecurityProfile> {
    match ProfileType::from_str_name(kind).with_context(|| format!("{field}.type {kind:?} is unknown"))? {
        ProfileType::Localhost => {
            let name =
                name.filter(|name| !name.is_empty()).with_context(|| format!("{field}.localhostProfile is missing"))?;
            Ok(profile(ProfileType::Localhost, name))
        }
        kind => Ok(profile(kind, "")),
    }
}

fn profile(kind: ProfileType, name: &str) -> cri::SecurityProfile {
    cri::SecurityProfile { profile_type: kind.into(), localhost_ref: name.into() }
}

fn groups(shared: &PodSecurityContext) -> Vec<i64> {
    shared.fs_group.iter().chain(shared.supplemental_groups.iter().flatten()).copied().collect()
}

fn selinux(SELinuxOptions { level, role, type_, user }: SELinuxOptions) -> cri::SeLinuxOption {
    let [level, role, r#type, user] = [level, role, type_, user].map(Option::unwrap_or_default);
    cri::SeLinuxOption { user, role, r#type, level }
}

fn id(value: i64) -> cri::Int64Value {
    cri::Int64Value { value }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::pod::Pod;

    fn context(shared: Value, own: Value, image: cri::Image) -> Result<cri::LinuxContainerSecurityContext> {
        let pod =
            Pod::example(json!({"securityContext": shared, "containers": [{"name": "c", "securityContext": own}]}));
        for_container(&Grant::empty(pod.clone().into()), &pod.spec.containers[0], &image, true)
    }

    #[test]
    fn non_root_must_be_provable() {
        let numbered = |uid| cri::Image { uid: Some(id(uid)), ..Default::default() };
        let named = || cri::Image { username: "app".into(), ..Default::default() };
        let cases = [
            (json!({}), cri::Image::default(), false),
            (json!({}), numbered(0), false),
            (json!({}), named(), false),
            (json!({"runAsUser": 0}), numbered(7), false),
            (json!({}), numbered(7), true),
            (json!({"runAsUser": 7}), named(), true),
            (json!({"runAsNonRoot": false}), numbered(0), true),
        ];
        for (own, image, allowed) in cases {
            assert_eq!(context(json!({"runAsNonRoot": true}), own.clone(), image).is_ok(), allowed, "{own}");
        }
    }

    #[test]
    fn a_plain_container_is_confined() {
        let plain = context(json!({}), json!({}), cri::Image::default()).unwrap();
        assert_eq!(plain.seccomp.unwrap().profile_type(), ProfileType::RuntimeDefault);
        assert_eq!(plain.namespace_options.unwrap().pid(), NamespaceMode::Container);
        assert!(
            plain.masked_paths.contains(&"/proc/kcore".into()) && plain.readonly_paths.contains(&"/proc/sys".into())
        );
    }

    #[test]
    fn a_seccomp_profile_stays_in_its_directory() {
        let with = |path| json!({"seccompProfile": {"type": "Localhost", "localhostProfile": path}});
        let found = context(with("a.json"), with("b.json"), cri::Image::default()).unwrap().seccomp.unwrap();
        assert_eq!(found.localhost_ref, "/var/lib/kubelet/seccomp/b.json");
        assert!(context(with("../a.json"), json!({}), cri::Image::default()).is_err());
    }
}
