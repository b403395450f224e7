//! The kubelet's Summary API, `stats/v1alpha1`. A figure that is not known is left out.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use nodectl_host::cgroups::Pressure;
use nodectl_host::runtime::cri;
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Serialize)]
pub struct Summary {
    pub node: Node,
    pub pods: Vec<Pod>,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub node_name: String,
    pub system_containers: Vec<Container>,
    pub start_time: Option<Time>,
    #[serde(flatten)]
    pub usage: Usage,
    pub network: Option<Network>,
    pub fs: Option<Disk>,
    pub runtime: Option<RuntimeDisks>,
    pub rlimit: Option<Processes>,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pod {
    pub pod_ref: PodReference,
    pub start_time: Option<Time>,
    pub containers: Vec<Container>,
    #[serde(flatten)]
    pub usage: Usage,
    pub network: Option<Network>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub volume: Vec<Volume>,
    #[serde(rename = "ephemeral-storage")]
    pub ephemeral_storage: Option<Disk>,
    #[serde(rename = "process_stats")]
    pub process_stats: Option<ProcessCount>,
}

#[derive(Clone, Serialize)]
pub struct ProcessCount {
    pub process_count: usize,
}

#[derive(Clone, Default, Serialize)]
pub struct PodReference {
    pub name: String,
    pub namespace: String,
    pub uid: String,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    pub start_time: Time,
    #[serde(flatten)]
    pub usage: Usage,
    pub rootfs: Option<Disk>,
    pub logs: Option<Disk>,
    /// The runtime's figures, from which `rootfs` is made.
    #[serde(skip)]
    pub writable_layer: Option<cri::FilesystemUsage>,
}

#[derive(Clone, Default, Serialize)]
pub struct Usage {
    pub cpu: Option<Cpu>,
    pub memory: Option<Memory>,
    pub swap: Option<Swap>,
    pub io: Option<Io>,
}

#[derive(Clone, Serialize)]
pub struct Io {
    pub time: Time,
    pub psi: Pressure,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cpu {
    pub time: Time,
    pub usage_nano_cores: Option<u64>,
    pub usage_core_nano_seconds: u64,
    pub psi: Option<Pressure>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Memory {
    pub time: Time,
    /// Only where there is a limit.
    pub available_bytes: Option<u64>,
    pub usage_bytes: u64,
    pub working_set_bytes: u64,
    pub rss_bytes: u64,
    pub page_faults: u64,
    pub major_page_faults: u64,
    pub psi: Option<Pressure>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Swap {
    pub time: Time,
    pub swap_available_bytes: Option<u64>,
    pub swap_usage_bytes: u64,
}

#[derive(Clone, Serialize)]
pub struct Network {
    pub time: Time,
    #[serde(flatten)]
    pub main: Option<Interface>,
    pub interfaces: Vec<Interface>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Interface {
    pub name: String,
    pub rx_bytes: u64,
    pub rx_errors: u64,
    pub tx_bytes: u64,
    pub tx_errors: u64,
}

/// What something uses, and the size of the file system that it lies on.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Disk {
    pub time: Time,
    pub available_bytes: u64,
    pub capacity_bytes: u64,
    pub used_bytes: u64,
    pub inodes_free: u64,
    pub inodes: u64,
    pub inodes_used: Option<u64>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuntimeDisks {
    pub image_fs: Option<Disk>,
    pub container_fs: Option<Disk>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Volume {
    pub name: String,
    pub pvc_ref: Option<ClaimReference>,
    #[serde(flatten)]
    pub disk: Disk,
    /// Whether it counts as the pod's ephemeral storage.
    #[serde(skip)]
    pub is_on_node_disk: bool,
}

#[derive(Clone, Serialize)]
pub struct ClaimReference {
    pub name: String,
    pub namespace: String,
}

#[derive(Clone, Serialize)]
pub struct Processes {
    pub time: Time,
    pub maxpid: u64,
    pub curproc: u64,
}

impl Summary {
    pub fn to_json(&self) -> serde_json::Result<Value> {
        let mut json = serde_json::to_value(self)?;
        drop_nulls(&mut json);
        Ok(json)
    }
}

impl Container {
    pub fn new(name: &str, start_time: Time, usage: Usage) -> Self {
        Self { name: name.into(), start_time, usage, rootfs: None, logs: None, writable_layer: None }
    }
}

impl Usage {
    pub fn with_pressure(mut self, [cpu, memory, io]: [Option<Pressure>; 3]) -> Self {
        self.cpu.iter_mut().for_each(|it| it.psi = cpu);
        self.memory.iter_mut().for_each(|it| it.psi = memory);
        Self { io: io.map(|psi| Io { time: now(), psi }), ..self }
    }
}

impl Cpu {
    pub fn new(time: Time, usage_core_nano_seconds: u64) -> Self {
        Self { time, usage_nano_cores: None, usage_core_nano_seconds, psi: None }
    }
}

pub(super) fn now() -> Time {
    Time(Timestamp::now())
}

/// CRI counts nanoseconds, and leaves 0 where it has not measured yet.
pub(super) fn runtime_time(nanoseconds: i64) -> Time {
    Timestamp::from_nanosecond(nanoseconds.into()).ok().filter(|_| nanoseconds > 0).map_or_else(now, Time)
}

fn drop_nulls(json: &mut Value) {
    match json {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
