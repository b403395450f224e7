//! A highly available cluster: how long it takes to make, and how long its virtual address is away.

use std::fs;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use crate::harness::{Cluster, Desk, Host, Lab, Trait, is_ready};
use crate::table::{heading, median, number, row, spread};
use crate::tool::Tool;

const ROUNDS: usize = 3;
const CONTROL_PLANES: u8 = 3;
const WORKERS: u8 = 10;
const VIRTUAL_ADDRESS: &str = "172.30.0.100";
const OUTAGES: usize = 5;

type Outage<'a> = &'a dyn Fn(&Host);

pub fn from_nothing() {
    let rounds: Vec<_> = (0..ROUNDS).map(|_| [Tool::Kubeadm, Tool::Nodectl].map(make)).collect();
    heading(&["kubeadm", "nodectl", "ratio"]);
    for (figure, name) in
        ["3 control planes and 10 workers Ready, s", "processor time of all hosts, s"].iter().enumerate()
    {
        let samples = [0, 1].map(|tool| Vec::from_iter(rounds.iter().map(|round| round[tool][figure])));
        let [theirs, ours] = samples.clone().map(median);
        row(name, samples.map(spread).into_iter().chain([number(ours / theirs)]));
    }
}

/// For how many seconds this machine's cores have worked, in all.
fn processor_time() -> f64 {
    let figures = fs::read_to_string("/proc/stat").expect("the kernel's figures");
    let ticks = Vec::from_iter(figures.split_whitespace().skip(1).map_while(|it| it.parse::<f64>().ok()));
    let (user, nice, system, interrupts, soft_interrupts) = (0, 1, 2, 5, 6);
    [user, nice, system, interrupts, soft_interrupts].iter().map(|&kind| ticks[kind]).sum::<f64>() / 100.0
}

/// Each tool is installed on the hosts beforehand, and so are the images.
fn make(tool: Tool) -> [f64; 2] {
    let lab = Lab::new();
    let desk = Desk::new(&lab);
    let hosts = boot(&lab, &desk, tool, CONTROL_PLANES + WORKERS);
    desk.host.write("/home/guest/script", include_str!("kubeadm-cluster.sh"));
    let addresses = Vec::from_iter(hosts.iter().map(|host| host.address.to_string())).join(" ");
    let command = match tool {
        Tool::Kubeadm => {
            desk.host.sh("cp /root/cluster.yaml /home/guest/");
            format!("bash script {addresses}")
        }
        Tool::Nodectl => "nodectl cluster apply --config cluster.yaml --yes".into(),
    };
    hosts[0].sh("sync");
    let (began, worked) = (Instant::now(), processor_time());
    desk.run(&command).success();
    let took = [began.elapsed().as_secs_f64(), processor_time() - worked];
    let nodes = Cluster::on(&hosts[0]).get("nodes");
    assert_eq!(nodes["items"].as_array().into_iter().flatten().filter(|node| is_ready(node)).count(), hosts.len());
    took
}

fn boot(lab: &Lab, desk: &Desk, tool: Tool, count: u8) -> Vec<Host> {
    let hosts =
        Vec::from_iter((1..=count).map(|number| tool.host_with(lab, &format!("n{number}"), number, &[Trait::Sshd])));
    hosts.iter().for_each(|host| desk.introduce(host));
    let role = |number| if number <= CONTROL_PLANES { "control-plane" } else { "worker" };
    let lines: String = (1..=count).map(|it| format!("- {{ssh: root@172.30.0.{it}, role: {}}}\n", role(it))).collect();
    desk.describe(&format!("virtualAddress: {VIRTUAL_ADDRESS}\nhosts:\n{lines}"));
    hosts
}

/// The longest time for which a machine outside the cluster cannot connect to the address.
pub fn virtual_address() {
    let lab = Lab::new();
    let desk = Desk::new(&lab);
    let hosts = boot(&lab, &desk, Tool::Nodectl, CONTROL_PLANES);
    desk.cluster("apply --yes").success();
    let stop_api_server = "kill $(pidof kube-apiserver)";
    let outages: [(&str, Outage); 4] = [
        ("a power cut", &|holder| lab.while_off(holder, || sleep(Duration::from_secs(12)))),
        ("cut off from the network", &|holder| lab.while_cut_off(holder, || sleep(Duration::from_secs(12)))),
        ("its agent is stopped", &|holder| {
            drop(holder.sh("systemctl stop nodectl-agent; sleep 8; systemctl start nodectl-agent"))
        }),
        ("its API server is stopped", &|holder| drop(holder.sh(stop_api_server))),
    ];
    heading(&["away, s"]);
    for (name, outage) in outages {
        let measure = |_| {
            desk.host.until("su guest -c 'cd; nodectl cluster status --config cluster.yaml'");
            hosts.iter().for_each(|host| drop(host.until("curl -sfk https://localhost:6443/readyz")));
            let holds = |host: &&Host| host.sh("ip -br address").contains(VIRTUAL_ADDRESS);
            let holder = hosts.iter().find(holds).expect("a holder");
            thread::scope(|scope| {
                let client = scope.spawn(|| longest_gap(&desk.host));
                sleep(Duration::from_secs(1));
                outage(holder);
                client.join().expect("the client ends")
            })
        };
        row(name, [spread((0..OUTAGES).map(measure).collect())]);
    }
}

fn longest_gap(client: &Host) -> f64 {
    let connect = format!("timeout 0.2 bash -c '</dev/tcp/{VIRTUAL_ADDRESS}/6443' 2>/dev/null");
    let times = client.sh(&format!("echo $EPOCHREALTIME; while ((SECONDS < 14)); do {connect} && echo $EPOCHREALTIME; sleep 0.05; done; echo $EPOCHREALTIME"));
    let times = Vec::from_iter(times.lines().filter_map(|time| time.parse::<f64>().ok()));
    times.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max)
}
