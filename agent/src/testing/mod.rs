//! A node for unit tests, whose runtime, API server and plugins can be held up or made to fail at any call.

mod api_server;
mod calls;
pub mod grpc;
mod runtime;

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, thread};

use k8s_openapi::api::core::v1;
use nodectl_cluster::kubelet::{Features, Settings};
use nodectl_cluster::names::NodeName;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::machine::Identity;
use nodectl_host::runtime::{Conditions, Runtime};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

pub use self::api_server::ApiServer;
pub use self::calls::Calls;
pub use self::runtime::FakeRuntime;
use crate::allocation::Allocator;
use crate::api::{Api, Events, Objects, OwnNode, Ownership};
use crate::health::Health;
use crate::machine::{Capacity, Machine};
use crate::pacing::Pacing;
use crate::wiring::node_agent::Plumbing;

const INSIDE: &str = "NODECTL_TEST_IS_ISOLATED";
/// Only a test that hangs gets this far.
const LIMIT: Duration = Duration::from_secs(120);
const RUNTIME_SOCKET: &str = "/var/runtime.sock";

/// Runs the calling test again in namespaces of its own, with no network, and with an empty /var and /sys/fs/cgroup.
pub fn isolated(test: impl Future<Output = ()>) {
    if env::var_os(INSIDE).is_some() {
        assert_eq!(fs::read_dir("/var").unwrap().count(), 0, "this is not the test's own /var");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        return runtime.block_on(async { timeout(LIMIT, test).await.expect("the test hangs") });
    }
    let program = env::current_exe().unwrap();
    let hide = r#"mount -t tmpfs none /var; mount -t tmpfs none /sys/fs/cgroup; exec "./$0" --exact "$1""#;
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "--net", "sh", "-ec", hide]);
    command.arg(program.file_name().unwrap()).arg(thread::current().name().unwrap());
    let output = command.current_dir(program.parent().unwrap()).env(INSIDE, "1").output().expect("unshare runs");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && said.contains(" 1 passed"), "{said}");
}

pub async fn until(holds: impl Fn() -> bool) {
    while !holds() {
        sleep(Duration::from_millis(5)).await;
    }
}

/// Time for a task to do what it should not.
pub async fn a_moment() {
    sleep(Duration::from_millis(200)).await;
}

/// The pod `space/UID`.
pub fn api_pod(uid: &str, spec: Value) -> v1::Pod {
    serde_json::from_value(json!({"metadata": {"namespace": "space", "name": uid, "uid": uid}, "spec": spec})).unwrap()
}

/// What outlasts a restart of the agent. It can be made only within [`isolated`].
pub struct TestNode {
    pub api_server: ApiServer,
    pub runtime: FakeRuntime,
}

impl TestNode {
    pub fn new() -> Self {
        assert!(env::var_os(INSIDE).is_some());
        Self { api_server: ApiServer::default(), runtime: FakeRuntime::serve(RUNTIME_SOCKET) }
    }

    /// The handles of an agent that has just started.
    pub fn plumbing(&self) -> Plumbing {
        let (name, pacing) = ("n".parse::<NodeName>().unwrap(), Arc::new(Pacing::for_this_machine()));
        let api = Api::new(watch::channel(Some(self.api_server.client())).1);
        let (events, sink) = Events::new(api.clone(), &name, pacing.clone(), Default::default());
        tokio::spawn(sink);
        let node = OwnNode::new(name, api.clone(), Ownership::Held);
        node.publish(Some(v1::Node::default()));
        let endpoint = format!("unix://{RUNTIME_SOCKET}");
        let settings = json!({"cgroupDriver": "cgroupfs", "resolvConf": "", "containerRuntimeEndpoint": endpoint});
        let conditions = Some(Conditions { runtime_problem: None, network_problem: None });
        Plumbing {
            settings: Arc::new(Settings::parse(&settings).unwrap()),
            configuration: watch::channel(Default::default()).1,
            machine: Arc::new(machine()),
            objects: Objects::new(api.clone()),
            runtime: Runtime::connect(&endpoint).unwrap(),
            runtime_name: "fake".into(),
            credential_providers: Vec::new(),
            health: watch::channel(Health { conditions, withdrawal: None }).1,
            abilities: watch::channel(Default::default()).1,
            api,
            node,
            events,
            pacing,
        }
    }
}

pub fn capacity(cpu: u64, pods: u64) -> Capacity {
    let amounts =
        [("cpu", cpu), ("memory", 1 << 30), ("pods", pods)].map(|(name, n)| (name.into(), Quantity::from_units(n)));
    Capacity { whole: amounts.clone().into(), allocatable: amounts.into() }
}

pub fn allocator(cpu: u64, pods: u64) -> Allocator {
    let allocator = Allocator::default();
    allocator.set_machine_capacity(&capacity(cpu, pods));
    allocator
}

fn machine() -> Machine {
    Machine {
        addresses: vec![[10, 0, 0, 1].into()],
        identity: Identity { boot_id: String::new(), machine_id: String::new(), system_uuid: String::new() },
        capacity: watch::Sender::new(capacity(4, 110)),
        info: Default::default(),
        extra_labels: Default::default(),
        most_processes: Quantity::from_units(1000),
        is_in_cloud: false,
        has_given_addresses: false,
        has_cgroup_v2: false,
        accounts_for_swap: false,
        has_selinux: false,
        features: Features::new(37, &[].into()),
    }
}
