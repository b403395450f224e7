//! A container runtime that keeps books and runs nothing. A command in a container succeeds unless it is `false`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use jiff::Timestamp;
use nodectl_host::runtime::cri::{self, ContainerState, PodSandboxState};
use prost::Message;

use super::Calls;
use super::grpc::{self, decode};

#[derive(Clone, Default)]
pub struct FakeRuntime {
    pub calls: Calls,
    contents: Arc<Mutex<Contents>>,
}

#[derive(Default)]
pub struct Contents {
    pub sandboxes: Vec<cri::PodSandbox>,
    pub containers: Vec<(cri::Container, cri::ContainerStatus)>,
    /// The seconds that each stop that took effect had allowed.
    pub stop_timeouts: Vec<i64>,
    made: usize,
}

impl FakeRuntime {
    pub fn serve(socket: &str) -> Self {
        let runtime = Self::default();
        let served = runtime.clone();
        grpc::serve(socket, runtime.calls.clone(), move |method, request| served.contents().answer(method, request));
        runtime
    }

    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap()
    }
}

impl Contents {
    pub fn exit(&mut self, id: &str, exit_code: i32) {
        let status = self.set_state(id, ContainerState::ContainerExited);
        (status.exit_code, status.finished_at) = (exit_code, now());
    }

    fn answer(&mut self, method: &str, request: &[u8]) -> Vec<u8> {
        match method {
            "RunPodSandbox" => self.run_sandbox(decode(request)).encode_to_vec(),
            "CreateContainer" => self.create_container(decode(request)).encode_to_vec(),
            "ListPodSandbox" => {
                let wanted = decode::<cri::ListPodSandboxRequest>(request).filter.unwrap().label_selector;
                let items = self.sandboxes.iter().filter(|it| has_all(&it.labels, &wanted)).cloned().collect();
                cri::ListPodSandboxResponse { items }.encode_to_vec()
            }
            "ListContainers" => {
                let wanted = decode::<cri::ListContainersRequest>(request).filter.unwrap().label_selector;
                let all = self.containers.iter().map(|(listed, _)| listed.clone());
                cri::ListContainersResponse { containers: all.filter(|it| has_all(&it.labels, &wanted)).collect() }
                    .encode_to_vec()
            }
            "PodSandboxStatus" => {
                let network = Some(cri::PodSandboxNetworkStatus { ip: "10.244.0.2".into(), ..Default::default() });
                cri::PodSandboxStatusResponse { status: Some(cri::PodSandboxStatus { network }), ..Default::default() }
                    .encode_to_vec()
            }
            "ContainerStatus" => {
                let id = decode::<cri::InspectRequest>(request).id;
                let status =
                    self.containers.iter().find(|(listed, _)| listed.id == id).map(|(_, status)| status.clone());
                cri::ContainerStatusResponse { status, ..Default::default() }.encode_to_vec()
            }
            "ImageStatus" => cri::ImageStatusResponse { image: Some(cri::Image::default()) }.encode_to_vec(),
            "ExecSync" => {
                let exit_code = (decode::<cri::ExecSyncRequest>(request).cmd == ["false"]).into();
                cri::ExecSyncResponse { exit_code, ..Default::default() }.encode_to_vec()
            }
            _ => {
                self.carry_out(method, request);
                Vec::new()
            }
        }
    }

    fn carry_out(&mut self, method: &str, request: &[u8]) {
        let id = || decode::<cri::Id>(request).id;
        match method {
            "PullImage" => {}
            "StartContainer" => self.set_state(&id(), ContainerState::ContainerRunning).started_at = now(),
            "StopContainer" => {
                self.stop_timeouts.push(decode::<cri::StopContainerRequest>(request).timeout);
                self.exit(&id(), 143);
            }
            "RemoveContainer" => self.containers.retain(|(listed, _)| listed.id != id()),
            "StopPodSandbox" => {
                let own = self.sandboxes.iter_mut().filter(|sandbox| sandbox.id == id());
                own.for_each(|sandbox| sandbox.set_state(PodSandboxState::SandboxNotready));
            }
            "RemovePodSandbox" => self.sandboxes.retain(|sandbox| sandbox.id != id()),
            _ => panic!("the fake runtime has no {method}"),
        }
    }

    fn run_sandbox(&mut self, request: cri::RunPodSandboxRequest) -> cri::Id {
        let (cri::PodSandboxConfig { metadata, labels, annotations, .. }, id) =
            (request.config.unwrap(), self.new_id());
        let state = PodSandboxState::SandboxReady.into();
        self.sandboxes.push(cri::PodSandbox {
            id: id.clone(),
            metadata,
            state,
            created_at: now(),
            labels,
            annotations,
            runtime_handler: request.runtime_handler,
        });
        cri::Id { id }
    }

    fn create_container(&mut self, request: cri::CreateContainerRequest) -> cri::Id {
        let (cri::ContainerConfig { metadata, labels, annotations, .. }, id) = (request.config.unwrap(), self.new_id());
        let listed = cri::Container {
            id: id.clone(),
            pod_sandbox_id: request.pod_sandbox_id,
            metadata,
            labels,
            ..Default::default()
        };
        self.containers.push((listed, cri::ContainerStatus { annotations, ..Default::default() }));
        cri::Id { id }
    }

    fn set_state(&mut self, id: &str, state: ContainerState) -> &mut cri::ContainerStatus {
        let (listed, status) = self.containers.iter_mut().find(|(listed, _)| listed.id == id).unwrap();
        listed.set_state(state);
        status.set_state(state);
        status
    }

    fn new_id(&mut self) -> String {
        self.made += 1;
        self.made.to_string()
    }
}

fn has_all(labels: &BTreeMap<String, String>, wanted: &BTreeMap<String, String>) -> bool {
    wanted.iter().all(|(key, value)| labels.get(key) == Some(value))
}

fn now() -> i64 {
    Timestamp::now().as_nanosecond().try_into().unwrap()
}
