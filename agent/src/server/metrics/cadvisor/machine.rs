//! The machine's size, and its file systems and disks, which cAdvisor counts as the root cgroup's.

use std::collections::BTreeSet;

use nodectl_host::machine::memory_bytes;

use crate::machine::{Cpu, Machine, Topology, swap_bytes};
use crate::server::metrics::page::Page;
use crate::stats::inventory::Devices;

pub fn describe(page: &mut Page, Machine { info, .. }: &Machine, devices: &Devices) {
    let labels = [("boot_id", &*info.boot_id), ("machine_id", &info.machine_id), ("system_uuid", &info.system_uuid)];
    page.add("machine_memory_bytes", "The machine's memory", &labels, memory_bytes() as f64);
    page.add("machine_swap_bytes", "The machine's swap", &labels, swap_bytes() as f64);
    let topology = Topology::read();
    page.add("machine_scrape_error", "Whether the processors could not be counted", &[], topology.is_err().into());
    for Topology { cpus, .. } in topology.iter() {
        let distinct = |part: fn(&Cpu) -> u16| cpus.iter().map(part).collect::<BTreeSet<_>>().len() as f64;
        page.add("machine_cpu_cores", "Logical processors", &labels, cpus.len() as f64);
        page.add("machine_cpu_physical_cores", "Physical cores", &labels, distinct(|cpu| cpu.core));
        page.add("machine_cpu_sockets", "Sockets", &labels, distinct(|cpu| cpu.socket));
    }

    for (device, disk) in devices.file_systems() {
        for (name, help, value) in [
            ("container_fs_limit_bytes", "The size of the file system", disk.capacity_bytes),
            ("container_fs_usage_bytes", "Its bytes in use", disk.used_bytes),
            ("container_fs_inodes_total", "Its inodes", disk.inodes),
            ("container_fs_inodes_free", "Its free inodes", disk.inodes_free),
        ] {
            page.add(name, help, &[("device", &device), ("id", "/")], value as f64);
        }
    }
    for (device, disk) in devices.in_use() {
        let seconds = |milliseconds| milliseconds as f64 / 1e3;
        for (name, help, value) in [
            ("container_fs_io_current", "Requests under way", disk.in_progress as f64),
            ("container_fs_io_time_seconds_total", "Time with requests under way", seconds(disk.time_in_progress)),
            (
                "container_fs_io_time_weighted_seconds_total",
                "The same, for each",
                seconds(disk.weighted_time_in_progress),
            ),
            ("container_fs_read_seconds_total", "Time spent reading", seconds(disk.time_reading)),
            ("container_fs_write_seconds_total", "Time spent writing", seconds(disk.time_writing)),
            ("container_fs_reads_merged_total", "Reads merged", disk.merged as f64),
            ("container_fs_writes_merged_total", "Writes merged", disk.writes_merged as f64),
            ("container_fs_sector_reads_total", "Sectors read", disk.sectors_read as f64),
            ("container_fs_sector_writes_total", "Sectors written", disk.sectors_written as f64),
        ] {
            page.add(name, help, &[("device", device), ("id", "/")], value);
        }
    }
}
