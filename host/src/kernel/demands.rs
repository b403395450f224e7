//! What a KubeletConfiguration asks of the kernel: the settings that a kubelet makes, and maybe no swap or cgroup v2.

use std::fs;

use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubelet::HostDemands;

use super::Sysctl;
use crate::cgroups;

/// The OOM killer and not a panic deals with a lack of memory, a broken kernel reboots, and each container gets its key.
pub fn kubelet_settings() -> [Sysctl; 6] {
    [
        Sysctl::new("vm/overcommit_memory", "1"),
        Sysctl::new("vm/panic_on_oom", "0"),
        Sysctl::new("kernel/panic", "10"),
        Sysctl::new("kernel/panic_on_oops", "1"),
        Sysctl::new("kernel/keys/root_maxkeys", "1000000"),
        Sysctl::new("kernel/keys/root_maxbytes", "25000000"),
    ]
}

/// Each reason for which an agent with these demands would not start here.
pub fn unmet(demands: HostDemands) -> Vec<Fault> {
    let mut faults = Vec::new();
    let differing = kubelet_settings().into_iter().filter(|it| it.path().exists() && !it.holds());
    let lines: Vec<_> = differing.map(|it| it.to_string()).collect();
    if demands.protects_kernel_defaults && !lines.is_empty() {
        let fault = Fault::new(format!("protectKernelDefaults is true, and the kernel lacks {}", lines.join(", ")));
        faults.push(fault.help("put each on a line of /etc/sysctl.d/90-kubelet.conf, and run `sysctl --system`"));
    }
    if demands.refuses_swap && fs::read_to_string("/proc/swaps").is_ok_and(|table| table.lines().count() > 1) {
        let help = "run `swapoff -a` and take it out of /etc/fstab, or set failSwapOn: false";
        faults.push(Fault::new("failSwapOn is true, and this host has swap").help(help));
    }
    if demands.refuses_cgroup_v1 && !cgroups::is_version_2() {
        let help = "boot with systemd.unified_cgroup_hierarchy=1, or set failCgroupV1: false";
        faults.push(Fault::new("failCgroupV1 is true, and this host has cgroup v1").help(help));
    }
    faults
}
