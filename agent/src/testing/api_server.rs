//! An API server that serves the objects that a test puts in it, and notes events.

use std::collections::BTreeMap;
use std::convert::Infallible;

use axum::body::Body;
use futures::stream;
use http::{Method, Request, Response};
use serde_json::{Value, json};
use tokio::sync::watch;
use tower::service_fn;

#[derive(Clone, Default)]
pub struct ApiServer(watch::Sender<Contents>);

#[derive(Default)]
struct Contents {
    /// By their paths below `/api/v1/`.
    objects: BTreeMap<String, Value>,
    /// The reason and the message of each.
    events: Vec<String>,
    is_down: bool,
}

impl ApiServer {
    pub fn put(&self, path: &str, mut object: Value) {
        object["metadata"]["name"] = path.rsplit('/').next().into();
        object["metadata"]["resourceVersion"] = "1".into();
        self.0.send_modify(|contents| _ = contents.objects.insert(path.into(), object));
    }

    pub fn go_down(&self) {
        self.0.send_modify(|contents| contents.is_down = true);
    }

    pub async fn until_event(&self, words: &str) {
        self.0.subscribe().wait_for(|it| it.events.iter().any(|event| event.contains(words))).await.unwrap();
    }

    pub fn client(&self) -> kube::Client {
        let server = self.clone();
        kube::Client::new(service_fn(move |request| server.clone().answer(request)), "default")
    }

    async fn answer(self, request: Request<kube::client::Body>) -> Result<Response<Body>, Infallible> {
        let (head, body) = request.into_parts();
        let (path, query) = (head.uri.path().trim_start_matches("/api/v1/"), head.uri.query().unwrap_or_default());
        // The agent lists and watches these objects one by one.
        let selected = query.split('&').find_map(|pair| pair.strip_prefix("fieldSelector=metadata.name%3D"));
        let selected = selected.map(|name| format!("{path}/{name}"));
        let find = |path: &str| self.0.borrow().objects.get(path).cloned();

        let is_down = self.0.borrow().is_down;
        let found = match (head.method, selected) {
            _ if is_down => Err(503),
            (Method::GET, Some(path)) if query.contains("watch=true") => return Ok(Response::new(self.watch(path))),
            (Method::GET, Some(path)) => {
                Ok(json!({"metadata": {"resourceVersion": "1"}, "items": Vec::from_iter(find(&path))}))
            }
            (Method::GET, None) => find(path).ok_or(404),
            (Method::POST, _) if path.ends_with("/events") => {
                let event: Value = serde_json::from_slice(&body.collect_bytes().await.unwrap()).unwrap();
                let [reason, message] = ["reason", "message"].map(|field| event[field].as_str().unwrap());
                self.0.send_modify(|contents| contents.events.push(format!("{reason}: {message}")));
                Ok(event)
            }
            _ => Err(405),
        };
        let code = *found.as_ref().err().unwrap_or(&200);
        let body =
            found.unwrap_or_else(|_| json!({"kind": "Status", "status": "Failure", "code": code, "message": path}));
        Ok(Response::builder().status(code).body(body.to_string().into()).unwrap())
    }

    fn watch(&self, path: String) -> Body {
        Body::from_stream(stream::unfold((self.0.subscribe(), path, None), |(mut contents, path, told)| async move {
            let object =
                contents.wait_for(|it| it.objects.get(&path) != told.as_ref()).await.ok()?.objects[&path].clone();
            let line = format!("{}\n", json!({"type": "MODIFIED", "object": object}));
            Some((Ok::<_, Infallible>(line), (contents, path, Some(object))))
        }))
    }
}
