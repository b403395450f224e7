use nodectl_host::cgroups::Limits;

use super::*;
use crate::network::Withdrawal;
use crate::pods::state::{Exit, UnderWay};
use crate::probes::{Health, Kind};
use crate::volumes;

const ONE: &str = "containers: [{name: a, image: i}]";
const TWO: &str = "containers: [{name: a, image: i}, {name: b, image: i}]";
const WITH_INIT: &str = "initContainers: [{name: x, image: i}, {name: z, image: i}], containers: [{name: a, image: i}]";
const WITH_SIDECARS: &str = "initContainers: [{name: x, image: i, restartPolicy: Always}, \
                             {name: z, image: i, restartPolicy: Always}], containers: [{name: a, image: i}]";

/// Plans are made at the time 5.
pub fn at(second: i64) -> Timestamp {
    Timestamp::from_second(10_000 + second).unwrap()
}

pub fn pod(spec: &str, policy: &str) -> Pod {
    Pod::example(nodectl_cluster::yaml::from_str(&format!("{{restartPolicy: {policy}, {spec}}}")).unwrap())
}

pub fn running(name: &str) -> Instance {
    Instance {
        id: name.into(),
        name: name.into(),
        sandbox: "s".into(),
        state: State::Running,
        started: Some(at(-1)),
        health: Health { started: true, ready: true, failed: None },
        requested_image: Some("i".into()),
        ..Instance::default()
    }
}

/// It ran for a second, until the time 0.
pub fn exited(name: &str, code: i32) -> Instance {
    Instance { state: State::Exited(Exit { code, at: at(0), ..Exit::default() }), ..running(name) }
}

/// The limits of a cgroup that asks for no processor.
pub fn memory(limit: Option<i64>) -> Option<Limits> {
    Some(Limits { cpu_shares: 2, memory: limit, ..Limits::default() })
}

pub fn with(instances: &[Instance]) -> PodState {
    let addresses = vec![[10, 244, 0, 2].into()];
    let observed = Observed {
        sandboxes: vec![Sandbox { id: "s".into(), ready: true, addresses, created: at(-9), ..Sandbox::default() }],
        instances: instances.into(),
        cgroup: memory(None),
        network_ready: true,
        volumes: volumes::Status { ready: Some([].into()), ..Default::default() },
        start_time: at(-9),
        ..Observed::default()
    };
    let wishes = Wishes { longest_back_off: Duration::from_secs(300), ..Wishes::default() };
    PodState { wishes, observed, attempts: Attempts::default() }
}

impl PodState {
    pub fn but(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// Deleted at the time 0.
    fn ending(self) -> Self {
        self.but(|it| (it.wishes.is_termination_requested, it.observed.terminating_since) = (true, Some(at(0))))
    }

    /// For the first time, at the time 5.
    fn failed(self, subject: Subject, reason: &str) -> Self {
        self.but(|it| it.attempts.note_end(subject, Some(Failure::new(reason, "")), at(5)))
    }
}

pub fn with_dead_sandbox(instances: &[Instance], released: bool) -> PodState {
    with(instances).but(|it| it.observed.sandboxes = vec![Sandbox { id: "s".into(), released, ..Sandbox::default() }])
}

fn in_words(plan: &Plan) -> String {
    let actions = plan.actions.iter().map(|action| match action {
        Action::EnsurePodCgroup(limits) => format!("cgroup {}", limits.memory.unwrap_or(0)),
        Action::Resize { id, to, .. } => format!("resize {id} {}", to.memory.unwrap_or(0)),
        Action::RunPreStopHook { id, grace, .. } => format!("hook {id} {grace:?}"),
        Action::SettleAssignment => "settle".into(),
        Action::PrepareClaims => "prepare".into(),
        Action::UnprepareClaims => "unprepare".into(),
        Action::SetCpus { id, cpus } => format!("pin {id} {cpus}"),
        Action::RunSandbox { attempt } => format!("sandbox {attempt}"),
        Action::StopSandbox { id } => format!("release {id}"),
        Action::RemoveSandbox { id } | Action::Remove { id, .. } => format!("remove {id}"),
        Action::Start(Start { name, attempt, streak, .. }) => format!("start {name} {attempt}/{streak}"),
        Action::Stop { id, grace, .. } => format!("stop {id} {grace:?}"),
        Action::Postpone { name, .. } => format!("postpone {name}"),
        Action::Refuse { name, .. } => format!("refuse {name}"),
    });
    let wake = plan.wake_at.map(|time| format!("wake {}", time.duration_since(at(0)).as_secs()));
    let stage = (plan.stage != Stage::Running).then(|| format!("{:?}", plan.stage));
    let aborts = plan.aborts.iter().map(|_| "abort".into());
    let trouble = plan.failure.iter().map(|failure| &failure.why).chain(&plan.refusal).map(|why| why.reason.clone());
    aborts.chain(actions).chain(wake).chain(stage).chain(trouble).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check(cases: &[(&str, &str, PodState, &str)]) {
    for (index, (spec, policy, state, expected)) in cases.iter().enumerate() {
        assert_eq!(in_words(&plan(&pod(spec, policy), state, at(5))), *expected, "case {index}");
    }
}

#[test]
fn a_new_pod_waits_for_its_network_and_volumes_and_starts_one_container_at_a_time() {
    let new = with(&[]).but(|it| it.observed.sandboxes.clear());
    let offline = new.clone().but(|it| it.observed.network_ready = false);
    let created = [Instance { state: State::Created, ..running("a") }];
    check(&[
        (ONE, "Always", new.clone(), "sandbox 0"),
        (ONE, "Always", new.but(|it| it.wishes.refusal = Some(Failure::new("Unsupported", ""))), "Unsupported"),
        (ONE, "Always", offline.clone(), ""),
        (&format!("hostNetwork: true, {ONE}"), "Always", offline, "sandbox 0"),
        (TWO, "Always", with(&[]).but(|it| it.observed.volumes.ready = None), ""),
        (TWO, "Always", with(&[]), "start a 0/0"),
        (TWO, "Always", with(&[running("a")]), "start b 0/0"),
        (
            TWO,
            "Always",
            with(&created)
                .but(|it| it.attempts.under_way = [(Subject::NewInstance("a".into()), UnderWay::Other)].into()),
            "",
        ),
        (ONE, "Always", with(&created), "remove a"),
    ]);
}

#[test]
fn a_container_that_cannot_start_rests_and_holds_up_no_other() {
    let failed = |state: PodState, reason| state.failed(Subject::NewInstance("a".into()), reason);
    let pulled_twice = failed(failed(with(&[]), "ErrImagePull"), "ErrImagePull");
    check(&[
        (TWO, "Always", failed(with(&[]), "ErrImagePull"), "start b 0/0, wake 15"),
        (TWO, "Always", pulled_twice.clone(), "start b 0/0, wake 25"),
        (TWO, "Always", failed(pulled_twice, "CreateContainerError"), "start b 0/0, wake 5"),
    ]);
}

#[test]
fn the_restart_policy_and_the_deadline_decide_when_a_pod_ends() {
    check(&[
        (ONE, "Always", with(&[running("a")]), ""),
        (ONE, "Always", with(&[exited("a", 0)]), "start a 1/1"),
        (ONE, "OnFailure", with(&[exited("a", 1)]), "start a 1/1"),
        (ONE, "OnFailure", with(&[exited("a", 0)]), "release s, Terminating"),
        (ONE, "Never", with(&[exited("a", 1)]), "release s, Terminating"),
        (TWO, "Never", with(&[exited("a", 1), running("b")]), ""),
        (ONE, "Never", with_dead_sandbox(&[exited("a", 1)], true), "Terminated"),
        (&format!("activeDeadlineSeconds: 20, {ONE}"), "Always", with(&[running("a")]), "wake 11"),
        (
            &format!("activeDeadlineSeconds: 14, {ONE}"),
            "Always",
            with(&[running("a")]),
            "stop a 30s, Terminating, DeadlineExceeded",
        ),
    ]);
}

#[test]
fn crashes_back_off_until_a_run_is_stable_or_the_image_changes() {
    let crashed = |streak| Instance { streak, attempt: streak, ..exited("a", 1) };
    check(&[
        (ONE, "Always", with(&[crashed(1)]), "wake 10"),
        (ONE, "Always", with(&[crashed(3)]), "wake 40"),
        (ONE, "Always", with(&[crashed(4000)]), "wake 300"),
        (ONE, "Always", with(&[Instance { started: Some(at(-600)), ..crashed(5) }]), "start a 6/1"),
        (ONE, "Always", with(&[Instance { started: None, ..crashed(1) }]), "wake 10"),
        (ONE, "Always", with(&[Instance { requested_image: Some("old".into()), ..crashed(5) }]), "start a 6/0"),
        (
            ONE,
            "Always",
            with(&[running("a"), crashed(1), Instance { id: "first".into(), ..crashed(0) }]),
            "remove first",
        ),
    ]);
}

#[test]
fn a_failed_probe_or_a_new_image_replaces_a_run() {
    let health = Health { failed: Some(Kind::Liveness), ..Health::default() };
    let hasty = "containers: [{name: a, image: i, livenessProbe: {terminationGracePeriodSeconds: 3}}]";
    check(&[
        (ONE, "Always", with(&[Instance { health, ..running("a") }]), "stop a 30s"),
        (hasty, "Always", with(&[Instance { health, ..running("a") }]), "stop a 3s"),
        (ONE, "OnFailure", with(&[Instance { health, ..exited("a", 0) }]), "start a 1/1"),
        (ONE, "Always", with(&[Instance { requested_image: Some("old".into()), ..running("a") }]), "stop a 30s"),
        (ONE, "Always", with(&[Instance { requested_image: None, ..running("a") }]), ""),
    ]);
}

#[test]
fn init_containers_run_in_turn_and_once_in_each_sandbox() {
    let earlier = |name| Instance { sandbox: "old".into(), ..exited(name, 0) };
    check(&[
        (WITH_INIT, "Always", with(&[]), "start x 0/0"),
        (WITH_INIT, "Always", with(&[running("x")]), ""),
        (WITH_INIT, "Always", with(&[exited("x", 0)]), "start z 0/0"),
        (WITH_INIT, "Always", with(&[exited("x", 0), exited("z", 0)]), "start a 0/0"),
        (WITH_INIT, "Always", with(&[exited("x", 1)]), "start x 1/1"),
        (WITH_INIT, "Never", with(&[exited("x", 1)]), "release s, Terminating"),
        (WITH_INIT, "Always", with(&[running("a")]), ""),
        (WITH_INIT, "Always", with(&[earlier("a"), earlier("z"), earlier("x")]), "start x 1/0"),
    ]);
}

#[test]
fn sidecars_start_first_and_stop_last_within_one_grace_period() {
    let ending = |runs: &[Instance]| with(runs).ending();
    check(&[
        (WITH_SIDECARS, "Never", with(&[Instance { health: Health::default(), ..running("x") }]), ""),
        (WITH_SIDECARS, "Never", with(&[running("x")]), "start z 0/0"),
        (WITH_SIDECARS, "Never", with(&[exited("x", 0), running("z"), running("a")]), "start x 1/1"),
        (WITH_SIDECARS, "Never", with(&[running("x"), running("z"), exited("a", 0)]), "stop z 30s, Terminating"),
        (WITH_SIDECARS, "Always", ending(&[running("x"), running("z"), running("a")]), "stop a 25s, Terminating"),
        (WITH_SIDECARS, "Always", ending(&[running("x"), exited("z", 0)]), "stop x 25s, Terminating"),
        (TWO, "Always", ending(&[running("a"), running("b")]), "stop a 25s, stop b 25s, Terminating"),
    ]);
}

#[test]
fn a_dead_or_stranded_sandbox_is_emptied_and_released_before_the_next() {
    let mut replaced = with(&[running("a")]);
    replaced.observed.sandboxes.push(Sandbox { id: "old".into(), released: true, ..Sandbox::default() });
    let withdrawn = |second| {
        let withdrawal = Withdrawal { cidrs: vec!["10.244.0.0/24".parse().unwrap()], at: at(second) };
        with(&[running("a")]).but(|it| it.observed.withdrawal = Some(withdrawal))
    };
    check(&[
        (ONE, "Always", with_dead_sandbox(&[running("a")], false), "stop a 30s"),
        (ONE, "Always", with_dead_sandbox(&[exited("a", 137)], false), "release s"),
        (ONE, "Always", with_dead_sandbox(&[exited("a", 137)], true), "sandbox 1"),
        (ONE, "Never", with_dead_sandbox(&[running("a")], false), "stop a 30s, Terminating"),
        (ONE, "Never", with_dead_sandbox(&[], true), "sandbox 1"),
        (ONE, "Always", replaced, "remove old"),
        (ONE, "Always", withdrawn(0), "stop a 30s"),
        (ONE, "Always", withdrawn(-20), ""),
    ]);
}

#[test]
fn a_pod_grows_before_its_containers_and_shrinks_after_them() {
    let spec = "containers: [{name: a, image: i, resources: {limits: {memory: '20'}}}]";
    let restarting =
        spec.replace("image: i", "image: i, resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]");
    let sized = |pod, container| {
        with(&[Instance { size: memory(Some(container)), ..running("a") }])
            .but(|it| it.observed.cgroup = memory(Some(pod)))
    };
    let unsettable =
        |cgroup| with(&[exited("a", 1)]).but(|it| it.observed.cgroup = cgroup).failed(Subject::Cgroup, "ResizeError");
    let unset = |state: PodState| state.but(|it| it.observed.cgroup = None);
    let replaced =
        with(&[Instance { is_replaced: true, ..exited("a", 0) }]).but(|it| it.observed.cgroup = memory(Some(20)));
    check(&[
        (spec, "Always", unset(with(&[])).but(|it| it.observed.sandboxes.clear()), "cgroup 20"),
        (spec, "Always", unset(with(&[])), "cgroup 20"),
        (spec, "Always", sized(20, 20), ""),
        (spec, "Always", sized(10, 10), "cgroup 20"),
        (spec, "Always", sized(20, 10), "resize a 20"),
        (spec, "Always", sized(30, 30), "resize a 20"),
        (spec, "Always", sized(30, 20), "cgroup 20"),
        (spec, "Always", unset(sized(0, 30)), "cgroup 30"),
        (spec, "Always", unsettable(memory(Some(30))), "start a 1/1, wake 5"),
        (spec, "Always", unsettable(None), "start a 1/1, wake 5"),
        (spec, "Always", unsettable(memory(Some(10))), "wake 5"),
        (&restarting, "OnFailure", sized(20, 10), "stop a 30s"),
        (&restarting, "OnFailure", replaced, "start a 1/0"),
    ]);
}

#[test]
fn an_ephemeral_container_runs_once_and_does_not_keep_the_pod() {
    let spec = &format!("{WITH_INIT}, ephemeralContainers: [{{name: e, image: i}}]");
    check(&[
        (spec, "Always", with(&[running("x")]), "start e 0/0"),
        (spec, "Always", with(&[running("a"), exited("e", 1)]), ""),
        (spec, "Never", with(&[exited("a", 0), running("e")]), "stop e 30s, Terminating"),
    ]);
}

#[test]
fn a_sidecars_pre_stop_hook_does_not_wait_for_its_turn_to_stop() {
    let spec = &WITH_SIDECARS.replace("name: x,", "name: x, lifecycle: {preStop: {}},");
    let ending = |x| with(&[x, running("z"), running("a")]).ending();
    check(&[
        (spec, "Always", ending(running("x")), "stop a 25s, hook x 25s, Terminating"),
        (spec, "Always", ending(Instance { is_stopping: true, ..running("x") }), "stop a 25s, Terminating"),
    ]);
}

#[test]
fn an_ephemeral_container_waits_for_its_volume_or_is_refused_by_itself() {
    let ephemeral = |fields| format!("{ONE}, ephemeralContainers: [{{name: e, image: i, {fields}}}]");
    check(&[
        (&ephemeral("volumeMounts: [{name: v, mountPath: /v}]"), "Always", with(&[running("a")]), "postpone e"),
        (&ephemeral("securityContext: {procMount: Unmasked}"), "Always", with(&[running("a")]), "refuse e"),
    ]);
}

#[test]
fn a_container_whose_post_start_hook_failed_is_stopped_before_the_next_starts() {
    let failed = |run| with(&[run]).but(|it| it.observed.failed_hooks = [("a".into(), 0)].into());
    let behind_a_crash =
        with(&[exited("x", 1), running("z")]).but(|it| it.observed.failed_hooks = [("z".into(), 0)].into());
    check(&[
        (WITH_SIDECARS, "Always", behind_a_crash, "stop z 30s"),
        (TWO, "Never", failed(running("a")), "stop a 30s"),
        (TWO, "Never", failed(exited("a", 137)), "start b 0/0"),
        (TWO, "Always", failed(Instance { attempt: 1, ..running("a") }), "start b 0/0"),
    ]);
}

#[test]
fn the_first_reason_to_fail_is_the_one_that_stays() {
    let limit_exceeded = with(&[]).but(|it| it.observed.volumes.limit_exceeded = Some(String::new()));
    let preempted =
        limit_exceeded.clone().but(|it| it.wishes.eviction = Some(Eviction::for_room(Failure::new("Preempting", ""))));
    let overdue = preempted.clone().but(|it| it.observed.failure = Some(Failure::new("DeadlineExceeded", "").into()));
    check(&[
        (ONE, "Always", limit_exceeded, "release s, Terminating, Evicted"),
        (ONE, "Always", preempted, "release s, Terminating, Preempting"),
        (ONE, "Always", overdue, "release s, Terminating, DeadlineExceeded"),
    ]);
}

#[test]
fn a_shorter_grace_period_cuts_a_stop_short() {
    let stopping = |seconds| {
        let stop = UnderWay::Stop { pod_grace: Duration::from_secs(seconds) };
        with(&[running("a")]).ending().but(|it| it.attempts.under_way = [(Subject::Existing("a".into()), stop)].into())
    };
    check(&[(ONE, "Always", stopping(30), "Terminating"), (ONE, "Always", stopping(60), "abort, Terminating")]);
}

#[test]
fn a_sandbox_waits_for_volumes_and_claims_and_the_pod_ends_only_once_those_are_unprepared() {
    let claiming = "resourceClaims: [{name: c, resourceClaimName: c}], containers: [{name: a, image: i}]";
    let new = || with(&[]).but(|it| it.observed.sandboxes.clear());
    let stopped = |claims| with_dead_sandbox(&[exited("a", 0)], true).but(|it| it.observed.claims = claims);
    check(&[
        (ONE, "Never", new().but(|it| it.observed.volumes.ready = None), ""),
        (ONE, "Never", new().but(|it| it.wishes.has_assignment = true), "settle"),
        (claiming, "Never", new(), "prepare"),
        (claiming, "Never", new().but(|it| it.observed.claims = Claims::Prepared), "sandbox 0"),
        (claiming, "Always", with(&[exited("a", 1)]), "prepare"),
        (claiming, "Never", stopped(Claims::Prepared), "unprepare, Terminating"),
        (claiming, "Never", stopped(Claims::Unprepared), "Terminated"),
    ]);
}

#[test]
fn a_rule_restarts_one_container_or_all_from_the_first() {
    let ruled = |action: &str| {
        let rules = format!("restartPolicyRules: [{{action: {action}, exitCodes: {{operator: In, values: [42]}}}}]");
        format!(
            "initContainers: [{{name: x, image: i}}], containers: [{{name: a, image: i, restartPolicy: Never, {rules}}}, {{name: b, image: i}}]"
        )
    };
    let (one, all) = (&ruled("Restart"), &ruled("RestartAllContainers"));
    let again = |run| Instance { id: "again".into(), round: 1, attempt: 1, ..run };
    let first_round = [exited("x", 0), exited("a", 42), exited("b", 143)];
    let then = |run| with(&[&[again(run)], &first_round[..]].concat());
    check(&[
        (one, "Never", with(&[exited("x", 0), exited("a", 42), running("b")]), "start a 1/1"),
        (one, "Always", with(&[exited("x", 0), exited("a", 1), running("b")]), ""),
        (all, "Never", with(&[exited("x", 0), exited("a", 42), running("b")]), "stop b 0ns"),
        (all, "Never", with(&first_round), "start x 1/1"),
        (all, "Never", then(running("x")), ""),
        (all, "Never", then(exited("x", 0)), "start a 1/1"),
        (all, "Never", then(exited("x", 1)), "release s, Terminating"),
        (
            all,
            "Never",
            with(&first_round).but(|it| it.observed.terminating_since = Some(at(0))),
            "release s, Terminating",
        ),
    ]);
}
