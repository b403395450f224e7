//! Labels such as `stable-1.34`, against a server on loopback.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use crate::root::{Outcome, Root};
use crate::server::{listen, request, serve};

const NO_CA_BUNDLE: [(&str, &str); 2] = [("SSL_CERT_FILE", "/dev/null"), ("SSL_CERT_DIR", "/nonexistent")];

fn images_at(base: &str, version: &str, variables: &[(&str, &str)]) -> Outcome {
    let sources = format!("--offline=false --release-url {base}/release --ci-url {base}/ci/");
    Root::new().run_with(variables, &format!("config images list --kubernetes-version {version} {sources}"))
}

/// Lists the images of `version`, with a server that has these files.
fn images(version: &str, files: &[(&'static str, &str)]) -> Outcome {
    images_at(&serve(files).0, version, &[])
}

/// Asks for a label over HTTPS, trusting a CA of the test's own in place of the host's.
fn images_over_tls(address: &str, variables: &[(&str, &str)]) -> Outcome {
    let authority = Root::new();
    authority.run("init phase certs ca --config cluster.yaml").success();
    let bundle = authority.file("pki/ca.crt").display().to_string();
    images_at(&format!("https://{address}"), "stable-1.34", &[variables, &[("SSL_CERT_FILE", &bundle)]].concat())
}

#[track_caller]
fn api_server(outcome: Outcome) -> String {
    outcome.success().stdout.lines().next().expect("an image").into()
}

#[test]
fn a_label_is_read_from_its_own_channel() {
    let files = [("/release/latest.txt", "v1.35.1\n"), ("/ci/latest.txt", "v1.36.0-alpha.1.5+abc")];
    assert_eq!(api_server(images("latest", &files)), "registry.k8s.io/kube-apiserver:v1.35.1");
    assert_eq!(
        api_server(images("ci/latest", &files)),
        "gcr.io/k8s-staging-ci-images/kube-apiserver:v1.36.0-alpha.1.5_abc"
    );
}

#[test]
fn a_release_that_is_too_new_gives_way_to_the_newest_supported_minor() {
    let files = [("/release/stable-1.txt", "v1.99.0"), ("/release/stable-1.37.txt", "v1.37.9")];
    assert!(api_server(images("stable-1", &files).says(&["v1.99.0"])).ends_with(":v1.37.9"));
}

#[test]
fn a_failed_look_up_falls_back_within_the_minor_and_never_for_ci() {
    assert!(api_server(images("stable-1.33", &[]).says(&["404", "built-in v1.33."])).contains(":v1.33."));
    images("ci/latest-1.33", &[]).refusal(&["cannot look up latest-1.33"]);
    assert!(
        api_server(Root::new().run("config images list --kubernetes-version stable-1.35").says(&["--offline"]))
            .contains(":v1.35.")
    );
}

#[test]
fn a_wrong_answer_is_an_error() {
    let answer = |body: &str| images("stable-1.34", &[("/release/stable-1.34.txt", body)]);
    answer("<html>Sign in</html>").refusal(&["not a version"]);
    answer("v1.33.0").refusal(&["not a version of stable-1.34"]);
    answer("").refusal(&["not a version"]);
    answer("v1.34.4-5+0123abc").refusal(&["is a CI build", "ci/stable-1.34"]);
    answer(&"9".repeat(100_000)).refusal(&["longer than"]);
}

#[test]
fn an_answer_that_is_not_whole_http_is_an_error() {
    for answer in ["SSH-2.0-OpenSSH\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nv1.34.1"] {
        let address = listen(move |mut stream| {
            request(&stream);
            stream.write_all(answer.as_bytes()).ok();
        });
        images_at(&format!("http://{address}"), "stable-1.34", &[]).refusal(&["its answer is broken"]);
    }
}

#[test]
fn a_server_that_stalls_or_trickles_is_an_error() {
    let stall = |mut stream: TcpStream| drop(stream.read_to_end(&mut Vec::new()));
    let trickle = |mut stream: TcpStream| {
        request(&stream);
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\nv1.34.1").ok();
        while stream.write_all(b" ").is_ok() {
            thread::sleep(Duration::from_millis(500));
        }
    };
    let plain = |address| images_at(&format!("http://{address}"), "stable-1.34", &[]);
    thread::scope(|scope| {
        scope.spawn(|| plain(listen(stall)).refusal(&["no whole answer"]));
        scope.spawn(|| plain(listen(trickle)).refusal(&["no whole answer"]));
        scope.spawn(|| images_over_tls(&listen(stall).to_string(), &[]).refusal(&["no whole answer"]));
    });
}

#[tokio::test]
async fn a_connection_that_cannot_be_made_falls_back() {
    let socket = tokio::net::TcpSocket::new_v4().expect("a socket");
    socket.bind(([127, 0, 0, 1], 0).into()).expect("a port on loopback");
    let address = socket.local_addr().expect("an address");
    let plain = || images_at(&format!("http://nobody:hunter2@{address}"), "stable-1.34", &[]);
    assert!(!plain().success().says(&["refused", "built-in v1.34."]).stderr.contains("hunter2"));

    // With its queue full, a listener drops new connections as a firewall would.
    let _listener = socket.listen(0).expect("a listener");
    let _queued = TcpStream::connect(address).expect("room for one");
    let words = ["no connection within", "built-in v1.34."];
    thread::scope(|scope| {
        scope.spawn(|| plain().success().says(&words));
        scope.spawn(|| images_over_tls(&address.to_string(), &[]).success().says(&words));
    });
}

#[test]
fn variables_name_the_bases_and_flags_win_over_them() {
    let (base, _) =
        serve(&[("/a/latest.txt", "v1.34.7"), ("/b/latest.txt", "v1.35.0-1+f"), ("/c/latest.txt", "v1.34.8+vendor")]);
    let (release, ci) = (format!("{base}/a"), format!("{base}/b"));
    let variables = [("NODECTL_OFFLINE", "0"), ("NODECTL_RELEASE_URL", &release), ("NODECTL_CI_URL", &ci)];
    let image = |words: &str| {
        api_server(Root::new().run_with(&variables, &format!("config images list --kubernetes-version {words}")))
    };
    assert!(image("latest").ends_with(":v1.34.7"));
    assert!(image("ci/latest").ends_with(":v1.35.0-1_f"));
    assert!(image(&format!("latest --release-url {base}/c")).ends_with(":v1.34.8_vendor"));
}

#[test]
fn no_variable_fails_a_command_that_has_no_use_for_it() {
    let root = Root::control_plane();
    for value in ["true", "1", "0", "", " ", "yes", "junk"] {
        let variables = ["NODECTL_OFFLINE", "NODECTL_RELEASE_URL", "NODECTL_CI_URL"].map(|name| (name, value));
        for words in
            ["init phase upload-certs", "init phase certs sa", "init phase control-plane all", "config validate"]
        {
            let outcome = root.run_with(&variables, &format!("{words} --config cluster.yaml")).success();
            assert_eq!(outcome.stderr.contains("NODECTL_OFFLINE"), value == "junk", "{words}: {}", outcome.stderr);
        }
    }
    root.run("init phase upload-certs --offline").refusal(&["--offline"]);
    let junk = [("NODECTL_OFFLINE", "off"), ("NODECTL_RELEASE_URL", "junk")];
    root.run_with(&junk, "config images list").refusal(&["NODECTL_RELEASE_URL"]);
}

#[test]
fn a_flag_before_the_phase_wins_over_its_variable() {
    let (base, _) = serve(&[("/stable-1.34.txt", "v1.34.7")]);
    let root = Root::new();
    let phase = "phase control-plane scheduler --config cluster.yaml --kubernetes-version stable-1.34";
    root.run_with(&[("NODECTL_RELEASE_URL", &base)], &format!("init --offline=false {phase}")).success();
    assert!(root.read("manifests/kube-scheduler.yaml").contains(":v1.34.7"));
}

#[test]
fn nothing_is_asked_when_offline_or_for_an_exact_version() {
    let (base, requests) = serve(&[]);
    let variables = [("NODECTL_RELEASE_URL", base.as_str()), ("NODECTL_CI_URL", &base)];
    let list = |words| Root::new().run_with(&variables, &format!("config images list --kubernetes-version {words}"));
    list("stable-1.34").success().says(&["--offline", "built-in v1.34."]);
    list("ci/latest").refusal(&["--offline"]);
    list("stable-1.20").refusal(&["stable-1.20 is not supported"]);
    list("v1.34.1 --offline=false").success();
    assert_eq!(requests.try_recv().ok(), None);
}

#[test]
fn a_base_that_is_no_web_address_is_an_error() {
    for base in ["ftp://127.0.0.1", "127.0.0.1/release", "http://", "http://127.0.0.1:port", "https://[::1"] {
        for (flag, label) in [("release-url", "stable"), ("ci-url", "ci/latest")] {
            let words = format!("config images list --kubernetes-version {label} --offline=false --{flag} {base}");
            Root::new().run(&words).refusal(&[flag]);
        }
    }
}

#[test]
fn proxy_variables_are_honoured() {
    let (on_loopback, _) = serve(&[("/release/stable-1.34.txt", "v1.34.1")]);
    // The same server, by an address that is not exempt of itself.
    let base = on_loopback.replace("127.0.0.1", "0.0.0.0");
    let (proxy, requests) = serve(&[("/release/stable-1.34.txt", "v1.34.2")]);
    let is_proxied = |variables: &[_]| api_server(images_at(&base, "stable-1.34", variables)).ends_with(":v1.34.2");
    for name in ["HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
        assert!(is_proxied(&[(name, &proxy)]), "{name}");
        assert_eq!(requests.try_recv(), Ok(format!("GET {base}/release/stable-1.34.txt HTTP/1.1")));
    }
    for exempt in [("NO_PROXY", ",a.test, 0.0.0.0,"), ("no_proxy", "0.0.0.0/8"), ("NO_PROXY", "a.test,*")] {
        assert!(!is_proxied(&[("HTTP_PROXY", &proxy), exempt]), "{exempt:?}");
    }
    assert!(!is_proxied(&[("HTTPS_PROXY", &proxy)]));
    assert!(api_server(images_at(&on_loopback, "stable-1.34", &[("HTTP_PROXY", &proxy)])).ends_with(":v1.34.1"));

    let address = base.trim_start_matches("http://");
    images_over_tls(address, &[("HTTPS_PROXY", &proxy), ("NO_PROXY", "a.test")]).success().says(&["built-in v1.34."]);
    assert_eq!(requests.try_recv(), Ok(format!("CONNECT {address} HTTP/1.1")));
}

#[test]
fn only_https_needs_a_ca_bundle() {
    let (base, _) = serve(&[("/release/stable-1.34.txt", "v1.34.9")]);
    assert!(api_server(images_at(&base, "stable-1.34", &NO_CA_BUNDLE)).ends_with(":v1.34.9"));
    let secure = images_at(&base.replace("http:", "https:"), "stable-1.34", &NO_CA_BUNDLE);
    secure.success().says(&["install ca-certificates", "built-in v1.34."]);
}
