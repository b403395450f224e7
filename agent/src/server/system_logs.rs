//! `/logs/`: the files of `/var/log`, and with `?query=` the journal of a service.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::process::Stdio;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::response::{Html, IntoResponse, Response};
use http::StatusCode;
use jiff::Timestamp;
use rustix::fs::{Mode, OFlags, ResolveFlags};
use tokio::process::Command;
use tokio_util::io::ReaderStream;

use super::{Refusal, Server};

const DIRECTORY: &str = "/var/log";

pub async fn serve(
    State(server): State<Arc<Server>>,
    path: Option<Path<String>>,
    Query(options): Query<Vec<(String, String)>>,
) -> Result<Response, Refusal> {
    if !server.settings.serves_system_logs {
        return Err((StatusCode::METHOD_NOT_ALLOWED, "logs endpoint is disabled.".into()));
    }
    let named = options.iter().find(|(name, value)| name == "query" && value.contains('/'));
    match (path, named.filter(|_| server.settings.serves_log_queries)) {
        (Some(Path(path)), _) => file(&path),
        (None, Some(_)) if options.len() > 1 => {
            Err((StatusCode::BAD_REQUEST, "a query for a file takes no other option".into()))
        }
        (None, Some((_, path))) => file(path.trim_start_matches('/')),
        (None, None) if server.settings.serves_log_queries && !options.is_empty() => journal(&options),
        (None, None) => file("."),
    }
}

/// No link leads out of the directory: a pod that may write there must not get the host's other files that way.
fn file(path: &str) -> Result<Response, Refusal> {
    let open = || {
        let (flags, rules) = (OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, ResolveFlags::BENEATH);
        let file = File::from(rustix::fs::openat2(File::open(DIRECTORY)?, path, flags, Mode::empty(), rules)?);
        let kind = file.metadata()?.file_type();
        if kind.is_dir() {
            return index(&file);
        }
        kind.is_file().then_some(()).ok_or(std::io::ErrorKind::InvalidInput)?;
        Ok(Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file))).into_response())
    };
    open().map_err(|_| (StatusCode::NOT_FOUND, "404 page not found".into()))
}

fn index(directory: &File) -> std::io::Result<Response> {
    let mut lines = Vec::new();
    for entry in fs::read_dir(format!("/proc/self/fd/{}", directory.as_raw_fd()))?.flatten() {
        let name = entry.file_name().to_string_lossy().replace('&', "&amp;").replace('<', "&lt;").replace('"', "&#34;");
        let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
        lines.push(format!("<a href=\"./{name}{slash}\">{name}{slash}</a>\n"));
    }
    lines.sort();
    Ok(Html(format!("<pre>\n{}</pre>\n", lines.concat())).into_response())
}

/// journalctl ends by itself when the client has gone and the pipe is closed.
fn journal(options: &[(String, String)]) -> Result<Response, Refusal> {
    let mut command = Command::new("journalctl");
    command.args(["--utc", "--no-pager", "--output=short-precise"]).stdin(Stdio::null()).stdout(Stdio::piped());
    for (name, value) in options {
        command.arg(argument(name, value).ok_or((StatusCode::BAD_REQUEST, format!("cannot use {name}={value:?}")))?);
    }
    let output = command.spawn().ok().and_then(|child| child.stdout);
    let output = output.ok_or((StatusCode::NOT_IMPLEMENTED, "this node has no journalctl".into()))?;
    Ok(Body::from_stream(ReaderStream::new(output)).into_response())
}

fn argument(name: &str, value: &str) -> Option<String> {
    let time = || value.parse().ok().map(Timestamp::as_second);
    let is_unit = !value.is_empty() && value.chars().all(|it| it.is_ascii_alphanumeric() || "-_.:@".contains(it));
    Some(match name {
        "query" if is_unit => format!("--unit={value}"),
        "sinceTime" => format!("--since=@{}", time()?),
        "untilTime" => format!("--until=@{}", time()?),
        "tailLines" => format!("--lines={}", value.parse::<u32>().ok()?),
        "boot" => format!("--boot={}", value.parse::<i32>().ok()?),
        "pattern" => format!("--grep={value}"),
        _ => return None,
    })
}
