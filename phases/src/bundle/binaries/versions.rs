//! The programs say which versions a bundle has. The configuration may only agree.

use nodectl_cluster::config::{ClusterConfiguration, Etcd};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::images::version_of;
use nodectl_cluster::releases::Release;
use nodectl_cluster::version::{KubernetesVersion, Wanted};

use super::program::Program;

/// Gives the release, and fills in the tags of etcd and CoreDNS.
pub async fn settle(programs: &[Program], cluster: &mut ClusterConfiguration) -> Result<Release, Faults> {
    let mut faults = Faults::default();
    for program in programs {
        let agreed = match (program.name, &mut cluster.etcd) {
            ("etcd", Etcd::Local(etcd)) => {
                let found = program.version("etcd Version:").await;
                found.and_then(|found| agree_on_tag(&mut etcd.image_tag, &format!("{found}-0"), "etcd.local.imageTag"))
            }
            ("coredns", _) => {
                let found = program.version("CoreDNS-").await;
                found.and_then(|found| agree_on_tag(&mut cluster.dns.image_tag, &format!("v{found}"), "dns.imageTag"))
            }
            (name, _) => {
                let found = program.version("Kubernetes ").await.and_then(|found| found.parse());
                found.and_then(|found| agree_on_version(&mut cluster.kubernetes_version.wanted, found, name))
            }
        };
        faults.keep(agreed.map_err(|fault| fault.at(program.path.display())));
    }
    faults.into_result()?;
    match &cluster.kubernetes_version.wanted {
        Wanted::Exact(version) => Ok(Release::new(version.clone(), cluster.kubernetes_version.channel)?),
        Wanted::Label(label) => Err(Fault::new(format!("no program says what {} is", label.as_str())).into()),
    }
}

/// The first program settles a label, and the others must then be of its version.
fn agree_on_version(wanted: &mut Wanted, found: KubernetesVersion, name: &str) -> Result<(), Fault> {
    let other = match &wanted {
        Wanted::Exact(version) => (*version != found).then(|| version.to_string()),
        Wanted::Label(label) => (!label.admits(&found)).then(|| label.as_str().into()),
    };
    if let Some(other) = other {
        let help = "supply the programs of one release, and name no other with --kubernetes-version or --config";
        return Err(Fault::new(format!("{name} is of Kubernetes {found}, not {other}")).help(help));
    }
    *wanted = Wanted::Exact(found);
    Ok(())
}

/// Flags and the Corefile follow an image's tag, so the tag must tell the program's true version.
fn agree_on_tag(tag: &mut Option<String>, found: &str, field: &str) -> Result<(), Fault> {
    let tag = tag.get_or_insert_with(|| found.into());
    if version_of(tag) != version_of(found) {
        let help = format!("supply that version, or take {field} out of the configuration");
        return Err(Fault::new(format!("{field} is {tag}, but the program is {found}")).help(help));
    }
    Ok(())
}
