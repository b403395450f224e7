//! What a snapshot would write outside the cluster's own directories.
//!
//! Those are fixed: a snapshot's manifests can explain another place, but never make it one of them.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};

use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::paths;

use crate::etcd::archive::Contents;
use crate::etcd::snapshot::{NODE_FILES, named_files};

/// Each file as a line for the operator. Those that would not change are left out.
#[derive(Debug, Default, PartialEq)]
pub struct Outside {
    /// Those that `etcd snapshot` takes along, as the control plane's flags name them or they hold the agent's.
    pub named: Vec<String>,
    /// Those that somebody has added.
    pub unexplained: Vec<String>,
}

impl Outside {
    pub fn of(contents: &Contents, manifests: &[(Component, Manifest)]) -> Result<Self, Fault> {
        let named: BTreeSet<_> = manifests.iter().flat_map(|(_, manifest)| named_files(manifest)).collect();
        let certificates = manifests.iter().find_map(|(_, manifest)| manifest.flag("kubelet-client-certificate"));
        let certificates = certificates.and_then(|file| Path::new(file).parent());
        let is_certificate = |path: &Path| {
            certificates.is_some_and(|pki| path.parent().is_some_and(|its| its == pki || its == pki.join("etcd")))
        };
        let mut outside = Self::default();
        for (path, (content, mode)) in &contents.files {
            let here = path.metadata().ok();
            let is_beneath_file = |above: &Path| above.is_file() || contents.files.contains_key(above);
            if here.as_ref().is_some_and(|here| !here.is_file()) || path.ancestors().skip(1).any(is_beneath_file) {
                let fault = Fault::new(format!("the snapshot has a file {}, where none can be", shown(path)));
                return Err(fault.help("nothing has been changed; move away what is in its way, or use another"));
            }
            // A file that is more open than the snapshot's is written anew.
            let is_alike = |here: &Metadata| here.len() == content.len() as u64 && here.mode() & 0o077 & !mode == 0;
            if is_own(path) || here.as_ref().is_some_and(is_alike) && fs::read(path).is_ok_and(|it| it == *content) {
                continue;
            }
            let is_named = named.contains(path) || is_certificate(path) || has_extra_flags(path);
            let list = if is_named { &mut outside.named } else { &mut outside.unexplained };
            let (real, effect) = (through_links(path), if here.is_some() { "replaces a file" } else { "new" });
            let link = if real == *path { String::new() } else { format!(", by way of {}", shown(path)) };
            list.push(format!("{} (mode {mode:04o}, {effect}{link})", shown(&real)));
        }
        Ok(outside)
    }
}

/// The operator may have made one of these directories a link. Any other link that leads out of them does not count.
pub fn is_own(path: &Path) -> bool {
    let is_in = |directory: &str| {
        path.starts_with(paths::KUBERNETES_DIR)
            && through_links(path).starts_with(through_links(&Path::new(directory).join("any")).with_file_name(""))
    };
    NODE_FILES.iter().any(|own| path == Path::new(own))
        || [paths::KUBERNETES_DIR, paths::MANIFESTS_DIR, paths::PKI_DIR].into_iter().any(is_in)
}

pub fn has_extra_flags(path: &Path) -> bool {
    paths::KUBELET_EXTRA_FLAGS.iter().any(|known| path == Path::new(known))
}

pub fn data_directory(etcd: &Manifest) -> Result<PathBuf, Fault> {
    let is_plain = |path: &&Path| path.is_absolute() && path.components().all(|it| it != path::Component::ParentDir);
    let directory = etcd.etcd_data_directory().map(Path::new).filter(is_plain);
    directory.map(PathBuf::from).ok_or_else(|| Fault::new("etcd's manifest has no plain path for its data"))
}

/// A name must not be able to pose as a line of ours.
pub fn shown(path: &Path) -> String {
    path.to_string_lossy().escape_debug().to_string()
}

/// Where a file lands. A link in its own place is replaced, not followed.
fn through_links(path: &Path) -> PathBuf {
    let real = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().skip(1).find_map(real).unwrap_or_else(|| path.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::etcd::archive::Summary;

    const API_SERVER: &str = "{kind: Pod, spec: {
        containers: [{name: a, volumeMounts: [{name: v, mountPath: /policies}], command:
            [a, --audit-policy-file=/policies/audit.yaml, --kubelet-client-certificate=/no-such-pki/client.crt]}],
        volumes: [{name: v, hostPath: {path: /no-such-host-path}}]}}";

    fn outside(paths: &[&str]) -> Result<Outside, Fault> {
        let (node, taken) = ("cp1".parse().unwrap(), jiff::Timestamp::UNIX_EPOCH);
        let summary = Summary { node, taken, revision: 0, other_members: Default::default() };
        let files = paths.iter().map(|path| (path.into(), (b"content".into(), 0o755))).collect();
        let manifest = Manifest::parse(API_SERVER.as_bytes()).unwrap();
        Outside::of(&Contents { summary, files }, &[(Component::ApiServer, manifest)])
    }

    #[test]
    fn a_manifest_explains_a_file_and_never_hides_it() {
        let line = |path| format!("{path} (mode 0755, new)");
        let named = ["/no-such-host-path/audit.yaml", "/no-such-pki/ca.key", "/no-such-pki/etcd/ca.key"];
        let unexplained = ["/etc/kubernetes-not/a", "/no-such-host-path/other", "/no-such-pki/deeper/a"];
        let own = ["/etc/kubernetes/pki/ca.key", paths::KUBELET_CONFIG];
        assert_eq!(
            outside(&[named.as_slice(), &unexplained, &own].concat()).unwrap(),
            Outside { named: named.map(line).into(), unexplained: unexplained.map(line).into() }
        );
        assert_eq!(outside(&["/a\nb"]).unwrap().unexplained, [line("/a\\nb")]);
    }

    #[test]
    fn only_a_plain_file_is_written_over() {
        for paths in [&["/"][..], &["/dev/zero"], &["/etc/kubernetes/a", "/etc/kubernetes/a/b"]] {
            assert!(outside(paths).unwrap_err().message.contains("where none can be"), "{paths:?}");
        }
    }
}
