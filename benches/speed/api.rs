//! The API server, through one `kubectl proxy`: a kubectl for each request would take as long as a pod's start.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{Host, KUBECTL, Pod, is_ready};

const PODS: &str = "/api/v1/namespaces/default/pods";
const TIMEOUT: Duration = Duration::from_secs(600);

pub struct Api {
    socket: PathBuf,
}

impl Api {
    /// Readies a host to start the proxy when [`Self::START`] is run there.
    pub fn of(control: &Host) -> Self {
        control.write("/root/proxy", &format!("exec {KUBECTL} proxy --unix-socket /var/lib/api.sock"));
        Self { socket: control.disk().join("api.sock") }
    }

    pub const START: &str = "setsid --fork sh /root/proxy >/dev/null 2>&1";

    /// Makes an idle pod for the scheduler to put on `node`, and returns when it is Ready.
    pub fn schedule_pod(&self, node: &str, name: &str) {
        self.run([name.into()].into(), &json!({"nodeSelector": {"kubernetes.io/hostname": node}}));
    }

    /// Makes idle pods on `node`, and returns when all are Ready.
    pub fn run_pods(&self, node: &str, stem: &str, count: usize) {
        self.run((0..count).map(|number| format!("{stem}-{number}")).collect(), &json!({"nodeName": node}));
    }

    pub fn answers(&self, path: &str) -> bool {
        self.send("GET", path, "").is_some()
    }

    fn run(&self, mut waiting: BTreeSet<String>, placement: &Value) {
        for name in &waiting {
            let pod = Pod::new(name, "").container(json!({"command": ["sleep", "7200"]}));
            let pod = pod.spec(json!({"restartPolicy": "Always"})).spec(placement.clone()).manifest();
            // It is refused until the namespace has its service account.
            soon("a pod is accepted", || self.send("POST", PODS, &pod));
        }
        self.watch(PODS, |pod| {
            waiting.retain(|name| !(pod["metadata"]["name"] == **name && is_ready(pod)));
            waiting.is_empty()
        });
    }

    pub fn change(&self, method: &str, path: &str, body: &Value) {
        soon(&format!("{method} {path} is accepted"), || self.send(method, path, &body.to_string()));
    }

    /// Returns when `is_last` says so of an object that is there or changes.
    pub fn watch(&self, collection: &str, mut is_last: impl FnMut(&Value) -> bool) {
        let events = soon("a watch starts", || self.send("GET", &format!("{collection}?watch=true"), ""));
        let mut events = serde_json::Deserializer::from_reader(events).into_iter::<Value>();
        assert!(events.any(|event| is_last(&event.expect("the watch goes on")["object"])), "the watch has ended");
    }

    /// The body of an answer that tells of success. HTTP/1.0 has no chunks.
    fn send(&self, method: &str, path: &str, body: &str) -> Option<BufReader<UnixStream>> {
        let mut stream = UnixStream::connect(&self.socket).ok()?;
        stream.set_read_timeout(Some(TIMEOUT)).ok()?;
        let kind = if method == "PATCH" { "merge-patch+json" } else { "json" };
        let headers = format!("Host: localhost\r\nContent-Type: application/{kind}\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{method} {path} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).ok()?;
        let mut answer = BufReader::new(stream);
        let head: Vec<_> = answer.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        head.first()?.split(' ').nth(1)?.starts_with('2').then_some(answer)
    }
}

fn soon<T>(what: &str, attempt: impl Fn() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(began.elapsed() < TIMEOUT, "waited in vain until {what}");
        sleep(Duration::from_millis(20));
    }
}
