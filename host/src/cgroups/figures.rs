//! All that a cgroup counts, in version 1 or 2. A scrape reads hundreds, so each file costs three system calls.

use std::os::fd::OwnedFd;
use std::path::Path;
use std::str::FromStr;

use rustix::fs::{Mode, OFlags};
use serde::Serialize;

use super::usage::{Hierarchy, NO_LIMIT, field};
use super::{FEWEST_SHARES, MOST_SHARES};

/// Room for `memory.stat`, and for the I/O of a hundred disks.
const LARGEST_FILE: usize = 32 << 10;
/// The unit of `cpuacct.stat`.
const NANOSECONDS_PER_TICK: u64 = 10_000_000;

/// `None` for what the kernel does not count, and for a limit that is not set. Times are in nanoseconds.
#[derive(Debug, Default, PartialEq)]
pub struct Figures {
    pub cpu_time: Option<u64>,
    pub user_time: Option<u64>,
    pub system_time: Option<u64>,
    pub periods: Option<u64>,
    pub throttled_periods: Option<u64>,
    pub throttled_time: Option<u64>,
    pub cpu_shares: Option<u64>,
    pub period_microseconds: Option<u64>,
    pub quota_microseconds: Option<u64>,

    pub memory: Option<u64>,
    pub peak_memory: Option<u64>,
    pub kernel_memory: Option<u64>,
    pub resident: Option<u64>,
    pub cache: Option<u64>,
    pub mapped_files: Option<u64>,
    pub active_files: Option<u64>,
    pub inactive_files: Option<u64>,
    pub swap: Option<u64>,
    pub page_faults: Option<u64>,
    pub major_page_faults: Option<u64>,
    /// How often it has run into its memory limit.
    pub limit_hits: Option<u64>,
    pub oom_kills: Option<u64>,
    pub memory_limit: Option<u64>,
    pub memory_reservation: Option<u64>,
    /// In version 1, on memory and swap together.
    pub swap_limit: Option<u64>,

    /// Its own, without those of the cgroups below.
    pub processes: Option<u64>,
    pub first_process: Option<i32>,
    pub threads: Option<u64>,
    pub thread_limit: Option<u64>,

    pub io: Vec<DeviceIo>,
    /// Of processors, memory and I/O.
    pub pressure: [Option<Pressure>; 3],
}

#[derive(Debug, Default, PartialEq)]
pub struct DeviceIo {
    /// Such as `8:0`.
    pub device: String,
    pub bytes_read: u64,
    pub bytes_written: u64,
    pub reads: u64,
    pub writes: u64,
}

/// Pressure stall information, in the form of the Summary API.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Pressure {
    /// Some of its tasks had to wait.
    pub some: Stalls,
    /// All of them did.
    pub full: Stalls,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Stalls {
    /// In microseconds.
    pub total: u64,
    pub avg10: f64,
    pub avg60: f64,
    pub avg300: f64,
}

impl Figures {
    pub fn working_set(&self) -> Option<u64> {
        Some(self.memory?.saturating_sub(self.inactive_files?))
    }
}

impl Hierarchy {
    /// `None` for a cgroup that is not there.
    pub fn figures(&self, cgroup: &Path) -> Option<Figures> {
        let mut figures = Figures::default();
        let mut files = self.open("memory", cgroup);
        files.directory.as_ref()?;
        let processes = files.lines("cgroup.procs");
        (figures.first_process, figures.processes) = (processes.0, Some(processes.1));
        if self.is_v2 {
            figures.read_version_2(&mut files);
        } else {
            figures.read_memory_1(&mut files);
            figures.read_cpu_1(&mut self.open("cpu", cgroup), &mut self.open("cpuacct", cgroup));
            figures.read_io_1(&mut self.open("blkio", cgroup));
            files = self.open("pids", cgroup);
        }
        (figures.threads, figures.thread_limit) = (files.number("pids.current"), files.number("pids.max"));
        Some(figures)
    }

    /// Of processors, memory and I/O. Version 1 has none.
    pub fn pressure(&self, cgroup: &Path) -> [Option<Pressure>; 3] {
        if self.is_v2 { self.open("", cgroup).pressure() } else { [None; 3] }
    }

    /// On swap alone.
    pub fn swap_limit(&self, cgroup: &Path) -> Option<u64> {
        let mut files = self.open("memory", cgroup);
        match self.is_v2 {
            true => files.number("memory.swap.max"),
            false => files.number("memory.memsw.limit_in_bytes")?.checked_sub(files.number("memory.limit_in_bytes")?),
        }
    }

    fn open(&self, controller: &str, cgroup: &Path) -> Files {
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let directory = rustix::fs::open(self.directory(controller, cgroup), flags, Mode::empty()).ok();
        Files { directory, buffer: Vec::with_capacity(LARGEST_FILE) }
    }
}

impl Figures {
    fn read_version_2(&mut self, files: &mut Files) {
        let stat = files.text("cpu.stat");
        let time = |name| field(stat, name).map(|microseconds| microseconds.saturating_mul(1000));
        (self.cpu_time, self.user_time, self.system_time) =
            (time("usage_usec"), time("user_usec"), time("system_usec"));
        (self.periods, self.throttled_periods) = (field(stat, "nr_periods"), field(stat, "nr_throttled"));
        self.throttled_time = time("throttled_usec");
        let mut limit = files.text("cpu.max").split_whitespace().map(|word| word.parse().ok());
        (self.quota_microseconds, self.period_microseconds) = (limit.next().flatten(), limit.next().flatten());
        let (fewest, most) = (FEWEST_SHARES.unsigned_abs(), MOST_SHARES.unsigned_abs());
        self.cpu_shares = files.number("cpu.weight").map(|it| fewest + it.saturating_sub(1) * (most - fewest) / 9999);

        self.take_memory_stat(files.text("memory.stat"), "", ["anon", "file", "file_mapped"]);
        // The root has no memory.current.
        self.memory = files.number("memory.current").or_else(|| self.resident?.checked_add(self.cache?));
        let events = files.text("memory.events");
        (self.limit_hits, self.oom_kills) = (field(events, "max"), field(events, "oom_kill"));
        (self.peak_memory, self.swap) = (files.number("memory.peak"), files.number("memory.swap.current"));
        (self.memory_limit, self.memory_reservation) = (files.number("memory.max"), files.number("memory.min"));
        self.swap_limit = files.number("memory.swap.max");

        let device = |line: &str| {
            let [bytes_read, bytes_written, reads, writes] =
                ["rbytes", "wbytes", "rios", "wios"].map(|it| value(line, it));
            let device = line.split(' ').next()?.into();
            Some(DeviceIo {
                device,
                bytes_read: bytes_read?,
                bytes_written: bytes_written?,
                reads: reads?,
                writes: writes?,
            })
        };
        self.io = files.text("io.stat").lines().filter_map(device).collect();
        self.pressure = files.pressure();
    }

    fn read_memory_1(&mut self, files: &mut Files) {
        // Without the prefix, a figure leaves out the cgroups below.
        self.take_memory_stat(files.text("memory.stat"), "total_", ["rss", "cache", "mapped_file"]);
        (self.memory, self.peak_memory) =
            (files.number("memory.usage_in_bytes"), files.number("memory.max_usage_in_bytes"));
        (self.kernel_memory, self.limit_hits) =
            (files.number("memory.kmem.usage_in_bytes"), files.number("memory.failcnt"));
        self.oom_kills = field(files.text("memory.oom_control"), "oom_kill");
        self.memory_limit = files.number("memory.limit_in_bytes");
        self.memory_reservation = files.number("memory.soft_limit_in_bytes");
        self.swap_limit = files.number("memory.memsw.limit_in_bytes");
    }

    fn take_memory_stat(&mut self, table: &str, prefix: &str, [resident, cache, mapped]: [&str; 3]) {
        for (name, number) in table.lines().filter_map(|line| line.strip_prefix(prefix)?.split_once(' ')) {
            let figure = match name {
                "active_file" => &mut self.active_files,
                "inactive_file" => &mut self.inactive_files,
                "kernel" => &mut self.kernel_memory,
                "swap" => &mut self.swap,
                "pgfault" => &mut self.page_faults,
                "pgmajfault" => &mut self.major_page_faults,
                _ if name == resident => &mut self.resident,
                _ if name == cache => &mut self.cache,
                _ if name == mapped => &mut self.mapped_files,
                _ => continue,
            };
            *figure = number.parse().ok();
        }
    }

    fn read_cpu_1(&mut self, limits: &mut Files, accounts: &mut Files) {
        self.cpu_time = accounts.text("cpuacct.usage").trim().parse().ok();
        let stat = accounts.text("cpuacct.stat");
        [self.user_time, self.system_time] =
            ["user", "system"].map(|name| field(stat, name).map(|ticks| ticks.saturating_mul(NANOSECONDS_PER_TICK)));
        (self.cpu_shares, self.period_microseconds) = (limits.number("cpu.shares"), limits.number("cpu.cfs_period_us"));
        self.quota_microseconds = limits.number("cpu.cfs_quota_us");
        if self.quota_microseconds.is_some() {
            let stat = limits.text("cpu.stat");
            [self.periods, self.throttled_periods, self.throttled_time] =
                ["nr_periods", "nr_throttled", "throttled_time"].map(|name| field(stat, name));
        }
    }

    fn read_io_1(&mut self, files: &mut Files) {
        let count = |table: &str, device: &str, way| field(table, &format!("{device} {way}")).unwrap_or(0);
        let bytes = files.text("blkio.throttle.io_service_bytes_recursive");
        for (device, _) in bytes.lines().filter_map(|line| line.split_once(" Read ")) {
            let (bytes_read, bytes_written) = (count(bytes, device, "Read"), count(bytes, device, "Write"));
            self.io.push(DeviceIo { device: device.into(), bytes_read, bytes_written, ..DeviceIo::default() });
        }
        let operations = if self.io.is_empty() { "" } else { files.text("blkio.throttle.io_serviced_recursive") };
        for io in &mut self.io {
            (io.reads, io.writes) = (count(operations, &io.device, "Read"), count(operations, &io.device, "Write"));
        }
    }
}

/// Those of one directory. One that is missing reads as empty.
struct Files {
    directory: Option<OwnedFd>,
    buffer: Vec<u8>,
}

impl Files {
    fn open(&self, name: &str) -> Option<OwnedFd> {
        rustix::fs::openat(self.directory.as_ref()?, name, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).ok()
    }

    /// The kernel gives such a file whole, in one read.
    fn text(&mut self, name: &str) -> &str {
        self.buffer.clear();
        self.open(name).and_then(|file| rustix::io::read(file, rustix::buffer::spare_capacity(&mut self.buffer)).ok());
        str::from_utf8(&self.buffer).unwrap_or_default()
    }

    /// `None` also for each way to write "no limit".
    fn number(&mut self, name: &str) -> Option<u64> {
        self.text(name).trim().parse().ok().filter(|&number| number < NO_LIMIT)
    }

    /// The first number of a list of any length, and how many there are.
    fn lines(&self, name: &str) -> (Option<i32>, u64) {
        let text = self.open(name).and_then(|file| std::io::read_to_string(std::fs::File::from(file)).ok());
        let text = text.unwrap_or_default();
        (text.lines().next().and_then(|line| line.parse().ok()), text.lines().count() as u64)
    }

    fn pressure(&mut self) -> [Option<Pressure>; 3] {
        ["cpu.pressure", "memory.pressure", "io.pressure"].map(|name| {
            let table = self.text(name);
            let stalls = |kind| {
                let line = table.lines().find(|line| line.starts_with(kind))?;
                let [avg10, avg60, avg300] = ["avg10", "avg60", "avg300"].map(|name| value(line, name));
                Some(Stalls { total: value(line, "total")?, avg10: avg10?, avg60: avg60?, avg300: avg300? })
            };
            Some(Pressure { some: stalls("some")?, full: stalls("full").unwrap_or_default() })
        })
    }
}

/// Of `name=value`, among the words of a line.
fn value<T: FromStr>(line: &str, name: &str) -> Option<T> {
    line.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::super::usage::tests::mounted;
    use super::*;

    #[test]
    fn both_versions_give_the_same_figures() {
        let first = [
            ("cpuacct/a/cpuacct.usage", "30000000\n"),
            ("cpuacct/a/cpuacct.stat", "user 1\nsystem 2\n"),
            ("cpu/a/cpu.stat", "nr_periods 9\nnr_throttled 4\nthrottled_time 5000\n"),
            ("cpu/a/cpu.cfs_quota_us", "20000\n"),
            ("cpu/a/cpu.cfs_period_us", "100000\n"),
            ("cpu/a/cpu.shares", "2\n"),
            ("memory/a/cgroup.procs", "7\n8\n"),
            ("memory/a/memory.stat", "rss 1\ntotal_rss 40\ntotal_cache 50\ntotal_inactive_file 30\ntotal_swap 3\n"),
            ("memory/a/memory.usage_in_bytes", "100\n"),
            ("memory/a/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/a/memory.oom_control", "oom_kill_disable 0\noom_kill 6\n"),
            ("pids/a/pids.max", "max\n"),
            ("blkio/a/blkio.throttle.io_service_bytes_recursive", "8:0 Read 11\n8:0 Write 12\nTotal 23\n"),
            ("blkio/a/blkio.throttle.io_serviced_recursive", "8:0 Read 13\n8:0 Write 14\nTotal 27\n"),
        ];
        let second = [
            (
                "a/cpu.stat",
                "usage_usec 30000\nuser_usec 10000\nsystem_usec 20000\nnr_periods 9\nnr_throttled 4\nthrottled_usec 5\n",
            ),
            ("a/cpu.max", "20000 100000\n"),
            ("a/cpu.weight", "1\n"),
            ("a/cgroup.procs", "7\n8\n"),
            ("a/memory.stat", "anon 40\nfile 50\ninactive_file 30\n"),
            ("a/memory.current", "100\n"),
            ("a/memory.swap.current", "3\n"),
            ("a/memory.max", "max\n"),
            ("a/memory.events", "oom 1\noom_kill 6\n"),
            ("a/io.stat", "8:0 rbytes=11 wbytes=12 rios=13 wios=14 dbytes=0 dios=0\n"),
            ("b/io.pressure", "some avg10=0.50 avg60=0.00 avg300=0.00 total=77\n"),
        ];
        let ((_one, first), (_two, second)) = (mounted(false, &first), mounted(true, &second));
        let figures = first.figures(Path::new("/a")).unwrap();
        assert_eq!(Some(&figures), second.figures(Path::new("/a")).as_ref());
        assert_eq!((figures.working_set(), figures.memory_limit, figures.io[0].writes), (Some(70), None, 14));
        assert_eq!(second.pressure(Path::new("/b"))[2].map(|it| (it.some.total, it.some.avg10)), Some((77, 0.5)));
        assert_eq!(first.figures(Path::new("/gone")), None);
    }
}
