use std::net::{IpAddr, SocketAddr};

use nodectl_cluster::config::{Arguments, Configuration, RuntimeSocket, UnknownFields};
use nodectl_cluster::fault::Faults;
use nodectl_cluster::record::{PodNetwork, Role};

use super::*;
use crate::protocol::{ApiServerFacts, Facts, Interrupted, NodeFacts, NodeState, Survey};
use crate::wanted::Wanted;

const OLD: KubernetesVersion = KubernetesVersion::new(33, 4);
const NEW: KubernetesVersion = KubernetesVersion::new(34, 3);

/// Hosts named `cpN` and `wN`, at 192.0.2.N.
struct Site {
    wanted: Wanted,
    seen: Vec<Seen>,
    survey: Option<Survey>,
    findings: Findings,
    version: KubernetesVersion,
    prunes: bool,
    has_bundle: bool,
    batch_size: Option<usize>,
}

fn address(name: &str) -> IpAddr {
    [192, 0, 2, name.trim_start_matches(char::is_alphabetic).parse().unwrap()].into()
}

impl Site {
    fn bare(names: &str) -> Self {
        let role = |name: &str| if name.starts_with("cp") { "control-plane" } else { "worker" };
        let hosts: String = names.split(' ').map(|name| format!("- {{ssh: {name}, role: {}}}\n", role(name))).collect();
        let text = format!("apiVersion: nodectl/v1alpha1\nkind: Inventory\nhosts:\n{hosts}");
        let file = Configuration::parse("file", text.as_bytes(), UnknownFields::Refuse).unwrap();
        let see = |name: &str| {
            let (addresses, default_addresses) = (vec![address(name)], vec![address(name)]);
            let facts = Facts {
                hostname: name.parse().ok(),
                boot_id: name.into(),
                addresses,
                default_addresses,
                ..Facts::default()
            };
            Seen { facts, architecture: "amd64".parse().unwrap(), has_nodectl: true }
        };
        Self {
            wanted: Wanted::of(&file, |_| unreachable!()).unwrap(),
            seen: names.split(' ').map(see).collect(),
            survey: None,
            findings: Findings::default(),
            version: OLD,
            prunes: false,
            has_bundle: false,
            batch_size: None,
        }
    }

    /// The `members` have a cluster, whose endpoint is the first of them, whether or not they are `listed`.
    fn running(listed: &str, members: &str) -> Self {
        let mut site = Self::bare(listed);
        let mut cluster = site.wanted.file.cluster.clone();
        cluster.control_plane_endpoint = format!("{}:6443", address(members.split(' ').next().unwrap())).parse().ok();
        let (nodes, etcd, etcd_under_way, listings, api_servers) = Default::default();
        let mut survey = Survey {
            cluster,
            version: OLD,
            virtual_address: None,
            pod_network: PodNetwork::Builtin,
            nodes,
            etcd,
            etcd_under_way,
            listings,
            api_servers,
            is_endpoint_taken_over: false,
        };
        for name in members.split(' ') {
            let (is_control_plane, addresses) = (name.starts_with("cp"), vec![address(name)]);
            let state =
                NodeState { is_control_plane, is_ready: true, version: Some(OLD), addresses, ..NodeState::default() };
            survey.nodes.insert(name.into(), state);
            survey.api_servers.extend(is_control_plane.then(|| SocketAddr::new(address(name), 6443)));
            survey.etcd.extend(is_control_plane.then(|| (name.into(), true)));
            if let Some(index) = listed.split(' ').position(|it| it == name) {
                site.seen[index].facts.node = Some(node(name));
                site.findings.previews.insert(index, Preview::default());
                survey.listings.insert(name.into(), site.wanted.hosts[index].listing());
            }
        }
        site.survey = Some(survey);
        site
    }

    fn node(&mut self, index: usize) -> &mut NodeFacts {
        self.seen[index].facts.node.as_mut().unwrap()
    }

    fn survey(&mut self) -> &mut Survey {
        self.survey.as_mut().unwrap()
    }

    fn state(&mut self, name: &str) -> &mut NodeState {
        self.survey().nodes.get_mut(name).unwrap()
    }

    fn course(&self) -> Result<Course<'_>, Faults> {
        let facts = Vec::from_iter(self.seen.iter().map(|seen| Some(&seen.facts)));
        let surveyed = candidates(&self.wanted, &facts).first().map(|&leader| (leader, self.survey.as_ref()));
        Course::new(&self.wanted, &self.seen, surveyed, self.version.clone(), self.prunes)
    }

    fn plan(&self) -> Result<Plan, Faults> {
        self.course()?.plan(&self.findings, self.has_bundle, self.batch_size)
    }

    fn stages(&self) -> Vec<String> {
        let task = |task: &Task| format!("{} {}", task.action.name(), task.node);
        self.plan().unwrap().stages.iter().map(|stage| Vec::from_iter(stage.tasks().map(task)).join(", ")).collect()
    }

    #[track_caller]
    fn refuses(&self, words: &str) {
        let refusal = self.plan().unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }

    fn endpoint(&self) -> String {
        self.course().unwrap().cluster().control_plane_endpoint.unwrap().to_string()
    }

    fn reaches(&mut self, name: &str, is_still_the_node: bool) {
        self.findings.leaving.insert(name.into(), Ok(Leaving { ssh: name.parse().unwrap(), is_still_the_node }));
    }
}

fn node(name: &str) -> NodeFacts {
    let is_control_plane = name.starts_with("cp");
    NodeFacts {
        name: name.parse().unwrap(),
        role: if is_control_plane { Role::ControlPlane } else { Role::Worker },
        has_record: true,
        agent: NodeAgent::Embedded,
        authorities: vec!["ours".into()],
        is_finished: true,
        interrupted: None,
        version: Some(OLD),
        api_server: is_control_plane.then(|| ApiServerFacts { address: address(name), port: 6443, version: Some(OLD) }),
        installed_kubelet: None,
        flags: Arguments::default(),
        socket: RuntimeSocket::default(),
        file: is_control_plane.then(|| "hash".into()),
        holds_virtual_address: false,
    }
}

#[test]
fn a_new_cluster_is_founded_on_its_first_control_plane_and_the_rest_join_at_once() {
    let mut site = Site::bare("w4 cp1 cp2 w5");
    (site.seen[0].has_nodectl, site.seen[1].has_nodectl) = (false, false);
    assert_eq!(
        site.stages(),
        ["install-nodectl w4, install-nodectl cp1, init cp1, prepare cp2", "join cp2, join w4, join w5"]
    );
    assert_eq!(site.endpoint(), "192.0.2.1:6443");
}

#[test]
fn an_init_that_has_begun_is_finished_where_it_began() {
    let mut site = Site::bare("cp1 cp2");
    site.seen[1].facts.node = Some(NodeFacts { role: Role::FirstControlPlane, is_finished: false, ..node("cp2") });
    assert_eq!(site.stages(), ["prepare cp1, init cp2", "join cp1"]);
}

#[test]
fn no_second_cluster_is_founded_beside_nodes_that_have_one() {
    let mut site = Site::bare("cp1 w2");
    site.seen[1].facts.node = Some(node("w2"));
    site.refuses("w2: it is a node of a cluster, and no control plane in the file is");
}

#[test]
fn a_cluster_that_is_as_the_file_says_needs_nothing() {
    let plan = Site::running("cp1 cp2 cp3 w4", "cp1 cp2 cp3 w4").plan().unwrap();
    assert!(plan.is_empty() && !plan.is_partial && plan.warnings.is_empty(), "{plan:?}");
}

#[test]
fn a_join_that_stopped_halfway_is_run_again() {
    let mut site = Site::running("cp1 cp2 w3 w4", "cp1 cp2 w3 w4");
    site.state("cp2").is_control_plane = false;
    site.node(2).is_finished = false;
    site.survey().nodes.remove("w4");
    assert_eq!(site.stages(), ["prepare cp2", "join cp2, join w3, join w4"]);
}

#[test]
fn a_host_is_never_made_into_another_node() {
    type Spoil = fn(&mut Site);
    let site = || Site::running("cp1 w2", "cp1 w2");
    let cases: [(Spoil, &str); 9] = [
        (|it| it.wanted.file.init.local_api_endpoint.bind_port = 443, "bindPort is 6443, not 443"),
        (|it| it.wanted.hosts[1].registration.cri_socket = "/run/crio/crio.sock".parse().ok(), "its criSocket is"),
        (|it| it.node(1).authorities = vec!["theirs".into()], "w2: it is a node of another cluster"),
        (|it| it.wanted.hosts[1].role = HostRole::ControlPlane, "it is a worker, and is listed as a control-plane"),
        (|it| it.wanted.hosts[1].registration.name = "new".parse().ok(), "it is the node w2, and is listed as new"),
        (|it| it.wanted.hosts[1].address = Some(address("w9")), "it does not have the address 192.0.2.9"),
        (|it| it.seen[1].facts.boot_id = "cp1".into(), "w2: a duplicate: it is the same machine as cp1"),
        (|it| it.seen[1].facts.nodectl_version = Some("99.0.0".into()), "newer than this one"),
        (|it| it.wanted.file.inventory.pod_network = Some(PodNetwork::None), "podNetwork is builtin"),
    ];
    for (spoil, words) in cases {
        let mut site = site();
        spoil(&mut site);
        site.refuses(words);
    }
}

#[test]
fn clones_with_one_name_or_one_default_address_are_refused() {
    let mut site = Site::bare("cp1 w2 w3");
    site.seen[1].facts.hostname = "cp1".parse().ok();
    site.seen[2].facts.default_addresses = vec![address("cp1")];
    site.refuses("w2: a duplicate: its name cp1 is also that of cp1");
    site.refuses("w3: a duplicate: its address 192.0.2.1 is also that of cp1");
}

#[test]
fn an_upgrade_saves_loads_and_then_goes_node_by_node() {
    let mut site = Site::running("w4 cp1 cp2 w5 w6 w7", "cp1 cp2 w4 w5 w6");
    (site.version, site.has_bundle, site.batch_size) = (NEW, true, Some(2));
    site.node(1).file = None;
    let loads = "load-bundle w4, load-bundle cp1, load-bundle cp2, load-bundle w5, load-bundle w6";
    let rolling = ["upgrade cp2", "upgrade cp1", "upgrade w4, upgrade w5", "upgrade w6"];
    assert_eq!(
        site.stages(),
        [&["snapshot cp2", loads][..], &rolling, &["prepare w7", "join w7", "record cp1"]].concat()
    );
    let plan = site.plan().unwrap();
    let leading = plan.tasks().filter(|task| matches!(task.action, Action::Upgrade { leads: true, .. }));
    assert_eq!(Vec::from_iter(leading.map(|task| &task.node)), ["cp2"]);
}

#[test]
fn an_upgrade_that_has_begun_is_finished_before_all_else() {
    let mut site = Site::running("cp1 cp2 w3 w4", "cp1 cp2 w3");
    (site.version, site.survey().version, site.node(0).version) = (NEW, NEW, Some(NEW));
    site.node(0).api_server.as_mut().unwrap().version = Some(NEW);
    assert_eq!(site.stages(), ["upgrade cp2", "upgrade w3"]);
    assert!(site.plan().unwrap().is_partial && !site.course().unwrap().can_preview());
}

#[test]
fn etcd_gets_its_second_round() {
    let mut site = Site::running("cp1 cp2", "cp1 cp2");
    site.survey().etcd_under_way = vec!["cp1".into(), "cp2".into()];
    assert_eq!(site.stages(), ["upgrade cp1", "upgrade cp2"]);
}

#[test]
fn a_lone_control_plane_that_is_down_in_an_upgrade_is_recovered_first() {
    let mut site = Site::running("cp1 w2", "cp1 w2");
    (site.survey, site.version, site.node(0).interrupted) = (None, NEW, Some(Interrupted::Upgrade));
    assert_eq!(site.stages(), ["upgrade cp1"]);
}

#[test]
fn an_upgrade_needs_healthy_nodes_and_goes_one_minor_forward() {
    let mut site = Site::running("cp1 w2", "cp1 w2");
    site.version = KubernetesVersion::new(35, 0);
    site.refuses("cannot go straight to v1.35.0");
    site.version = KubernetesVersion::new(33, 3);
    site.refuses("asks for the older v1.33.3");
    (site.version, site.state("w2").is_ready) = (NEW, false);
    site.refuses("w2 is not Ready");
}

#[test]
fn a_stock_kubelet_is_restarted_once_the_new_one_is_installed_with_a_drain_for_a_new_minor() {
    let mut site = Site::running("cp1 w2 w3", "cp1 w2 w3");
    (site.node(1).agent, site.node(2).agent) = (NodeAgent::Kubelet, NodeAgent::Kubelet);
    for (version, drains) in [(NEW, true), (KubernetesVersion::new(33, 5), false)] {
        (site.version, site.node(1).installed_kubelet) = (version.clone(), Some(version.clone()));
        let plan = site.plan().unwrap();
        let last = plan.tasks().last().unwrap();
        assert_eq!((&*last.node, &last.action), ("w2", &Action::RestartKubelet { version, drains }));
        assert_eq!(plan.warnings[0].message, "these nodes keep their old kubelet: w3");
    }
}

#[test]
fn settings_reach_only_the_nodes_that_they_concern() {
    let mut site = Site::running("cp1 cp2 w3 w4", "cp1 cp2 w3 w4");
    site.findings
        .previews
        .insert(0, Preview { lines: vec!["+ a".into()], concerns_control_planes: true, concerns_workers: false });
    site.findings.previews.insert(3, Preview { lines: vec!["+ b".into()], ..Preview::default() });
    assert_eq!(site.stages(), ["apply-settings cp1", "apply-settings cp2", "apply-settings w4"]);
}

#[test]
fn flags_that_were_given_by_hand_outlast_those_of_the_inventory() {
    let flags =
        |names: &[&str]| Arguments(names.iter().flat_map(|it| Arguments::from([(*it, "1".into())]).0).collect());
    let mut site = Site::running("cp1", "cp1");
    site.node(0).flags = flags(&["hand", "old"]);
    assert!(site.stages().is_empty());
    site.survey().listings.get_mut("cp1").unwrap().kubelet_extra_args = flags(&["old"]);
    site.wanted.hosts[0].registration.kubelet_extra_args = flags(&["new"]);
    let course = site.course().unwrap();
    assert_eq!(course.new_flags(course.leader()), Some(flags(&["hand", "new"])));
}

#[test]
fn an_unlisted_node_stays_unless_it_is_pruned() {
    let plan = Site::running("cp1", "cp1 w2").plan().unwrap();
    assert!(plan.is_empty() && plan.warnings[0].message.ends_with("stay as they are: w2"), "{plan:?}");
}

#[test]
fn the_dead_are_removed_before_hosts_join_and_the_living_after() {
    let mut site = Site::running("cp2 cp6", "cp1 cp2 cp3 w4 w5");
    (site.prunes, site.state("cp1").is_ready) = (true, false);
    site.findings.leaving.insert("cp1".into(), Err(Fault::new("it is unreachable")));
    [("cp3", true), ("w4", true), ("w5", false)].into_iter().for_each(|(name, is_node)| site.reaches(name, is_node));
    assert_eq!(site.stages(), ["remove w5", "remove cp1", "prepare cp6", "join cp6", "remove w4", "remove cp3"]);
    assert_eq!(site.endpoint(), "192.0.2.2:6443");
    site.state("cp1").is_ready = true;
    site.refuses("cp1 is Ready, and cannot be reset: it is unreachable");
}

#[test]
fn a_control_plane_that_was_installed_anew_replaces_its_member_only_with_prune() {
    let mut site = Site::running("cp1 cp2 cp3", "cp1 cp2 cp3");
    (site.seen[2].facts.node, site.prunes) = (None, true);
    site.refuses("etcd still has an earlier cp3");
    site.survey().etcd.insert("cp3".into(), false);
    assert_eq!(site.stages(), ["remove cp3", "prepare cp3", "join cp3"]);
    site.prunes = false;
    site.refuses("pass --prune");
}

#[test]
fn the_endpoint_leaves_a_control_plane_that_is_gone_but_not_a_load_balancer() {
    let mut site = Site::running("cp2 cp3", "cp1 cp2 cp3");
    assert_eq!(site.endpoint(), "192.0.2.1:6443");
    site.survey().nodes.remove("cp1");
    assert_eq!(site.endpoint(), "192.0.2.2:6443");
    site.wanted.file.cluster.control_plane_endpoint = "192.0.2.1".parse().ok();
    site.refuses("a control plane that is going, or gone");
    site.survey().is_endpoint_taken_over = true;
    assert!(site.plan().is_ok() && site.endpoint() == "192.0.2.1:6443");

    let mut site = Site::running("cp1 cp2 cp3", "cp1 cp2 cp3");
    (site.seen[0].facts.node, site.prunes) = (None, true);
    site.survey().etcd.insert("cp1".into(), false);
    assert_eq!(site.endpoint(), "192.0.2.2:6443");
    site.survey().cluster.control_plane_endpoint = "192.0.2.99:6443".parse().ok();
    assert_eq!(site.endpoint(), "192.0.2.99:6443");
}

#[test]
fn a_dead_member_of_etcd_with_no_node_is_pruned() {
    let mut site = Site::running("cp1 cp2", "cp1 cp2");
    site.survey().etcd.insert("lost".into(), false);
    assert!(site.stages().is_empty() && site.plan().unwrap().warnings[0].message.ends_with("lost"));
    site.prunes = true;
    assert_eq!(site.stages(), ["remove lost"]);
    // It is cp2's own, under another name.
    site.survey().etcd.remove("cp2");
    assert!(site.stages().is_empty());
    // Either of these may be.
    site.survey().etcd.insert("other".into(), false);
    assert!(site.stages().is_empty());
}

#[test]
fn a_change_that_stopped_within_a_component_is_settled_before_all_else() {
    let mut site = Site::running("cp1 cp2 w3", "cp1 cp2");
    site.node(1).interrupted = Some(Interrupted::Change);
    assert_eq!(site.stages(), ["apply-settings cp2"]);
    assert!(site.plan().unwrap().is_partial && !site.course().unwrap().can_preview());
}

#[test]
fn a_node_that_is_down_keeps_the_others_from_restarting_but_not_hosts_from_joining() {
    let mut site = Site::running("cp1 w2 w3 w4", "cp1 w2 w3");
    site.state("w3").is_ready = false;
    assert_eq!(site.stages(), ["join w4"]);
    site.seen[1].has_nodectl = false;
    site.refuses("w3 is not Ready");
    site.seen[1].has_nodectl = true;
    site.findings.previews.insert(0, Preview { concerns_workers: true, ..Preview::default() });
    assert_eq!(site.stages(), ["apply-settings w3", "apply-settings w2", "join w4"]);
}

#[test]
fn no_setting_starts_a_new_kubelet_ahead_of_the_control_plane() {
    let mut site = Site::running("cp1 w2", "cp1 w2");
    (site.node(1).agent, site.node(1).installed_kubelet) = (NodeAgent::Kubelet, Some(NEW));
    site.findings.previews.insert(0, Preview { concerns_workers: true, ..Preview::default() });
    site.refuses("would restart as the installed v1.34.3");
    site.version = NEW;
    assert_eq!(site.stages(), ["snapshot cp1", "upgrade cp1", "upgrade w2", "restart-kubelet w2"]);
}

#[test]
fn an_upgrade_leaves_no_control_plane_out() {
    let mut site = Site::running("cp1", "cp1 cp2");
    site.version = NEW;
    site.refuses("the control plane cp2 is not in the file");
}
