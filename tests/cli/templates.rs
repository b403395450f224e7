//! `--output` with a template.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::root::Root;
use crate::server::{kubeconfig, serve};

#[test]
fn each_token_is_printed_with_nothing_added() {
    let secret = |id: &str| {
        let data =
            json!({"token-id": BASE64_STANDARD.encode(id), "token-secret": BASE64_STANDARD.encode("0123456789abcdef")});
        json!({"metadata": {"name": format!("bootstrap-token-{id}")}, "data": data})
    };
    let list = json!({"metadata": {}, "items": [secret("aaaaaa"), secret("bbbbbb")]});
    let (server, _) = serve(&[("bootstrap.kubernetes.io%2Ftoken", &list.to_string())]);
    let root = Root::new();
    root.put("kubeconfig", kubeconfig(&server, "", ""));
    root.put("path", "\u{feff}{.token}\n");
    root.put("go", "{{slice .token 0 6}} ");
    for (output, expected) in [
        ("jsonpath={.token}", "aaaaaa.0123456789abcdefbbbbbb.0123456789abcdef"),
        ("jsonpath-file=path", "aaaaaa.0123456789abcdef\nbbbbbb.0123456789abcdef\n"),
        ("go-template={{.kind}},", "BootstrapToken,BootstrapToken,"),
        ("go-template-file=go", "aaaaaa bbbbbb "),
    ] {
        assert_eq!(root.run(&format!("token list --kubeconfig kubeconfig -o {output}")).success().stdout, expected);
    }
}

#[test]
fn a_missing_key_is_an_error_only_on_request() {
    let root = Root::new();
    for (output, lenient) in
        [("jsonpath={.kind}{.nope}", "Images"), ("template={{.kind}}{{.nope}}", "Images<no value>")]
    {
        let list = format!("config images list --config cluster.yaml -o {output}");
        assert_eq!(root.run(&list).success().stdout, lenient);
        assert_eq!(root.run(&format!("{list} --allow-missing-template-keys=false")).refusal(&["nope"]).stdout, "");
    }
    root.run("token list -o jsonpath={.token").refusal(&["character 8", "expected }"]);
    root.run("version -o jsonpath={.kind}").refusal(&["not a format of this command"]);
}
