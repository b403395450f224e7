//! Keeps secrets out of what is printed: messages, and manifests and diffs in the YAML that nodectl writes.

const HIDDEN: &str = "***";
const HEADERS_FIELD: &str = "staticPodURLHeader:";
const HEADERS_FLAG: &str = "--manifest-url-header=";
/// A variable whose name ends in one of these words holds a secret.
const SECRET_ENDINGS: [&str; 5] = ["PASSWORD", "PASSWD", "SECRET", "TOKEN", "KEY"];

/// `text` without the password of any `[scheme://]user:password@host`, the value of any variable that is named as a
/// secret, or the headers for the static pods' URL.
pub fn without_passwords(text: &str) -> String {
    // Where the lines are that belong to a secret field: further in than this column.
    let mut secret_beyond = None;
    let mut is_secret_variable = false;
    let hide = |line: &str| {
        // A list's dash, or a diff's sign.
        let content = line.trim_start_matches([' ', '-', '+']);
        let margin = &line[..line.len() - content.len()];
        secret_beyond = secret_beyond.filter(|&column| margin.len() > column || content.is_empty());
        if secret_beyond.is_some() {
            let is_key = content.is_empty() || content.ends_with(':');
            return if is_key { line.into() } else { format!("{margin}{HIDDEN}") };
        }
        if let Some(name) = content.strip_prefix("name: ") {
            is_secret_variable = SECRET_ENDINGS.contains(&name.rsplit('_').next().unwrap_or(name));
        }
        match content.strip_prefix("value: ") {
            Some(_) if is_secret_variable => {
                secret_beyond = Some(margin.len());
                format!("{margin}value: {HIDDEN}")
            }
            // Here the value's end is known, so the password may have spaces.
            Some(value) if let Some(hidden) = in_value(value) => format!("{margin}value: {hidden}"),
            _ => {
                secret_beyond = (content == HEADERS_FIELD).then_some(margin.len());
                line.split_inclusive(char::is_whitespace).map(in_word).collect()
            }
        }
    };
    text.split('\n').map(hide).collect::<Vec<_>>().join("\n")
}

/// `text` without the password of this proxy, whatever characters that has.
pub fn without_password_of(proxy: &str, text: &str) -> String {
    let login = after_scheme(proxy).rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
    match login {
        Some((_, password)) => text.replace(&format!(":{password}@"), &format!(":{HIDDEN}@")),
        None => text.into(),
    }
}

fn in_value(value: &str) -> Option<String> {
    let address = after_scheme(value);
    Some(format!("{}{}", &value[..value.len() - address.len()], in_address(address)?))
}

fn in_word(word: &str) -> String {
    if let Some((before, _)) = word.split_once(HEADERS_FLAG) {
        let end = &word[word.trim_end().trim_end_matches('"').len()..];
        return format!("{before}{HEADERS_FLAG}{HIDDEN}{end}");
    }
    let Some((scheme, addresses)) = word.split_once("://") else {
        // With no scheme, it is the variable's name or the port that shows this to be an address.
        let is_number = |part: &str| part.starts_with(|first: char| first.is_ascii_digit());
        let host = word.rsplit_once('@').and_then(|(_, rest)| rest.split('/').next());
        let has_port = host.is_some_and(|host| host.split(':').skip(1).any(is_number));
        let is_address = has_port || word.to_lowercase().contains("_proxy=");
        return in_address(word).filter(|_| is_address).unwrap_or_else(|| word.into());
    };
    let hide = |address: &str| {
        let has_login = address.split_once(':').is_some_and(|(user, _)| !user.contains('/'));
        format!("://{}", in_address(address).filter(|_| has_login).as_deref().unwrap_or(address))
    };
    format!("{scheme}{}", addresses.split("://").map(hide).collect::<String>())
}

/// People do not always escape a password, so it reaches to the last `@`.
fn in_address(address: &str) -> Option<String> {
    let (login, host) = address.rsplit_once('@').filter(|(_, host)| !host.starts_with("sha256:"))?;
    Some(format!("{}:{HIDDEN}@{host}", login.split_once(':')?.0))
}

fn after_scheme(address: &str) -> &str {
    address.split_once("://").filter(|(scheme, _)| !scheme.contains(':')).map_or(address, |(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::yaml;

    #[test]
    fn only_passwords_are_hidden() {
        for (text, shown) in [
            ("via http://ada:s3cr@t/x@proxy:3128 and", "via http://ada:***@proxy:3128 and"),
            ("http://a:b@one,https://c:d@two", "http://a:***@one,https://c:***@two"),
            ("dial ada:s3cret@10.0.0.1:9: refused", "dial ada:***@10.0.0.1:9: refused"),
            ("via ada:s3/cret@[fd00::1]:9/ and", "via ada:***@[fd00::1]:9/ and"),
            ("https_proxy=ada:s3cret@proxy nodectl", "https_proxy=ada:***@proxy nodectl"),
            ("A=\"--manifest-url-header=Key:s3cret --v=2\"\n", "A=\"--manifest-url-header=*** --v=2\"\n"),
        ] {
            assert_eq!(without_passwords(text), shown);
            assert_eq!(without_passwords(shown), shown);
        }
        for text in [
            "https://host:6443 a:b@c",
            "https://ada@host",
            "https://host/a:b@c",
            "oci://host:5000/a@sha256:0",
            "image: host:5000/a:v1@sha256:0",
            r#"{"level":"warn","caller":"v3@v3.6.4/retry_interceptor.go:65","msg":"retrying"}"#,
            "- name: ca-key\n  value: https://ada@host:1\n\n",
        ] {
            assert_eq!(without_passwords(text), text);
        }
    }

    #[test]
    fn a_proxys_password_is_hidden_whatever_its_characters() {
        for password in ["hush", "a hush", "a\"hush'", "a\\hush", "a #hush", "a://hush", "a@b/hush?", "hüsh: hush"] {
            for (scheme, host) in [("", "proxy"), ("", "[fd00::1]:9"), ("http://", "proxy:9/"), ("socks5://", "proxy")]
            {
                let proxy = format!("{scheme}CORP\\ada:{password}@{host}");
                let manifest = yaml::to_string(&json!({"env": [{"name": "HTTPS_PROXY", "value": proxy}]})).unwrap();
                for shown in [without_passwords(&manifest), without_password_of(&proxy, &format!("via {proxy}."))] {
                    assert!(!shown.contains("hush") && shown.contains(&format!("ada:***@{host}")), "{shown}");
                }
            }
        }
    }

    #[test]
    fn secret_fields_are_hidden_to_their_end_and_no_further() {
        let text = yaml::to_string(&json!({
            "env": [{"name": "VAULT_TOKEN", "value": "hush\n\nhush"}, {"name": "TOKEN_FILE", "value": "first"}],
            "staticPodURLHeader": {"Authorization": ["Bearer hush", "hush"]},
            "syncFrequency": "second",
        }));
        let text = text.unwrap();
        for text in [text.lines().map(|line| format!("+{line}\n")).collect(), text] {
            let shown = without_passwords(&text);
            assert!(!shown.contains("hush"), "{shown}");
            assert!(["first", "Authorization:", "second"].iter().all(|kept| shown.contains(kept)), "{shown}");
        }
    }
}
