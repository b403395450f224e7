//! Damage that is done on purpose: the inventory must show it, and the agent clear away what is its to clear.

use super::audit::{audit, uid};
use super::inventory::Inventory;
use super::site::{IDLE, always, counted, furnished, unharmed_by};
use crate::harness::eventually;
use crate::pods::container_id;

const NOBODY: &str = "00000000-0000-0000-0000-000000000000";
/// As containerd leaves one when the start of a sandbox is cancelled at the wrong moment. A shim ends if its
/// directory goes before it serves.
const FORGOTTEN_SHIM: &str =
    "(mkdir /run/bundle; cd /run/bundle; echo {} > config.json; mkfifo log; exec 3<> log 4< log
    TTRPC_ADDRESS=/run/containerd/containerd.sock.ttrpc \\
        containerd-shim-runc-v2 -namespace k8s.io -id 0 -address /run/containerd/containerd.sock -debug start
    grep -qm1 'serving api' <&3; cat <&4 3<&- &> /dev/null & rm -r /run/bundle)";

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_inventory_shows_each_leak_and_loss_and_the_agent_clears_up() {
    unharmed_by(|site| {
        site.pods.running(&always(furnished(counted("victim", IDLE), 9000)));
        let (before, pods, victim) = (site.at_rest().inventory, site.pods_on("w1"), site.pods.get("pod/victim"));
        let (owner, container, address) = (uid(&victim), container_id(&victim), &victim["status"]["podIP"]);
        let sandbox = before.owned("sandbox", owner)[0].id();
        let veth = &before.owned("veth", sandbox)[0].detail;
        let (directory, store) = (format!("/var/lib/kubelet/pods/{NOBODY}"), "/var/lib/cni/networks/nodectl");
        let cgroups = if site.node.has("/sys/fs/cgroup/memory") { "/sys/fs/cgroup/memory" } else { "/sys/fs/cgroup" };
        let damages = [
            ("leaked: pod directory", format!("mkdir -p {directory}/volumes/v")),
            ("leaked: mount", format!("mount -t tmpfs tmpfs {directory}/volumes/v")),
            ("leaked: cgroup", format!("mkdir {cgroups}/kubepods/pod{NOBODY}")),
            ("leaked: log directory", format!("mkdir /var/log/pods/a_b_{NOBODY}")),
            ("leaked: log link", format!("ln -s /var/log/pods/a_b_{NOBODY}/c/0.log /var/log/containers/b_a_c-0.log")),
            ("leaked: address", format!("echo 0 > {store}/10.244.1.250; touch {store}/10.244.1.251")),
            ("leaked: shim", FORGOTTEN_SHIM.into()),
            ("leaked: veth", "ip link add veth0 type veth peer name veth1".into()),
            ("leaked: network namespace", "touch /run/netns/cni-0; unshare --net=/run/netns/cni-0 true".into()),
            (
                "duplicated: mount",
                format!("mount -t tmpfs tmpfs /var/lib/kubelet/pods/{owner}/volumes/*empty-dir/memory"),
            ),
            ("duplicated: address", format!("cp {store}/{address} {store}/10.244.1.252")),
            ("lost: veth", format!("ip link delete {veth}")),
            ("lost: port mapping", "nft flush chain inet nodectl host-ports".into()),
            (
                "leaked: port mapping",
                "nft add rule inet nodectl host-ports tcp dport 1 dnat ip to 10.244.1.250:1".into(),
            ),
            ("lost: container", format!("ctr -n k8s.io tasks kill -s KILL {container}")),
        ];
        site.without_agent(|| {
            site.node.sh(&damages.iter().map(|(_, script)| &**script).collect::<Vec<_>>().join("\n"));
            let findings = |pods| audit(&Inventory::of(&site.node), pods);
            let has = |findings: &[String], start| findings.iter().any(|finding| finding.starts_with(start));
            let has_all = |findings: &Vec<_>| damages.iter().all(|(finding, _)| has(findings, *finding));
            eventually("each is found", || findings(&pods), has_all);
            for finding in ["leaked: sandbox", "leaked: container"] {
                assert!(has(&findings(&[]), finding), "{finding}, of a pod that the API server does not have");
            }
            let changes = Inventory::of(&site.node).changes_since(&before);
            assert!(has(&changes, "gone: veth") && has(&changes, "new: mount"), "{changes:?}");

            // These tell of no pod, and so are not the agent's to remove.
            site.node.sh("ip link delete veth0; ip netns delete cni-0");
            site.pods.kubectl("delete pod/victim --wait=false");
        });
    });
}
