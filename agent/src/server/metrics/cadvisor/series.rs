//! cAdvisor's names for the figures of a cgroup and of a network interface.

use nodectl_host::cgroups::{DeviceIo, Figures, Stalls};
use procfs::net::DeviceStatus;

/// A name, its help, and its value.
type Series<Of, Value> = (&'static str, &'static str, fn(&Of) -> Value);

pub const FIGURES: [Series<Figures, Option<f64>>; 33] = [
    ("container_cpu_usage_seconds_total", "Processor time used", |it| seconds(it.cpu_time)),
    ("container_cpu_user_seconds_total", "The part of it in user mode", |it| seconds(it.user_time)),
    ("container_cpu_system_seconds_total", "The part of it in the kernel", |it| seconds(it.system_time)),
    ("container_cpu_cfs_periods_total", "Periods in which it ran", |it| it.quota_microseconds.and(count(it.periods))),
    ("container_cpu_cfs_throttled_periods_total", "Periods in which it used up its quota", |it| {
        it.quota_microseconds.and(count(it.throttled_periods))
    }),
    ("container_cpu_cfs_throttled_seconds_total", "Time spent throttled", |it| {
        it.quota_microseconds.and(seconds(it.throttled_time))
    }),
    ("container_spec_cpu_shares", "Its share of the processors", |it| count(it.cpu_shares)),
    ("container_spec_cpu_period", "Its period, in microseconds", |it| count(it.period_microseconds)),
    ("container_spec_cpu_quota", "Its quota, in microseconds", |it| count(it.quota_microseconds)),
    ("container_memory_usage_bytes", "Memory in use, with the cache", |it| count(it.memory)),
    ("container_memory_working_set_bytes", "Memory in active use", |it| count(it.working_set())),
    ("container_memory_max_usage_bytes", "The most memory that it has used", |it| count(it.peak_memory)),
    ("container_memory_kernel_usage", "The kernel's memory for it", |it| count(it.kernel_memory)),
    ("container_memory_rss", "Anonymous memory", |it| count(it.resident)),
    ("container_memory_cache", "The page cache", |it| count(it.cache)),
    ("container_memory_mapped_file", "Mapped files", |it| count(it.mapped_files)),
    ("container_memory_total_active_file_bytes", "The active part of the cache", |it| count(it.active_files)),
    ("container_memory_total_inactive_file_bytes", "The inactive part of the cache", |it| count(it.inactive_files)),
    ("container_memory_swap", "Swap in use", |it| count(it.swap)),
    ("container_memory_failcnt", "Times that it has reached its limit", |it| count(it.limit_hits)),
    ("container_oom_events_total", "Processes killed for lack of memory", |it| count(it.oom_kills)),
    ("container_spec_memory_limit_bytes", "Its limit on memory", |it| limit(it.memory_limit)),
    ("container_spec_memory_reservation_limit_bytes", "Memory that is kept for it", |it| limit(it.memory_reservation)),
    ("container_spec_memory_swap_limit_bytes", "Its limit on swap", |it| limit(it.swap_limit)),
    ("container_processes", "Its processes", |it| count(it.processes)),
    ("container_threads", "Its threads", |it| count(it.threads)),
    ("container_threads_max", "Its limit on threads", |it| limit(it.thread_limit)),
    ("container_pressure_cpu_waiting_seconds_total", "Some tasks waited for a processor", |it| {
        stalled(it.pressure[0]?.some)
    }),
    ("container_pressure_cpu_stalled_seconds_total", "All tasks waited for a processor", |it| {
        stalled(it.pressure[0]?.full)
    }),
    ("container_pressure_memory_waiting_seconds_total", "Some tasks waited for memory", |it| {
        stalled(it.pressure[1]?.some)
    }),
    ("container_pressure_memory_stalled_seconds_total", "All tasks waited for memory", |it| {
        stalled(it.pressure[1]?.full)
    }),
    ("container_pressure_io_waiting_seconds_total", "Some tasks waited for I/O", |it| stalled(it.pressure[2]?.some)),
    ("container_pressure_io_stalled_seconds_total", "All tasks waited for I/O", |it| stalled(it.pressure[2]?.full)),
];

pub const DISK_IO: [Series<DeviceIo, u64>; 4] = [
    ("container_fs_reads_bytes_total", "Bytes read", |it| it.bytes_read),
    ("container_fs_writes_bytes_total", "Bytes written", |it| it.bytes_written),
    ("container_fs_reads_total", "Reads completed", |it| it.reads),
    ("container_fs_writes_total", "Writes completed", |it| it.writes),
];

pub const NETWORK: [Series<DeviceStatus, u64>; 8] = [
    ("container_network_receive_bytes_total", "Bytes received", |it| it.recv_bytes),
    ("container_network_receive_packets_total", "Packets received", |it| it.recv_packets),
    ("container_network_receive_errors_total", "Errors in packets received", |it| it.recv_errs),
    ("container_network_receive_packets_dropped_total", "Packets dropped while being received", |it| it.recv_drop),
    ("container_network_transmit_bytes_total", "Bytes sent", |it| it.sent_bytes),
    ("container_network_transmit_packets_total", "Packets sent", |it| it.sent_packets),
    ("container_network_transmit_errors_total", "Errors in packets sent", |it| it.sent_errs),
    ("container_network_transmit_packets_dropped_total", "Packets dropped while being sent", |it| it.sent_drop),
];

fn count(figure: Option<u64>) -> Option<f64> {
    figure.map(|it| it as f64)
}

fn seconds(nanoseconds: Option<u64>) -> Option<f64> {
    count(nanoseconds).map(|it| it / 1e9)
}

/// Dashboards take 0 for none.
fn limit(figure: Option<u64>) -> Option<f64> {
    count(figure).or(Some(0.0))
}

fn stalled(stalls: Stalls) -> Option<f64> {
    Some(stalls.total as f64 / 1e6)
}
