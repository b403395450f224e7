//! The passwords that `docker login` has stored.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use nodectl_cluster::bundle::DOCKER_HUB;
use nodectl_cluster::fault::Fault;
use nodectl_host::files::Files;
use nodectl_host::programs;
use serde::Deserialize;

/// Docker files its own registry under this name.
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";

#[derive(Clone, Deserialize)]
pub struct Login {
    #[serde(rename = "Username")]
    pub user: String,
    #[serde(rename = "Secret")]
    pub password: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stored {
    auths: BTreeMap<String, Entry>,
    cred_helpers: BTreeMap<String, String>,
    creds_store: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    auth: String,
    username: String,
    password: String,
}

/// The file is read only when a registry asks for a password.
pub struct Logins {
    pub path: PathBuf,
}

impl Logins {
    pub fn new(files: &Files) -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let in_home = || variable("HOME").unwrap_or_else(|| files.resolve("/root")).join(".docker");
        Self { path: files.resolve_input(variable("DOCKER_CONFIG").unwrap_or_else(in_home).join("config.json")) }
    }

    pub async fn find(&self, registry: &str) -> Result<Option<Login>, Fault> {
        let stored = read(&self.path).map_err(|fault| fault.at(self.path.display()))?;
        let entry = stored.auths.iter().find(|(key, _)| host_of(key) == registry);
        let own_helper = stored.cred_helpers.iter().find(|(key, _)| host_of(key) == registry).map(|(_, name)| name);
        // Beside a store, `auths` has an empty entry for each registry that the store knows.
        if let Some(helper) = own_helper.or(entry.and(stored.creds_store.as_ref())).filter(|name| !name.is_empty())
            && let Some(login) = ask(helper, if registry == DOCKER_HUB { DOCKER_HUB_KEY } else { registry }).await?
        {
            return Ok(Some(login));
        }
        entry
            .map_or(Ok(None), |(_, entry)| entry.login())
            .map_err(|fault| fault.about(registry).at(self.path.display()))
    }
}

impl Entry {
    fn login(&self) -> Result<Option<Login>, Fault> {
        if self.auth.is_empty() {
            let login = Login { user: self.username.clone(), password: self.password.clone() };
            return Ok(Some(login).filter(|login| !login.user.is_empty()));
        }
        let text = BASE64_STANDARD.decode(&self.auth).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let pair = text.as_ref().and_then(|text| text.split_once(':'));
        let (user, password) = pair.ok_or_else(|| Fault::new("auth is not USER:PASSWORD in base64"))?;
        Ok(Some(Login { user: user.into(), password: password.into() }))
    }
}

fn read(path: &Path) -> Result<Stored, Fault> {
    let bytes = Files::default().read(path).map_err(|error| Fault::new(format!("{error:#}")))?;
    // serde's own message may quote a password.
    bytes.map_or(Ok(Stored::default()), |bytes| serde_json::from_slice(&bytes)).map_err(|error| {
        Fault::new(format!("cannot read Docker's configuration at line {}, column {}", error.line(), error.column()))
            .help("mend the file, or name another directory with DOCKER_CONFIG")
    })
}

/// A helper fails for a registry that it does not know, which may still be open to all.
async fn ask(helper: &str, registry: &str) -> Result<Option<Login>, Fault> {
    let program = format!("docker-credential-{helper}");
    if programs::find(&program).is_none() {
        let fault =
            Fault::new(format!("Docker's configuration leaves {registry} to {program}, which is not installed"));
        return Err(fault.help("install it, or name another directory with DOCKER_CONFIG"));
    }
    let answer = programs::output(&program, &["get"], registry).await;
    Ok(answer.ok().and_then(|answer| serde_json::from_str(&answer).ok()))
}

/// A key may be a whole URL.
fn host_of(key: &str) -> &str {
    match key.split_once("://").map_or(key, |(_, rest)| rest).split('/').next().unwrap_or_default() {
        "index.docker.io" | "registry-1.docker.io" => DOCKER_HUB,
        host => host,
    }
}
