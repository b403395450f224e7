//! Air-gap bundles: what one says of itself, and what that means for a cluster's configuration.

mod architecture;
mod digest;
pub mod oci;
mod program;
mod reference;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::architecture::Architecture;
pub use self::digest::{Digest, Hasher};
use self::oci::{Descriptor, Index};
pub use self::program::HostProgram;
pub use self::reference::{DOCKER_HUB, Reference, Target};
use crate::config::{ClusterConfiguration, Etcd};
use crate::fault::{Fault, Faults};
use crate::images::{CONTROL_PLANE, DEFAULT_REPOSITORY, Images};
use crate::releases::Release;
use crate::version::{Channel, KubernetesVersion, VersionRequest, Wanted};

const FORMAT: &str = "1";
const FORMAT_KEY: &str = "nodectl.bundle.format";
const CONTENTS_KEY: &str = "nodectl.bundle.contents";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    pub kubernetes_version: KubernetesVersion,
    pub is_ci_build: bool,
    pub architecture: Architecture,
    pub image_repository: String,
    /// Absent where the bundle was made for an external etcd.
    pub etcd: Option<Source>,
    /// Absent where the bundle was made for a cluster without CoreDNS.
    pub coredns: Option<Source>,
    /// The release's sandbox image.
    pub pause: Reference,
    /// The blob of each [`HostProgram`], by its name. Most bundles have none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub programs: BTreeMap<String, Descriptor>,
    /// Every image. The archive's index lists them itself.
    #[serde(skip)]
    pub images: Vec<Reference>,
}

/// The `imageRepository` and `imageTag` of etcd or CoreDNS.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub repository: Option<String>,
    pub tag: String,
}

impl Contents {
    /// Those of a bundle with just what a configuration needs.
    pub fn of(images: Images, architecture: Architecture) -> Result<Self, Fault> {
        let Images { cluster, release } = images;
        let source = |repository: &Option<String>, tag: &Option<String>, default: &str| Source {
            repository: repository.clone(),
            tag: tag.as_deref().unwrap_or(default).into(),
        };
        let (etcd, dns) = (cluster.etcd.local(), Some(&cluster.dns).filter(|dns| !dns.disabled));
        Ok(Self {
            kubernetes_version: release.version.clone(),
            is_ci_build: release.channel == Channel::Ci,
            architecture,
            image_repository: cluster.image_repository.clone(),
            etcd: etcd.map(|etcd| source(&etcd.image_repository, &etcd.image_tag, release.minor.etcd)),
            coredns: dns.map(|dns| source(&dns.image_repository, &dns.image_tag, release.minor.coredns)),
            pause: images.pause().parse()?,
            programs: BTreeMap::new(),
            images: images.all(images.pause()).iter().map(|image| image.parse()).collect::<Result<_, _>>()?,
        })
    }

    /// The index of an archive of these manifests, each of which has its image's name.
    pub fn to_index(&self, manifests: Vec<Descriptor>) -> Result<Index, Fault> {
        let contents = serde_json::to_string(self).map_err(|error| Fault::new(error.to_string()))?;
        let mut index = Index::new(manifests);
        index.annotations = [(FORMAT_KEY.into(), FORMAT.into()), (CONTENTS_KEY.into(), contents)].into();
        Ok(index)
    }

    /// Whether nodectl made the archive with this index, in whatever format.
    pub fn are_in(index: &Index) -> bool {
        index.annotations.contains_key(FORMAT_KEY)
    }

    pub fn from_index(index: &Index) -> Result<Self, Fault> {
        let annotation = |key| index.annotations.get(key).map_or("", String::as_str);
        if annotation(FORMAT_KEY) != FORMAT {
            let message =
                format!("the bundle is of format {}, and this nodectl reads {FORMAT}", annotation(FORMAT_KEY));
            return Err(Fault::new(message).help("use the newer nodectl that made it, or make it again with this one"));
        }
        let contents: Self = serde_json::from_str(annotation(CONTENTS_KEY))
            .map_err(|error| Fault::new(format!("cannot read what the bundle says of itself: {error}")))?;
        Ok(Self { images: index.manifests.iter().filter_map(Descriptor::name).collect(), ..contents })
    }

    pub fn release(&self) -> Result<Release, Fault> {
        Release::new(self.kubernetes_version.clone(), if self.is_ci_build { Channel::Ci } else { Channel::Release })
    }

    pub fn has_runtime(&self) -> bool {
        self.programs.contains_key(HostProgram::Containerd.name())
    }

    pub fn has(&self, image: &str) -> bool {
        image.parse().is_ok_and(|image| self.images.contains(&image))
    }

    /// Whether `image` is one that a worker has no use for.
    pub fn is_of_control_plane(&self, image: &Reference) -> bool {
        let is_tagged = |tag: &str| image.target == Target::Tag(tag.into());
        match image.base_name() {
            "etcd" => self.etcd.as_ref().is_some_and(|etcd| is_tagged(&etcd.tag)),
            name => CONTROL_PLANE.contains(&name) && is_tagged(&self.kubernetes_version.image_tag()),
        }
    }

    /// Fills in what `cluster` leaves open, and refuses what it wants that is not here. The sandbox image is not
    /// judged, as it is the runtime's choice.
    pub fn settle(&self, cluster: &mut ClusterConfiguration) -> Result<(), Faults> {
        let (release, version) = (self.release()?, &self.kubernetes_version);
        if !cluster.kubernetes_version.wanted.admits(version) {
            let wanted = &cluster.kubernetes_version;
            let help = format!("ask for {version}, or make a bundle with `--kubernetes-version {wanted}`");
            return Err(Fault::new(format!("the bundle is for Kubernetes {version}, not {wanted}")).help(help).into());
        }
        cluster.kubernetes_version =
            VersionRequest { channel: release.channel, wanted: Wanted::Exact(version.clone()) };
        if cluster.image_repository == DEFAULT_REPOSITORY {
            cluster.image_repository.clone_from(&self.image_repository);
        }
        if let (Etcd::Local(etcd), Some(source)) = (&mut cluster.etcd, &self.etcd) {
            source.fill(&mut etcd.image_repository, &mut etcd.image_tag, release.minor.etcd);
        }
        if let Some(source) = self.coredns.as_ref().filter(|_| !cluster.dns.disabled) {
            source.fill(&mut cluster.dns.image_repository, &mut cluster.dns.image_tag, release.minor.coredns);
        }
        let needed = Images { cluster, release: &release }.all(self.pause.to_string());
        Faults(needed.iter().filter(|image| !self.has(image)).map(|image| self.lacks(image)).collect()).into_result()
    }

    /// The fault of an image that is needed and not here, with its namesakes that are.
    pub fn lacks(&self, image: &str) -> Fault {
        let wanted = image.parse::<Reference>().ok();
        let is_namesake = |held: &&Reference| wanted.as_ref().is_some_and(|it| it.base_name() == held.base_name());
        Fault::new(format!("the bundle lacks {image}"))
            .evidence(self.images.iter().filter(is_namesake).map(|held| format!("it has {held}")).collect())
            .help("make the bundle from this cluster's configuration, with `nodectl bundle create --config`")
    }
}

impl Source {
    /// A default tag stays unset, so that it moves on with an upgrade.
    fn fill(&self, repository: &mut Option<String>, tag: &mut Option<String>, default: &str) {
        *repository = repository.take().or_else(|| self.repository.clone());
        *tag = tag.take().or_else(|| Some(self.tag.clone()).filter(|tag| tag != default));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml;

    fn contents(fields: &str) -> Contents {
        let release = Release::new("v1.34.3".parse().unwrap(), Channel::Release).unwrap();
        let images = Images { cluster: &yaml::from_str(fields).unwrap(), release: &release };
        Contents::of(images, "amd64".parse().unwrap()).unwrap()
    }

    fn settled(bundle: &str, fields: &str) -> Result<ClusterConfiguration, String> {
        let mut cluster = yaml::from_str(fields).unwrap();
        contents(bundle).settle(&mut cluster).map(|()| cluster).map_err(|faults| faults.to_string())
    }

    #[test]
    fn what_is_unset_is_taken_from_the_bundle_but_for_default_tags() {
        let made_for = "{kubernetesVersion: v1.34.3, imageRepository: m.example/k8s, \
                        dns: {imageRepository: dns.example, imageTag: v1.8.4}}";
        for fields in ["{}", "kubernetesVersion: stable-1.34", made_for] {
            assert_eq!(settled(made_for, fields), Ok(yaml::from_str(made_for).unwrap()));
        }
    }

    #[test]
    fn what_conflicts_or_is_lacking_is_named() {
        let cases = [
            ("{}", "kubernetesVersion: v1.34.2", "for Kubernetes v1.34.3, not v1.34.2"),
            ("{}", "kubernetesVersion: stable-1.33", "not stable-1.33"),
            ("{}", "imageRepository: m.example", "lacks m.example/kube-proxy:v1.34.3"),
            ("{}", "etcd: {local: {imageTag: 3.5.1-0}}", "etcd:3.5.1-0\n  | it has registry.k8s.io/etcd:3.6.5-0"),
            ("dns: {disabled: true}", "{}", "lacks registry.k8s.io/coredns/coredns:v1.12.1"),
        ];
        for (bundle, fields, words) in cases {
            let refusal = settled(bundle, fields).unwrap_err();
            assert!(refusal.contains(words), "{refusal}");
        }
        assert!(settled("dns: {disabled: true}", "dns: {disabled: true}").is_ok());
    }

    #[test]
    fn a_later_format_is_not_guessed_at() {
        let mut index = contents("{}").to_index(Vec::new()).unwrap();
        assert!(Contents::from_index(&index).is_ok());
        index.annotations.insert(FORMAT_KEY.into(), "2".into());
        assert!(Contents::from_index(&index).unwrap_err().to_string().contains("newer nodectl"));
    }
}
