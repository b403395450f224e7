//! Requests to registries: their addresses, their CAs, and logging in when one asks.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use nodectl_cluster::bundle::{DOCKER_HUB, Reference, oci};
use nodectl_cluster::fault::Fault;
use nodectl_host::api::Proxies;
use nodectl_host::files::Files;
use reqwest::header::{ACCEPT, HeaderMap, RETRY_AFTER, WWW_AUTHENTICATE};
use reqwest::{Certificate, Client, RequestBuilder, Response, StatusCode, Url};
use serde_json::Value;

use super::Access;
use super::challenge::Challenge;
use super::logins::{Login, Logins};
use crate::clients::download::cause;

const CONNECT_LIMIT: Duration = Duration::from_secs(15);
/// A transfer may take as long as it keeps moving.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 1 << 20;

pub enum Failure {
    /// Worth another try, after at least this long.
    Passing(Fault, Duration),
    Lasting(Fault),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Lasting(fault)
    }
}

impl Failure {
    pub fn broken(name: &Reference, error: reqwest::Error) -> Self {
        let fault = Fault::new(format!("the transfer of {name} broke off")).evidence(vec![cause(error)]);
        Self::Passing(fault.help("check the network and any proxy, and run the same command again"), Duration::ZERO)
    }
}

enum Pass {
    Password(Login),
    Token(String),
}

pub struct Connection {
    authorities: Vec<Certificate>,
    plain_http: Vec<String>,
    proxies: Proxies,
    logins: Logins,
    /// By whether they insist on HTTPS, also after a redirection. Made when first needed, as that takes CAs.
    clients: BTreeMap<bool, Client>,
    /// By repository.
    passes: BTreeMap<String, Pass>,
    /// The registries that could not be reached, so that each costs one wait and one fault.
    unreachable: BTreeMap<String, Fault>,
}

impl Connection {
    pub fn new(files: &Files, access: &Access) -> Result<Self> {
        let mut authorities = Vec::new();
        for path in &access.ca_files {
            let found = Certificate::from_pem_bundle(&Files::default().require(files.resolve_input(path))?);
            let none = || Fault::new("--registry-ca: the file holds no certificate in PEM").at(path.display());
            authorities.extend(found.ok().filter(|found| !found.is_empty()).ok_or_else(none)?);
        }
        Ok(Self {
            authorities,
            plain_http: access.plain_http.clone(),
            proxies: Proxies::for_downloads(),
            logins: Logins::new(files),
            clients: BTreeMap::new(),
            passes: BTreeMap::new(),
            unreachable: BTreeMap::new(),
        })
    }

    /// A successful answer for `path`, below the repository of `name`.
    pub async fn get(&mut self, name: &Reference, path: &str) -> Result<Response, Failure> {
        let mut response = self.request(name, path).await?;
        // Also when a token has run out in the middle of a long copy.
        if response.status() == StatusCode::UNAUTHORIZED {
            let pass = self.log_in(name, &response).await?;
            self.passes.insert(repository(name), pass);
            response = self.request(name, path).await?;
        }
        self.judge(name, response).await
    }

    async fn request(&mut self, name: &Reference, path: &str) -> Result<Response, Failure> {
        let registry = &name.registry;
        let host = if registry == DOCKER_HUB { "registry-1.docker.io" } else { registry };
        let is_secure = !self.plain_http.contains(registry);
        let url = format!("{}://{host}/v2/{}/{path}", if is_secure { "https" } else { "http" }, name.path);
        let kinds = [oci::INDEX, oci::MANIFEST, oci::DOCKER_INDEX, oci::DOCKER_MANIFEST, "*/*"];
        let request = self.client(is_secure)?.get(url).header(ACCEPT, kinds.join(", "));
        let request = match self.passes.get(&repository(name)) {
            Some(Pass::Password(login)) => request.basic_auth(&login.user, Some(&login.password)),
            Some(Pass::Token(token)) => request.bearer_auth(token),
            None => request,
        };
        self.send(name, registry, request).await
    }

    async fn log_in(&mut self, name: &Reference, refusal: &Response) -> Result<Pass, Failure> {
        let login = self.logins.find(&name.registry).await?;
        let mut headers = refusal.headers().get_all(WWW_AUTHENTICATE).iter();
        // What a redirection leads to, such as a storage service, has no claim to the registry's password.
        let is_own = name.registry == DOCKER_HUB && host_of(refusal.url()) == "registry-1.docker.io"
            || is_at(refusal.url(), &name.registry);
        let challenge = headers.find_map(|header| Challenge::parse(header.to_str().ok()?, &name.path));
        let url = match (challenge.filter(|_| is_own), &login) {
            (Some(Challenge::Bearer(url)), _) => url,
            (Some(Challenge::Basic), Some(login)) => return Ok(Pass::Password(login.clone())),
            _ => return Err(self.denied(name).await.into()),
        };
        let (host, is_secure) = (host_of(&url), url.scheme() == "https");
        if !is_secure && !self.plain_http.iter().any(|allowed| is_at(&url, allowed)) {
            let fault = Fault::new(format!("{} has its clients log in at {host}, without HTTPS", name.registry));
            return Err(fault.help(format!("if that is as it should be, pass `--plain-http {host}`")).into());
        }
        let mut request = self.client(is_secure)?.get(url);
        if let Some(login) = login {
            request = request.basic_auth(login.user, Some(login.password));
        }
        let response = self.send(name, &host, request).await?;
        let answer = answer(self.judge(name, response).await?).await;
        let token = ["token", "access_token"].iter().find_map(|key| answer[key].as_str().filter(|it| !it.is_empty()));
        Ok(Pass::Token(token.ok_or_else(|| Fault::new(format!("{host} gave no token for {name}")))?.into()))
    }

    async fn send(&mut self, name: &Reference, host: &str, request: RequestBuilder) -> Result<Response, Failure> {
        if let Some(fault) = self.unreachable.get(host) {
            return Err(fault.clone().into());
        }
        let (client, request) = request.build_split();
        let request = request.map_err(|error| Failure::broken(name, error))?;
        self.proxies.to(request.url())?;
        client.execute(request).await.map_err(|error| {
            if !error.is_connect() {
                return Failure::broken(name, error);
            }
            let host = error.url().filter(|url| !is_at(url, host)).map_or_else(|| host.into(), host_of);
            let cause = cause(error);
            let help = match &cause {
                cause if cause.contains("certificate") => {
                    "if a private CA signed for it, pass --registry-ca FILE".into()
                }
                cause if cause.contains("corrupt message") => format!("if it has no HTTPS, pass `--plain-http {host}`"),
                _ => "check the name, the network and HTTPS_PROXY; --image-repository names a mirror".into(),
            };
            let fault = Fault::new(format!("cannot reach {host}")).evidence(vec![cause]).help(help);
            self.unreachable.insert(host, fault.clone());
            fault.into()
        })
    }

    async fn judge(&self, name: &Reference, response: Response) -> Result<Response, Failure> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let pause = asked_pause(response.headers());
        let said = answer(response).await["errors"][0]["message"].as_str().map(|text| text.escape_debug().to_string());
        let evidence = vec![said.map_or_else(|| status.to_string(), |said| format!("{status}: {said}"))];
        let failed = Fault::new(format!("the registry does not hand out {name}"));
        Err(match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => self.denied(name).await.evidence(evidence).into(),
            StatusCode::NOT_FOUND => failed.evidence(evidence).help("check the image's name and tag").into(),
            _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                Failure::Passing(failed.evidence(evidence).help("run the same command again later"), pause)
            }
            _ => failed.evidence(evidence).into(),
        })
    }

    async fn denied(&self, name: &Reference) -> Fault {
        let (registry, path) = (&name.registry, self.logins.path.display());
        let message = match self.logins.find(registry).await {
            Ok(Some(Login { user, .. })) => format!("{registry} does not let {user} read {name}"),
            _ => format!("{registry} wants a password for {name}"),
        };
        Fault::new(message)
            .help(format!("check the name, and the login in {path}: `docker login {registry}` stores one"))
    }

    fn client(&mut self, is_secure: bool) -> Result<Client, Fault> {
        if let Some(client) = self.clients.get(&is_secure) {
            return Ok(client.clone());
        }
        let builder = || {
            let limited =
                self.proxies.steer(Client::builder()).connect_timeout(CONNECT_LIMIT).read_timeout(SILENCE_LIMIT);
            limited.https_only(is_secure).user_agent(concat!("nodectl/", env!("CARGO_PKG_VERSION")))
        };
        // The first fails on a machine that has no CAs of its own.
        let built = builder().tls_certs_merge(self.authorities.clone()).build();
        let client = built.or_else(|_| builder().tls_certs_only(self.authorities.clone()).build());
        let client = client.map_err(|error| Fault::new(format!("cannot set up HTTPS: {}", cause(error))))?;
        Ok(self.clients.entry(is_secure).or_insert(client).clone())
    }
}

fn repository(name: &Reference) -> String {
    format!("{}/{}", name.registry, name.path)
}

fn host_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port().map_or_else(|| host.into(), |port| format!("{host}:{port}"))
}

/// A URL leaves out its scheme's own port, which `host` may spell out.
fn is_at(url: &Url, host: &str) -> bool {
    Url::parse(&format!("{}://{host}", url.scheme())).is_ok_and(|other| other.origin() == url.origin())
}

/// The pause that `Retry-After` asks for, in seconds. One too long to sit out counts as none.
fn asked_pause(headers: &HeaderMap) -> Duration {
    let seconds = headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    seconds.map(Duration::from_secs).filter(|pause| *pause <= LONGEST_PAUSE).unwrap_or_default()
}

/// A short answer in JSON, or null.
async fn answer(mut response: Response) -> Value {
    let mut bytes = Vec::new();
    while bytes.len() < MAX_ANSWER_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        bytes.extend(chunk);
    }
    serde_json::from_slice(&bytes).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registry_gets_the_pause_that_it_asks_for_within_reason() {
        for (value, seconds) in [("20", 20), ("60", 60), ("21600", 0), ("-1", 0), ("soon", 0)] {
            let headers = HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())]);
            assert_eq!(asked_pause(&headers).as_secs(), seconds, "{value}");
        }
    }
}
