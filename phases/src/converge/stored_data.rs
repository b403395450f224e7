//! Whether an API server with another manifest could still read what the cluster has stored.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::pki::Key;
use nodectl_cluster::settings::encryption::{self, Encryption, KeyName};
use nodectl_host::files::Files;

use crate::preflight::is_named;
use crate::runner::Step;
use crate::{etcd, local};

const CHECK: &str = "StoredData";
const SIGNING_KEY: &str = "service-account-signing-key-file";
const VERIFYING_KEYS: &str = "service-account-key-file";
const ISSUER: &str = "service-account-issuer";

/// How many values there are of each resource under each key, or under none.
type ValueCounts = BTreeMap<(String, Option<KeyName>), usize>;

/// For a command whose `ignored` checks are the only way to overrule this.
pub async fn refuse_unreadable(files: &Files, new: &Manifest, ignored: &[String], step: &Step) -> Result<()> {
    let faults = unreadable(files, new, step).await?;
    if is_waived(ignored) {
        faults.into_iter().for_each(|fault| step.warn(fault));
        return Ok(());
    }
    Ok(refusal(faults, &format!("--ignore-preflight-errors={CHECK}")).into_result()?)
}

pub fn is_waived(ignored: &[String]) -> bool {
    is_named(ignored, CHECK)
}

pub fn refusal(mut faults: Vec<Fault>, flag: &str) -> Faults {
    let last = Fault::new("the change would make stored data unreadable, so nothing has been changed");
    faults.extend((!faults.is_empty()).then(|| last.help(format!("to go on all the same, pass {flag}"))));
    Faults(faults)
}

/// Each reason why `new` could not read what this node's present API server does.
pub async fn unreadable(files: &Files, new: &Manifest, step: &Step) -> Result<Vec<Fault>> {
    let Ok(Some(old)) = local::manifest(files, Component::ApiServer) else { return Ok(Vec::new()) };
    let mut faults = Vec::from_iter([other_prefix(&old, new), other_signer(files, &old, new)].into_iter().flatten());
    let is_encrypted = [&old, new].iter().any(|manifest| manifest.flag(encryption::FLAG).is_some());
    let other_etcd = other_etcd(&old, new);
    if faults.is_empty() && !is_encrypted && other_etcd.is_none() {
        return Ok(faults);
    }
    let (reader, writer) = (encryption_of(files, new)?, encryption_of(files, &old).unwrap_or_default());
    let keep = match new.flag(encryption::FLAG) {
        Some(file) => format!("keep it in {file} until all of those have been written again"),
        None => format!("keep {} in apiServer.extraArgs", encryption::FLAG),
    };
    match step.during("reading how etcd's data is stored", value_counts(files, &old)).await {
        // The first `init` has not come that far.
        Ok(value_counts) if value_counts.is_empty() => faults.clear(),
        Err(_) if has_no_member(files) => faults.clear(),
        Ok(value_counts) => {
            faults.extend(other_etcd);
            let lost =
                value_counts.into_iter().filter(|((resource, key), _)| !reader.reads(resource, key.as_ref(), &writer));
            faults.extend(lost.map(|((resource, key), count)| {
                match key {
                    Some(key) => {
                        Fault::new(format!("{count} {resource} are encrypted with {key}, which would be gone"))
                            .help(&keep)
                    }
                    None => {
                        Fault::new(format!("{count} {resource} are not encrypted, and no provider would read them"))
                            .help("list `identity: {}` last, until all of those have been written again")
                    }
                }
            }));
        }
        Err(error) => faults.extend(other_etcd.into_iter().chain(writer.keys_not_in(&reader).map(|key| {
            let fault = Fault::new(format!("{key} would be gone, and etcd cannot say whether it is in use"));
            fault.evidence(vec![error.to_string()]).help(&keep)
        }))),
    }
    Ok(faults)
}

async fn value_counts(files: &Files, api_server: &Manifest) -> Result<ValueCounts> {
    let mut value_counts = ValueCounts::new();
    let count = |key: &str, value: &[u8]| {
        *value_counts.entry((encryption::resource_of(key), KeyName::of_value(value))).or_default() += 1;
    };
    etcd::client(files)?.each(&prefix(api_server), count).await?;
    Ok(value_counts)
}

fn has_no_member(files: &Files) -> bool {
    let etcd = local::manifest(files, Component::Etcd).ok().flatten();
    etcd.as_ref().and_then(Manifest::etcd_data_directory).is_some_and(|data| !files.exists(format!("{data}/member")))
}

fn encryption_of(files: &Files, api_server: &Manifest) -> Result<Encryption> {
    let Some(file) = api_server.flag(encryption::FLAG) else { return Ok(Encryption::default()) };
    let path = api_server.on_host(Path::new(file)).ok_or_else(|| {
        Fault::new(format!("kube-apiserver could not read {file}, as no volume holds it"))
            .help("add its directory to apiServer.extraVolumes")
    })?;
    Ok(Encryption::parse(&files.require(&path)?).map_err(|fault| fault.at(path.display()))?)
}

fn prefix(api_server: &Manifest) -> String {
    format!("/{}", api_server.flag("etcd-prefix").unwrap_or("registry").trim_matches('/')).trim_end_matches('/').into()
}

/// A member that both lists have shows that they are of one cluster.
fn other_etcd(old: &Manifest, new: &Manifest) -> Option<Fault> {
    let (old, new) = (old.flag("etcd-servers")?, new.flag("etcd-servers")?);
    let fault = Fault::new(format!("every object is stored in the etcd at {old}, and would be looked for at {new}"));
    let help = "if that is the same etcd, add the new endpoints first, and then remove the old";
    old.split(',').all(|member| new.split(',').all(|other| other != member)).then(|| fault.help(help))
}

fn other_prefix(old: &Manifest, new: &Manifest) -> Option<Fault> {
    let (old, new) = (prefix(old), prefix(new));
    let message = format!("every object is stored under the etcd prefix {old}, and would be looked for under {new}");
    (old != new).then(|| Fault::new(message).help("leave etcd-prefix as it is"))
}

/// Tokens are in pods, in Secrets and outside the cluster, and must stay valid while a new key or issuer takes over.
fn other_signer(files: &Files, old: &Manifest, new: &Manifest) -> Option<Fault> {
    let content = |manifest: &Manifest, file: &str| files.read(manifest.on_host(Path::new(file))?).ok()?;
    let lost = |what: String, flag: &str| {
        let fault = Fault::new(format!("every service account's token would be refused, as {what} would be gone"));
        fault.help(format!("keep it in a further {flag}"))
    };
    if let Some(issuer) = old.values_of(ISSUER).first().filter(|issuer| !new.values_of(ISSUER).contains(issuer)) {
        return Some(lost(format!("the issuer {issuer}"), ISSUER));
    }
    let file = old.flag(SIGNING_KEY)?;
    let signer = Key::from_pem(content(old, file)?).ok()?;
    let verifies = |manifest: &Manifest| {
        manifest.values_of(VERIFYING_KEYS).into_iter().filter_map(|file| content(manifest, file)).any(|keys| {
            let is_itself = Key::from_pem(&keys).is_ok_and(|key| key.public_pem() == signer.public_pem());
            is_itself || signer.is_among_public(&keys) == Ok(true)
        })
    };
    (verifies(old) && !verifies(new)).then(|| lost(format!("the public key of {file}"), VERIFYING_KEYS))
}
