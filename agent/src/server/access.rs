//! Who is asking, and whether the cluster allows it. Any doubt is a refusal.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use aws_lc_rs::digest::{SHA256, digest};
use axum::Extension;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http::header::AUTHORIZATION;
use http::{HeaderMap, Method, StatusCode};
use jiff::Timestamp;
use k8s_openapi::api::authentication::v1::{TokenReview, TokenReviewSpec, UserInfo};
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use kube::api::PostParams;
use nodectl_cluster::kubelet::{AuthorizationMode, Settings};
use nodectl_cluster::names::NodeName;
use tracing::warn;

use super::tls::Peer;
use super::{Refusal, endpoint};
use crate::api::Api;

const MOST_REMEMBERED: usize = 1024;

pub struct Gate {
    api: Api,
    node: NodeName,
    settings: Arc<Settings>,
    tokens: Answers<Option<UserInfo>>,
    permissions: Answers<bool>,
}

pub async fn guard(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let user = gate.authenticate(&peer, request.headers()).await;
    let user = user.ok_or((StatusCode::UNAUTHORIZED, "Unauthorized".into()))?;
    let path = request.uri().path();
    gate.authorize(&user, verb(request.method(), path), subresources(path)).await?;
    Ok(next.run(request).await)
}

impl Gate {
    pub fn new(api: Api, node: NodeName, settings: Arc<Settings>) -> Self {
        Self { api, node, settings, tokens: Answers(Mutex::default()), permissions: Answers(Mutex::default()) }
    }

    async fn authenticate(&self, peer: &Peer, headers: &HeaderMap) -> Option<UserInfo> {
        let settings = &self.settings.authentication;
        let user =
            |name: &str, groups| UserInfo { username: Some(name.into()), groups: Some(groups), ..Default::default() };
        if let Some(certificate) = &peer.0 {
            let subject = certificate.subject();
            let groups = subject.organizations.iter().cloned().chain(["system:authenticated".into()]).collect();
            // A connection can outlive the certificate that opened it.
            let usable = !subject.common_name.is_empty() && certificate.lapse(Timestamp::now()).is_none();
            return usable.then(|| user(&subject.common_name, groups));
        }
        let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        match header {
            Some((scheme, token)) if settings.webhook && scheme.eq_ignore_ascii_case("bearer") => {
                self.review_token(token).await
            }
            _ => settings.anonymous.then(|| user("system:anonymous", vec!["system:unauthenticated".into()])),
        }
    }

    async fn review_token(&self, token: &str) -> Option<UserInfo> {
        if let Some(known) = self.tokens.recall(token) {
            return known;
        }
        let review =
            TokenReview { spec: TokenReviewSpec { token: token.into(), audiences: None }, ..Default::default() };
        let ask = async |client| kube::Api::all(client).create(&PostParams::default(), &review).await;
        let answer = self.api.request(ask).await.inspect_err(|error| warn!("cannot review a token: {error}"));
        let status = answer.ok()?.status?;
        let user = status.user.filter(|_| status.authenticated == Some(true));
        // With an error, the token could not be checked, and may be good a moment later.
        if user.is_some() || status.error.is_none() {
            self.tokens.remember(token, user.clone(), self.settings.authentication.cache_ttl);
        }
        user
    }

    async fn authorize(&self, user: &UserInfo, verb: &str, subresources: &[&str]) -> Result<(), Refusal> {
        if self.settings.authorization.mode == AuthorizationMode::AlwaysAllow {
            return Ok(());
        }
        let name = user.username.as_deref().unwrap_or_default();
        let asked =
            || format!("(user={name}, verb={verb}, resource=nodes, subresource(s)=[{}])", subresources.join(" "));
        for subresource in subresources {
            match self.review_access(user, verb, subresource).await {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(error) => {
                    warn!("cannot authorize {}: {error}", asked());
                    return Err((StatusCode::INTERNAL_SERVER_ERROR, format!("Authorization error {}", asked())));
                }
            }
        }
        Err((StatusCode::FORBIDDEN, format!("Forbidden {}", asked())))
    }

    async fn review_access(&self, user: &UserInfo, verb: &str, subresource: &str) -> kube::Result<bool> {
        let question = format!("{user:?} {verb} {subresource}");
        if let Some(known) = self.permissions.recall(&question) {
            return Ok(known);
        }
        let UserInfo { username, groups, uid, extra } = user.clone();
        let resource_attributes = Some(ResourceAttributes {
            verb: Some(verb.into()),
            version: Some("v1".into()),
            resource: Some("nodes".into()),
            subresource: Some(subresource.into()),
            name: Some(self.node.to_string()),
            ..Default::default()
        });
        let spec =
            SubjectAccessReviewSpec { user: username, groups, uid, extra, resource_attributes, ..Default::default() };
        let review = SubjectAccessReview { spec, ..Default::default() };
        let ask = async |client| kube::Api::all(client).create(&PostParams::default(), &review).await;
        let allowed = self.api.request(ask).await?.status.is_some_and(|status| status.allowed);
        let settings = &self.settings.authorization;
        self.permissions.remember(
            &question,
            allowed,
            if allowed { settings.authorized_ttl } else { settings.unauthorized_ttl },
        );
        Ok(allowed)
    }
}

fn verb(method: &Method, path: &str) -> &'static str {
    match *method {
        // A WebSocket opens with a GET, and the right to read must not run commands.
        Method::GET | Method::HEAD if matches!(endpoint(path), "exec" | "attach" | "portForward") => "create",
        Method::GET | Method::HEAD => "get",
        Method::POST => "create",
        Method::PUT => "update",
        Method::PATCH => "patch",
        Method::DELETE => "delete",
        _ => "",
    }
}

/// The subresources of a Node, of which any one grants a path.
fn subresources(path: &str) -> &'static [&'static str] {
    match endpoint(path) {
        "pods" | "runningpods" => &["pods", "proxy"],
        "healthz" => &["healthz", "proxy"],
        "configz" => &["configz", "proxy"],
        "stats" => &["stats"],
        "metrics" => &["metrics"],
        "logs" => &["log"],
        "checkpoint" => &["checkpoint"],
        _ => &["proxy"],
    }
}

/// The API server's recent answers, under the hash of the question so that no token is kept.
struct Answers<T>(Mutex<HashMap<Vec<u8>, Remembered<T>>>);

struct Remembered<T> {
    answer: T,
    at: Instant,
    life: Duration,
}

impl<T: Clone> Answers<T> {
    fn recall(&self, question: &str) -> Option<T> {
        let answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = answers.get(digest(&SHA256, question.as_bytes()).as_ref())?;
        (known.at.elapsed() < known.life).then(|| known.answer.clone())
    }

    fn remember(&self, question: &str, answer: T, life: Duration) {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.len() >= MOST_REMEMBERED {
            answers.clear();
        }
        answers.insert(
            digest(&SHA256, question.as_bytes()).as_ref().into(),
            Remembered { answer, at: Instant::now(), life },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_right_opens_only_its_own_paths() {
        assert_eq!(subresources("/pods/"), ["pods", "proxy"]);
        for path in ["/containerLogs/pods/healthz/c", "/podsx", "//pods", "/", ""] {
            assert_eq!(subresources(path), ["proxy"], "{path}");
        }
    }

    #[test]
    fn a_stream_takes_the_right_to_create_however_it_is_opened() {
        for path in ["/exec/n/p/c", "/attach/n/p/c", "/portForward/n/p"] {
            assert_eq!([Method::GET, Method::HEAD, Method::POST].map(|method| verb(&method, path)), ["create"; 3]);
        }
        assert_eq!(verb(&Method::GET, "/containerLogs/exec/p/c"), "get");
    }

    #[test]
    fn an_answer_is_forgotten_when_its_time_is_up() {
        let answers = Answers(Mutex::default());
        answers.remember("a", true, Duration::MAX);
        answers.remember("b", true, Duration::ZERO);
        assert_eq!(["a", "b", "c"].map(|question| answers.recall(question)), [Some(true), None, None]);
    }
}
