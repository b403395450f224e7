//! Turns a manifest into the pod that the API server would have made of it.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use aws_lc_rs::digest::{SHA256, digest};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{self, Container, EmptyDirVolumeSource, PodSpec, Toleration, Volume};
use nodectl_cluster::config::read_leniently;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::{NodeName, is_dns_name};
use nodectl_cluster::yaml;
use serde_json::Value;

use crate::pod::{HASH, Pod, PodSource, SEEN, SOURCE};

/// The pod, and the fields that were passed over: as for the kubelet, they may be those of a later Kubernetes.
pub fn parse(bytes: &[u8], node: &NodeName) -> Result<(Pod, Vec<Fault>)> {
    let document: Value = yaml::from_bytes(bytes)?;
    ensure!(document["apiVersion"] == "v1" && document["kind"] == "Pod", "it is not a v1 Pod");
    // The uid comes from the content, so a comment changes nothing and any real edit makes a new pod.
    let uid = hex::encode(&digest(&SHA256, format!("{node}\n{}", sorted(&document)).as_bytes()).as_ref()[..16]);
    let (mut pod, unknown) = read_leniently::<v1::Pod>("Pod", document)?;

    let metadata = &mut pod.metadata;
    metadata.name = Some(format!("{}-{node}", metadata.name.as_ref().context("it has no metadata.name")?));
    metadata.namespace = metadata.namespace.take().filter(|name| !name.is_empty()).or_else(|| Some("default".into()));
    metadata.uid = Some(uid.clone());
    (metadata.deletion_timestamp, metadata.deletion_grace_period_seconds) = (None, None);
    let marks = [(HASH, uid), (SOURCE, PodSource::File.as_str().into()), (SEEN, Timestamp::now().to_string())];
    metadata.annotations.get_or_insert_default().extend(marks.map(|(key, value)| (key.into(), value)));
    pod.status = None;
    apply_defaults(pod.spec.get_or_insert_default(), node);

    let pod = Pod::new(pod, PodSource::File);
    validate(&pod)?;
    Ok((pod, unknown))
}

fn sorted(document: &Value) -> Value {
    let mut document = document.clone();
    document.sort_all_objects();
    document
}

/// Only the defaults that depend on other fields. The constant ones are applied where each field is read.
fn apply_defaults(spec: &mut PodSpec, node: &NodeName) {
    spec.node_name = Some(node.to_string());
    // Evicting the mirror would not stop the pod.
    let stay = Toleration { operator: Some("Exists".into()), effect: Some("NoExecute".into()), ..Default::default() };
    spec.tolerations.get_or_insert_default().push(stay);
    for volume in spec.volumes.iter_mut().flatten() {
        if *volume == (Volume { name: volume.name.clone(), ..Default::default() }) {
            volume.empty_dir = Some(EmptyDirVolumeSource::default());
        }
    }
    let on_host_network = spec.host_network == Some(true);
    for container in spec.init_containers.iter_mut().flatten().chain(&mut spec.containers) {
        let policy = default_pull_policy(container);
        container.image_pull_policy.get_or_insert_with(|| policy.into());
        container.termination_message_path.get_or_insert_with(|| "/dev/termination-log".into());
        if let Some(resources) = &mut container.resources {
            for (resource, limit) in resources.limits.iter().flatten() {
                resources.requests.get_or_insert_default().entry(resource.clone()).or_insert_with(|| limit.clone());
            }
        }
        for port in container.ports.iter_mut().flatten().filter(|_| on_host_network) {
            port.host_port.get_or_insert(port.container_port);
        }
    }
}

fn default_pull_policy(container: &Container) -> &'static str {
    let last_part = container.image.as_deref().and_then(|image| image.rsplit('/').next()).unwrap_or_default();
    let name = last_part.split('@').next().unwrap_or_default();
    if name.ends_with(":latest") || !last_part.contains(':') { "Always" } else { "IfNotPresent" }
}

/// The checks that matter on the node. Names become parts of paths.
fn validate(pod: &Pod) -> Result<()> {
    ensure!(!pod.spec.containers.is_empty(), "it has no containers");
    let volumes: Vec<_> = pod.spec.volumes.iter().flatten().map(|volume| &volume.name).collect();
    let containers: Vec<_> = pod.containers().map(|container| &container.name).collect();
    for name in [&pod.name, &pod.namespace].iter().chain(&volumes).chain(&containers) {
        ensure!(is_dns_name(name), "{name:?} is not a valid name");
    }
    for names in [&volumes, &containers] {
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            bail!("the name {name:?} is used twice");
        }
    }
    let policy = pod.spec.restart_policy.as_deref().unwrap_or("Always");
    ensure!(["Always", "OnFailure", "Never"].contains(&policy), "{policy:?} is not a restartPolicy");
    for container in pod.containers() {
        ensure!(container.image.as_ref().is_some_and(|image| !image.is_empty()), "{} has no image", container.name);
        for mount in container.volume_mounts.iter().flatten() {
            ensure!(
                volumes.contains(&&mount.name),
                "{} mounts {:?}, which is not a volume",
                container.name,
                mount.name
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pod::resources;

    fn with_spec(spec: &str) -> Result<Pod> {
        read(spec).map(|(pod, _)| pod)
    }

    fn read(spec: &str) -> Result<(Pod, Vec<Fault>)> {
        parse(format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {spec}").as_bytes(), &"n".parse()?)
    }

    #[test]
    fn an_unknown_field_is_named() {
        let (_, unknown) = read("{hostNetwrok: true, containers: [{name: c, image: i}]}").unwrap();
        assert_eq!(unknown[0].message, "spec.hostNetwrok is not a field of Pod");
    }

    #[test]
    fn defaults_are_the_api_servers() {
        let pod = with_spec(
            "{containers: [{name: c, image: 'r:5000/i', resources: {limits: {cpu: 0.5}}}], volumes: [{name: v}]}",
        )
        .unwrap();
        let container = &pod.spec.containers[0];
        assert_eq!(container.image_pull_policy.as_deref(), Some("Always"));
        assert_eq!(resources::request(container, "cpu").unwrap().millis(), 500);
        assert!(pod.spec.volumes.unwrap()[0].empty_dir.is_some());
    }

    #[test]
    fn only_content_changes_the_uid() {
        let uid = |spec| with_spec(spec).unwrap().uid;
        assert_eq!(uid("{containers: [{name: c, image: i}]}"), uid("{containers: [{image: i, name: c}]} # note"));
        assert_ne!(uid("{containers: [{name: c, image: i}]}"), uid("{containers: [{name: c, image: j}]}"));
    }

    #[test]
    fn a_fault_is_named() {
        let cases = [
            ("{containers: []}", "no containers"),
            ("{containers: [{name: ../c, image: i}]}", "not a valid name"),
            ("{containers: [{name: c, image: i, args: [1]}]}", "spec.containers[0].args[0]"),
            ("{containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]}", "not a volume"),
        ];
        for (spec, words) in cases {
            let error = with_spec(spec).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
