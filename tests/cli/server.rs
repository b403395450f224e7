//! Web servers on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;

/// Hands each connection to `answer`.
pub fn listen(answer: impl Fn(TcpStream) + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
    let address = listener.local_addr().expect("an address");
    thread::spawn(move || listener.incoming().flatten().for_each(answer));
    address
}

/// Reads a request, and gives its first line.
pub fn request(stream: &TcpStream) -> String {
    let head = BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    head.reduce(|first, _| first).unwrap_or_default()
}

/// A server, or a proxy, that has these files; and the requests that it gets.
pub fn serve(files: &[(&'static str, &str)]) -> (String, Receiver<String>) {
    let files: Vec<_> = files.iter().map(|&(path, body)| (path, body.to_owned())).collect();
    let (note, requests) = mpsc::channel();
    let address = listen(move |mut stream| {
        let request = request(&stream);
        let found = files.iter().find(|(path, _)| request.ends_with(&format!("{path} HTTP/1.1")));
        let (status, body) = found.map_or(("404 Not Found", ""), |(_, body)| ("200 OK", body));
        note.send(request).ok();
        write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).ok();
    });
    (format!("http://{address}"), requests)
}

/// A kubeconfig for the API server at this URL, with more fields for its cluster and its user.
pub fn kubeconfig(server: &str, cluster: &str, user: &str) -> String {
    format!(
        "clusters: [{{name: c, cluster: {{server: '{server}', insecure-skip-tls-verify: true, {cluster}}}}}]\n\
         contexts: [{{name: c, context: {{cluster: c, user: u}}}}]\n\
         users: [{{name: u, user: {{{user}}}}}]\n\
         current-context: c\n"
    )
}
