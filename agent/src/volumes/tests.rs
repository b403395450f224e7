use std::fs;

use serde_json::{Value, json};
use tokio::sync::Notify;

use super::*;
use crate::pod::PodSource;
use crate::testing::{TestNode, a_moment, api_pod, isolated, until};

const CONFIG_MAP: &str = "namespaces/space/configmaps/map";

/// It mounts each of these volumes, which are by name.
fn pod(volumes: Value) -> Arc<Pod> {
    let volumes = volumes.as_object().unwrap();
    let mounts: Vec<_> = volumes.keys().map(|name| json!({"name": name, "mountPath": name})).collect();
    let mut volumes: Vec<_> = volumes.clone().into_iter().collect();
    volumes.iter_mut().for_each(|(name, volume)| volume["name"] = name.as_str().into());
    let volumes: Vec<_> = volumes.into_iter().map(|(_, volume)| volume).collect();
    let spec = json!({"containers": [{"name": "c", "volumeMounts": mounts}], "volumes": volumes});
    Arc::new(Pod::new(api_pod("web", spec), PodSource::Api))
}

fn volumes(node: &TestNode) -> Arc<Volumes> {
    let plumbing = node.plumbing();
    plumbing.volumes(plumbing.csi())
}

/// Goes by the reconciler's signal alone, as a worker does.
async fn ready(node: &TestNode, pod: &Arc<Pod>) -> Reconciler {
    let wake = Arc::<Notify>::default();
    let reconciler = Reconciler::start(volumes(node), pod.clone(), wake.clone());
    while !reconciler.status().is_ready_for(pod) {
        wake.notified().await;
    }
    reconciler
}

fn read(pod: &Pod, plugin: &str, volume: &str, file: &str) -> String {
    fs::read_to_string(own_path(pod, plugin, volume).join(file)).unwrap_or_default()
}

#[test]
fn a_volume_whose_object_is_late_holds_up_no_other_and_is_told_of() {
    isolated(async {
        let (node, pod) =
            (TestNode::new(), pod(json!({"late": {"configMap": {"name": "map"}}, "own": {"emptyDir": {}}})));
        let reconciler = Reconciler::start(volumes(&node), pod.clone(), Arc::default());
        node.api_server.until_event(r#"FailedMount: MountVolume.SetUp failed for volume "late""#).await;
        assert_eq!(reconciler.status().ready, Some(["own".into()].into()));

        node.api_server.put(CONFIG_MAP, json!({"data": {"key": "1"}}));
        until(|| reconciler.status().is_ready_for(&pod)).await;
        assert_eq!(read(&pod, "configmap", "late", "key"), "1");
    });
}

#[test]
fn an_edit_that_breaks_a_volume_leaves_its_files_until_it_is_mended() {
    isolated(async {
        let source = json!({"configMap": {"name": "map", "items": [{"key": "key", "path": "file"}]}});
        let (node, pod) = (TestNode::new(), pod(json!({"v": source})));
        node.api_server.put(CONFIG_MAP, json!({"data": {"key": "1"}}));
        let reconciler = ready(&node, &pod).await;

        node.api_server.put(CONFIG_MAP, json!({"data": {"misspelt": "2"}}));
        node.api_server.until_event("non-existent config key").await;
        assert!(reconciler.status().is_ready_for(&pod));
        assert_eq!(read(&pod, "configmap", "v", "file"), "1");

        node.api_server.put(CONFIG_MAP, json!({"data": {"key": "3"}}));
        until(|| read(&pod, "configmap", "v", "file") == "3").await;
    });
}

#[test]
fn nothing_is_written_once_it_has_stopped_so_a_release_leaves_nothing() {
    isolated(async {
        let memory = json!({"emptyDir": {"medium": "Memory"}});
        let (node, pod) = (TestNode::new(), pod(json!({"v": {"configMap": {"name": "map"}}, "memory": memory})));
        node.api_server.put(CONFIG_MAP, json!({"data": {"key": "1"}}));
        let reconciler = ready(&node, &pod).await;

        node.api_server.put(CONFIG_MAP, json!({"data": {"key": "2"}}));
        reconciler.stop().await;
        node.api_server.put(CONFIG_MAP, json!({"data": {"key": "3"}}));
        a_moment().await;
        assert_ne!(read(&pod, "configmap", "v", "key"), "3");
        volumes(&node).release(&pod).await.unwrap();
        assert!(!directory(&pod).exists());
    });
}

#[test]
fn after_a_restart_what_is_there_stays_untouched() {
    isolated(async {
        let memory = json!({"emptyDir": {"medium": "Memory"}});
        let (node, pod) = (TestNode::new(), pod(json!({"v": {"configMap": {"name": "map"}}, "memory": memory})));
        node.api_server.put(CONFIG_MAP, json!({"data": {"key": "1"}}));
        ready(&node, &pod).await.stop().await;
        fs::write(own_path(&pod, "empty-dir", "memory").join("file"), "the pod's").unwrap();
        let generation = || fs::read_link(own_path(&pod, "configmap", "v").join("..data")).unwrap();
        let before = generation();

        ready(&node, &pod).await;
        assert_eq!(read(&pod, "empty-dir", "memory", "file"), "the pod's");
        assert_eq!(generation(), before);
    });
}

#[test]
fn a_claim_is_polled_until_it_is_bound_and_after_a_restart_needs_no_api_server() {
    isolated(async {
        let (node, pod) = (TestNode::new(), pod(json!({"v": {"persistentVolumeClaim": {"claimName": "data"}}})));
        let claim = |phase| json!({"spec": {"volumeName": "disk"}, "status": {"phase": phase}});
        node.api_server.put("namespaces/space/persistentvolumeclaims/data", claim("Pending"));
        node.api_server.put("persistentvolumes/disk", json!({"spec": {"hostPath": {"path": "/var"}}}));
        let reconciler = Reconciler::start(volumes(&node), pod.clone(), Arc::default());
        node.api_server.until_event("PVC is not bound").await;
        node.api_server.put("namespaces/space/persistentvolumeclaims/data", claim("Bound"));
        until(|| reconciler.status().is_ready_for(&pod)).await;
        reconciler.stop().await;

        node.api_server.go_down();
        assert_eq!(ready(&node, &pod).await.status().ready, Some(["v".into()].into()));
    });
}
