//! Labels such as `stable-1.34`, against a server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use crate::root::{Outcome, Root};

/// Lists the images of `version`, with a server that has these files.
fn images(version: &str, files: &[(&'static str, &str)]) -> Outcome {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
    let base = format!("http://{}", listener.local_addr().expect("an address"));
    let files: Vec<_> = files.iter().map(|&(path, body)| (path, body.to_owned())).collect();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let found = files.iter().find(|(path, _)| head[0].starts_with(&format!("GET {path} ")));
            let (status, body) = found.map_or(("404 Not Found", ""), |(_, body)| ("200 OK", body));
            write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                .ok();
        }
    });
    let sources = format!("--offline=false --release-url {base}/release --ci-url {base}/ci/");
    Root::new().run(&format!("config images list --kubernetes-version {version} {sources}"))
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
    answer(&"9".repeat(100_000)).refusal(&["longer than"]);
}
