//! Every cgroup that is worth a dashboard's while, with whose it is and all that it counts.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use nodectl_host::cgroups::{DeviceIo, Figures, Hierarchy, NamedCgroup};
use nodectl_host::machine::memory_bytes;
use nodectl_host::runtime::{cri, labels};
use procfs::DiskStat;
use procfs::net::DeviceStatus;

use super::summary::{Disk, runtime_time};
use super::{Stats, disks, network, own_process};
use crate::cgroups::PodCgroups;
use crate::pod::resources::QosClass;
use crate::pod::statuses;
use crate::pod_cache::View;

const SECTOR_BYTES: u64 = 512;

/// A text is empty where it does not apply: a pod's own cgroup has no `id`, and its sandbox no `name`.
#[derive(Default)]
pub struct Entity {
    pub cgroup: PathBuf,
    pub namespace: String,
    pub pod: String,
    /// The runtime's.
    pub id: String,
    pub name: String,
    pub image: String,
    pub started: Option<Timestamp>,
    pub figures: Figures,
    /// Of the node, and of a sandbox.
    pub interfaces: Vec<DeviceStatus>,
}

/// What the runtime has running, by the pod's uid.
#[derive(Default)]
pub struct Listing {
    members: HashMap<String, Vec<Member>>,
    sandbox_image: String,
}

struct Member {
    id: String,
    /// `None` for a sandbox.
    name: Option<String>,
    created: Timestamp,
}

impl Stats {
    pub async fn listing(&self) -> Result<Listing> {
        let runtime = &self.sources.runtime;
        let find_image = || async { anyhow::Ok(runtime.all_settings().await?.sandbox_image.unwrap_or("pause".into())) };
        let mut listing = Listing {
            sandbox_image: self.sandbox_image.get_or_try_init(find_image).await?.clone(),
            ..Listing::default()
        };
        let (sandboxes, containers) = tokio::try_join!(runtime.sandboxes(&[]), runtime.containers(&[]))?;
        let sandboxes = sandboxes.into_iter().filter(|it| it.state() == cri::PodSandboxState::SandboxReady);
        let containers = containers.into_iter().filter(|it| it.state() == cri::ContainerState::ContainerRunning);
        let all = sandboxes
            .map(|it| (it.id, it.labels, it.created_at))
            .chain(containers.map(|it| (it.id, it.labels, it.created_at)));
        for (id, mut labels, created) in all {
            let member = Member { id, name: labels.remove(labels::CONTAINER_NAME), created: runtime_time(created).0 };
            listing.members.entry(labels.remove(labels::POD_UID).unwrap_or_default()).or_default().push(member);
        }
        Ok(listing)
    }

    /// It blocks while it reads them.
    pub fn entities(&self, listing: &Listing, devices: &Devices) -> Vec<Entity> {
        let (hierarchy, settings) = (Hierarchy::of_this_machine(), &self.sources.settings);
        let cgroups = PodCgroups::new(settings);
        let classes = [QosClass::Guaranteed, QosClass::Burstable, QosClass::BestEffort];
        let of_runtime =
            settings.runtime_cgroup.as_ref().map(|path| NamedCgroup::new(settings.cgroup_driver, path).path);
        let mut own: Vec<PathBuf> = classes.map(|class| cgroups.of_class(class).path().into()).into();
        own.extend(["/".into()].into_iter().chain(hierarchy.own()).chain(of_runtime));
        own.sort();
        own.dedup();
        let mut entities: Vec<_> = own.into_iter().filter_map(|cgroup| read(&hierarchy, cgroup)).collect();
        if let Some(root) = entities.iter_mut().find(|entity| entity.cgroup == Path::new("/")) {
            (root.interfaces, root.started) = (network::interfaces("self"), own_process::boot().ok());
            root.figures.io = devices.totals();
            root.figures.memory_limit.get_or_insert(memory_bytes());
        }
        for view in self.sources.pods.all() {
            let of_pod = of_pod(&hierarchy, &cgroups, &view, listing).into_iter();
            entities.extend(of_pod.map(|it| Entity {
                namespace: view.pod.namespace.clone(),
                pod: view.pod.name.clone(),
                ..it
            }));
        }
        entities
    }
}

fn of_pod(hierarchy: &Hierarchy, cgroups: &PodCgroups, View { pod, status }: &View, listing: &Listing) -> Vec<Entity> {
    let parent = PathBuf::from(cgroups.parent_for(pod).path());
    let whole = cgroups.of_pod(pod).and_then(|_| read(hierarchy, parent.clone()));
    let whole = whole.map(|it| Entity { started: status.start_time.as_ref().map(|time| time.0), ..it });
    let children = hierarchy.children(&parent);
    let member = |Member { id, name, created }: &Member| {
        // CRI-O gives the process that watches a container a cgroup beside it.
        let child = children.iter().find(|child| child.contains(id) && !child.contains("conmon"))?;
        let entity = Entity { id: id.clone(), started: Some(*created), ..read(hierarchy, parent.join(child))? };
        Some(match name {
            Some(name) => {
                let image = statuses::of_containers(status).find(|it| it.name == *name)?.image.clone();
                Entity { name: name.clone(), image, ..entity }
            }
            None => {
                let interfaces = entity.figures.first_process.map(network::interfaces).unwrap_or_default();
                Entity { image: listing.sandbox_image.clone(), interfaces, ..entity }
            }
        })
    };
    whole.into_iter().chain(listing.members.get(&pod.uid).into_iter().flatten().filter_map(member)).collect()
}

fn read(hierarchy: &Hierarchy, cgroup: PathBuf) -> Option<Entity> {
    Some(Entity { figures: hierarchy.figures(&cgroup)?, cgroup, ..Entity::default() })
}

/// The machine's block devices by their numbers, such as `8:0`, each with its path.
pub struct Devices(BTreeMap<String, (String, DiskStat)>);

impl Devices {
    pub fn read() -> Self {
        let all = procfs::diskstats().unwrap_or_default().into_iter();
        Self(all.map(|it| (format!("{}:{}", it.major, it.minor), (format!("/dev/{}", it.name), it))).collect())
    }

    pub fn name_of<'a>(&'a self, io: &'a DeviceIo) -> &'a str {
        self.0.get(&io.device).map_or(&io.device, |(path, _)| path)
    }

    pub fn in_use(&self) -> impl Iterator<Item = &(String, DiskStat)> {
        self.0.values().filter(|(_, disk)| disk.reads > 0)
    }

    /// The kernel counts these even where it counts no cgroup's.
    fn totals(&self) -> Vec<DeviceIo> {
        let total = |(_, disk): &(String, DiskStat)| DeviceIo {
            device: format!("{}:{}", disk.major, disk.minor),
            bytes_read: disk.sectors_read.saturating_mul(SECTOR_BYTES),
            bytes_written: disk.sectors_written.saturating_mul(SECTOR_BYTES),
            reads: disk.reads,
            writes: disk.writes,
        };
        self.in_use().map(total).collect()
    }

    /// By their devices. One on a server is left out, since it may never answer.
    pub fn file_systems(&self) -> BTreeMap<String, Disk> {
        let mut found = BTreeMap::new();
        for mount in procfs::mounts().unwrap_or_default() {
            if (mount.fs_spec.starts_with("/dev/") || mount.fs_vfstype == "zfs") && !found.contains_key(&mount.fs_spec)
            {
                found.extend(disks::file_system(Path::new(&mount.fs_file)).map(|disk| (mount.fs_spec, disk)));
            }
        }
        found
    }
}
