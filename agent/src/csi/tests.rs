use std::path::Path;
use std::time::SystemTime;

use k8s_openapi::api::core::v1::CSIPersistentVolumeSource;
use k8s_openapi::api::storage::v1::CSIDriverSpec;
use prost::Message;
use serde_json::json;
use tokio::task::JoinHandle;
use tonic::Code;

use super::driver::Driver;
use super::records::{Condition, Staging};
use super::registry::Registration;
use super::version::Version;
use super::*;
use crate::plugins::Socket;
use crate::pod::{Pod, PodSource};
use crate::root_dir;
use crate::testing::grpc::{self, decode};
use crate::testing::{Calls, TestNode, a_moment, api_pod, isolated, until};

const SOCKET: &str = "/var/driver.sock";
const STAGE: &str = "NodeStageVolume";
const UNSTAGE: &str = "NodeUnstageVolume";
const PUBLISH: &str = "NodePublishVolume";
const UNPUBLISH: &str = "NodeUnpublishVolume";

/// A driver that stages, and publishes a tmpfs.
fn driver() -> Calls {
    let calls = Calls::default();
    grpc::serve(SOCKET, calls.clone(), |method, request| {
        match method {
            "NodeGetCapabilities" => {
                let rpc = Some(wire::Rpc { r#type: wire::Ability::StageUnstageVolume.into() });
                return wire::Capabilities { capabilities: vec![wire::Capability { rpc }] }.encode_to_vec();
            }
            PUBLISH => {
                let target = decode::<wire::PublishRequest>(request).target_path;
                std::fs::create_dir_all(&target).unwrap();
                mounts::mount_tmpfs(target, 1 << 20).unwrap();
            }
            UNPUBLISH => {
                let target = decode::<wire::UnpublishRequest>(request).target_path;
                mounts::unmount_beneath(Path::new(&target).parent().unwrap()).unwrap();
            }
            _ => {}
        }
        Vec::new()
    });
    calls
}

/// That of an agent with which the driver has registered.
fn csi(node: &TestNode) -> Arc<Csi> {
    let csi = node.plumbing().csi();
    let policy = CSIDriverSpec { attach_required: Some(false), ..Default::default() };
    csi.policies.send_replace(Some(Policies([("disks".into(), policy.into())].into())));
    let socket = Socket { made: SystemTime::UNIX_EPOCH, path: SOCKET.into(), inode: 1 };
    let version = Version::choose(&["1.0.0".into()]).unwrap();
    let driver = Driver { name: "disks".into(), version, endpoint: SOCKET.into(), info: Default::default() };
    csi.registry.send_modify(|registry| {
        registry.replace([socket.clone()].into_iter());
        registry.set(&socket, Registration::Registered(driver.into()));
    });
    csi
}

fn pod(uid: &str) -> Pod {
    Pod::new(api_pod(uid, json!({})), PodSource::Api)
}

fn volume(access_mode: &str) -> Volume {
    let source = CSIPersistentVolumeSource { driver: "disks".into(), volume_handle: "1".into(), ..Default::default() };
    Volume::persistent("disk", "claim", source, vec![access_mode.into()], Vec::new(), false)
}

fn shared() -> Volume {
    volume("ReadWriteOnce")
}

/// Says whether the driver had to be called.
fn provide(csi: &Arc<Csi>, uid: &str, volume: Volume, gate: &Gate) -> JoinHandle<anyhow::Result<bool>> {
    let (mut publisher, pod) = (Publisher::new(csi.clone(), gate.clone()), pod(uid));
    tokio::spawn(async move { publisher.provide(&pod, &volume).await })
}

async fn provided(csi: &Arc<Csi>, uid: &str) -> anyhow::Result<bool> {
    provide(csi, uid, shared(), &Gate::default()).await.unwrap()
}

fn unstage_unused(csi: &Arc<Csi>) {
    let csi = csi.clone();
    tokio::spawn(async move { teardown::unstage_unused(&csi).await });
}

#[test]
fn pods_that_come_at_once_share_one_staging_which_goes_after_the_last() {
    isolated(async {
        let (csi, calls) = (csi(&TestNode::new()), driver());
        unstage_unused(&csi);
        let (one, other) = tokio::join!(provided(&csi, "one"), provided(&csi, "other"));
        assert!(one.unwrap() && other.unwrap());

        unpublish_all(&csi, &pod("one")).await.unwrap();
        a_moment().await;
        unpublish_all(&csi, &pod("other")).await.unwrap();
        until(|| Staging::all().unwrap().is_empty()).await;
        let expected = [STAGE, PUBLISH, PUBLISH, UNPUBLISH, UNPUBLISH, UNSTAGE];
        assert_eq!(calls.of(&expected), expected);
    });
}

#[test]
fn of_two_pods_that_come_at_once_one_gets_a_volume_for_one_pod() {
    isolated(async {
        let (csi, calls) = (csi(&TestNode::new()), driver());
        let [one, other] = ["one", "other"].map(|uid| provide(&csi, uid, volume("ReadWriteOncePod"), &Gate::default()));
        assert!(one.await.unwrap().is_ok() != other.await.unwrap().is_ok());
        assert_eq!(calls.count(PUBLISH), 1);
    });
}

#[test]
fn a_pod_that_comes_during_an_unstaging_waits_and_stages_anew() {
    isolated(async {
        let (csi, calls) = (csi(&TestNode::new()), driver());
        unstage_unused(&csi);
        provided(&csi, "old").await.unwrap();
        calls.hold(UNSTAGE);
        unpublish_all(&csi, &pod("old")).await.unwrap();
        calls.until(UNSTAGE, 1).await;

        let new = provide(&csi, "new", shared(), &Gate::default());
        a_moment().await;
        assert_eq!(calls.count(STAGE), 1);
        calls.release(UNSTAGE);
        assert!(new.await.unwrap().unwrap());
        assert_eq!(calls.of(&[STAGE, UNSTAGE]), [STAGE, UNSTAGE, STAGE]);
    });
}

#[test]
fn a_call_that_may_have_taken_effect_must_be_undone_and_one_that_was_refused_need_not() {
    isolated(async {
        let (csi, calls) = (csi(&TestNode::new()), driver());
        let cases = [
            ("refused", &[Code::NotFound][..], Condition::Refused, true),
            ("late", &[Code::DeadlineExceeded, Code::NotFound], Condition::Uncertain, false),
        ];
        for (uid, codes, condition, is_excused) in cases {
            calls.fail(PUBLISH, codes);
            for _ in codes {
                provided(&csi, uid).await.unwrap_err();
            }
            assert_eq!(shared().publication(&pod(uid)).condition().unwrap(), condition);
            calls.fail(UNPUBLISH, &[Code::NotFound]);
            assert_eq!(unpublish_all(&csi, &pod(uid)).await.is_ok(), is_excused, "{uid}");
        }
        assert!(provided(&csi, "late").await.unwrap());
    });
}

#[test]
fn a_pods_teardown_waits_for_a_call_that_is_under_way_and_lets_no_other_begin() {
    isolated(async {
        let (csi, calls, gate) = (csi(&TestNode::new()), driver(), Gate::default());
        calls.hold(PUBLISH);
        let _first = provide(&csi, "web", shared(), &gate);
        calls.until(PUBLISH, 1).await;
        let closed = gate.clone();
        let closing = tokio::spawn(async move { closed.close().await });
        a_moment().await;
        assert!(!closing.is_finished());

        calls.release(PUBLISH);
        closing.await.unwrap();
        let _late = provide(&csi, "late", shared(), &gate);
        a_moment().await;
        assert_eq!(calls.count(PUBLISH), 1);
    });
}

#[test]
fn after_a_restart_a_mount_needs_no_driver_and_after_a_reboot_it_is_made_anew() {
    isolated(async {
        let (node, calls) = (TestNode::new(), driver());
        provided(&csi(&node), "web").await.unwrap();
        assert!(!provided(&node.plumbing().csi(), "web").await.unwrap());

        mounts::unmount_beneath(root_dir::path()).unwrap();
        assert!(provided(&csi(&node), "web").await.unwrap());
        assert_eq!(calls.of(&[STAGE, PUBLISH]), [STAGE, PUBLISH, STAGE, PUBLISH]);
    });
}
