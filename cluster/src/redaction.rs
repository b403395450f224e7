//! Keeps the passwords in URLs, such as a proxy's, out of what is printed.

/// `text` with the password of each `scheme://user:password@host` hidden.
pub fn without_passwords(text: &str) -> String {
    let hide = |after_scheme: &str| {
        // People do not always escape a password, so it reaches to the last `@` of the word.
        let word = after_scheme.split(char::is_whitespace).next().unwrap_or_default();
        let login = word.rsplit_once('@').filter(|(_, host)| !host.starts_with("sha256:"))?.0;
        let (user, _) = login.split_once(':').filter(|(user, _)| !user.contains('/'))?;
        Some(format!("{user}:***{}", &after_scheme[login.len()..]))
    };
    let mut parts = text.split("://");
    let start = parts.next().map(String::from);
    start.into_iter().chain(parts.map(|part| hide(part).unwrap_or_else(|| part.into()))).collect::<Vec<_>>().join("://")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_passwords_are_hidden() {
        for (text, shown) in [
            ("value: http://ada:s3cr@t/x@proxy:3128 and", "value: http://ada:***@proxy:3128 and"),
            ("http://a:b@one,https://c:d@two", "http://a:***@one,https://c:***@two"),
        ] {
            assert_eq!(without_passwords(text), shown);
        }
        for text in ["https://host:6443 a:b@c", "https://ada@host", "https://host/a:b@c", "oci://host:5000/a@sha256:0"]
        {
            assert_eq!(without_passwords(text), text);
        }
    }
}
