//! A registry on loopback that can do what a real one will not do on request: hand out tokens, lie, and break off.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use nodectl_cluster::bundle::{Digest, oci};
use serde_json::{Value, json};

const TOKEN: &str = "a-token";

pub struct Registry {
    /// `HOST:PORT`
    pub address: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// By digest or tag. Every repository has them all, and the tag `*` stands for any but `absent`.
    pub content: BTreeMap<String, Vec<u8>>,
    /// If set, tokens are needed, and are given for this `Authorization`.
    pub login: Option<String>,
    /// So many transfers of a layer stop half way.
    pub breaks: usize,
    pub layers_sent: usize,
}

/// The one layer of the image for `architecture`.
pub fn layer(architecture: &str) -> Vec<u8> {
    let (mut tar, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    let text = format!("built for {architecture}");
    header.set_size(text.len() as u64);
    header.set_mode(0o644);
    tar.append_data(&mut header, "layer", text.as_bytes()).and_then(|()| tar.into_inner()).expect("a tar file")
}

impl Registry {
    /// Each image is an index of amd64, arm64 and s390x. The tag `single` is a bare manifest for s390x.
    pub fn start() -> Self {
        let mut state = State::default();
        let manifests = ["amd64", "arm64", "s390x"].map(|architecture| state.add_image(architecture));
        let single = state.content[manifests[2]["digest"].as_str().expect("a digest")].clone();
        let index = json!({"schemaVersion": 2, "mediaType": oci::INDEX, "manifests": manifests}).to_string();
        state.add(oci::INDEX, index.as_bytes());
        state.content.extend([("*".into(), index.into()), ("single".into(), single)]);

        let listener = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
        let address = listener.local_addr().expect("an address").to_string();
        let registry = Self { address: address.clone(), state: Arc::new(Mutex::new(state)) };
        let state = registry.state.clone();
        let answer = move |stream| state.lock().expect("the registry's state").answer(stream, &address);
        thread::spawn(move || listener.incoming().flatten().for_each(answer));
        registry
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("the registry's state")
    }
}

impl State {
    fn add(&mut self, media_type: &str, content: &[u8]) -> Value {
        let digest = Digest::of(content);
        self.content.insert(digest.to_string(), content.into());
        json!({"mediaType": media_type, "digest": digest, "size": content.len()})
    }

    fn add_image(&mut self, architecture: &str) -> Value {
        let layer = self.add(oci::LAYER, &layer(architecture));
        let rootfs = json!({"type": "layers", "diff_ids": [layer["digest"]]});
        let config = json!({"os": "linux", "architecture": architecture, "rootfs": rootfs});
        let config = self.add(oci::CONFIG, config.to_string().as_bytes());
        let manifest = json!({"schemaVersion": 2, "mediaType": oci::MANIFEST, "config": config, "layers": [layer]});
        let mut entry = self.add(oci::MANIFEST, manifest.to_string().as_bytes());
        entry["platform"] = json!({"os": "linux", "architecture": architecture});
        entry
    }

    fn answer(&mut self, mut stream: TcpStream, address: &str) {
        let head: Vec<_> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
        let is_from = |authorization: &str| head.contains(&format!("authorization: {authorization}"));
        let name = path.rsplit('/').next().unwrap_or_default();
        let any_tag = self.content.get("*").filter(|_| name != "absent" && !name.starts_with("sha256:"));
        let challenge = format!("401 No\r\nWWW-Authenticate: Bearer realm=\"http://{address}/token\",service=\"here\"");
        let (status, body) = match (&self.login, self.content.get(name).or(any_tag)) {
            (Some(login), _) if path.starts_with("/token?service=here&scope=repository") && is_from(login) => {
                ("200 OK", json!({"token": TOKEN}).to_string().into())
            }
            (Some(_), _) if !is_from(&format!("Bearer {TOKEN}")) => (challenge.as_str(), Vec::new()),
            (_, Some(content)) => ("200 OK", content.clone()),
            (_, None) => ("404 Not Found", br#"{"errors": [{"message": "manifest unknown"}]}"#.into()),
        };
        let is_layer = body.starts_with(b"layer");
        let breaks_off = is_layer && self.breaks > 0;
        self.breaks -= usize::from(breaks_off);
        self.layers_sent += usize::from(is_layer);
        write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len()).ok();
        stream.write_all(&body[..if breaks_off { body.len() / 2 } else { body.len() }]).ok();
    }
}
