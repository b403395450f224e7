//! The way that the clients of the API and of registries take, with a proxy on loopback.

use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc::{self, Receiver};

use crate::root::{Outcome, Root};
use crate::server::{kubeconfig, listen, request};

const NO_TOKENS: &str = r#"{"apiVersion": "v1", "kind": "SecretList", "metadata": {}, "items": []}"#;

/// An API server with no tokens, which is also a proxy to itself; and what it was asked as a proxy.
fn server() -> (u16, Receiver<String>) {
    let (note, tunnels) = mpsc::channel();
    let address = listen(move |mut stream| {
        let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let head = head.collect::<Vec<_>>().join("\n");
        if head.starts_with("CONNECT") {
            note.send(head).ok();
            write!(stream, "HTTP/1.1 200 OK\r\n\r\n").ok();
            request(&stream);
        }
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{NO_TOKENS}", NO_TOKENS.len()).ok();
    });
    (address.port(), tunnels)
}

fn list_tokens(server: &str, cluster: &str, variables: &[(&str, &str)]) -> Outcome {
    let root = Root::new();
    root.put("kubeconfig", kubeconfig(server, cluster, ""));
    root.run_with(variables, "token list --kubeconfig kubeconfig")
}

#[test]
fn an_api_client_follows_gos_rules() {
    let (port, tunnels) = server();
    // 0.0.0.0 leads to loopback, and is not exempt of itself.
    let (server, proxy) = (format!("http://0.0.0.0:{port}"), format!("u:a@b/c@127.0.0.1:{port}"));
    let tunnel = |cluster: &str, no_proxy: &str| {
        list_tokens(&server, cluster, &[("HTTPS_PROXY", &proxy), ("HTTP_PROXY", &proxy), ("NO_PROXY", no_proxy)])
            .success();
        tunnels.try_recv().ok()
    };
    // The password arrives as it was typed.
    assert!(tunnel("", ",10.0.0.0/8,localhost,").unwrap().contains("Basic dTphQGIvYw=="));
    assert!(tunnel("", "0.0.0.0:1").is_some());
    for exempt in [",0.0.0.0/8,localhost,", &format!("junk/99, 0.0.0.0:{port}"), "*"] {
        assert_eq!(tunnel("", exempt), None, "{exempt}");
    }
    assert!(tunnel(&format!("proxy-url: '{proxy}'"), "*").is_some());
}

#[test]
fn a_proxy_that_cannot_be_used_is_named_and_not_gone_around() {
    let port = server().0;
    let variables = [("http_proxy", "socks5://u:hush@127.0.0.1:9")];
    let pull = format!(
        "bundle create -o bundle.tar --config cluster.yaml --image-repository 0.0.0.0:{port} --plain-http 0.0.0.0:{port}"
    );
    for outcome in
        [list_tokens(&format!("http://0.0.0.0:{port}"), "", &variables), Root::new().run_with(&variables, &pull)]
    {
        assert!(!outcome.refusal(&["http_proxy: this is not the address"]).stderr.contains("hush"));
    }
    list_tokens(&format!("http://127.0.0.1:{port}"), "", &variables).success();
}
