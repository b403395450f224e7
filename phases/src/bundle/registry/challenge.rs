//! What a registry asks of a client that it does not know, in `WWW-Authenticate`.

use reqwest::Url;

#[derive(Debug, PartialEq, Eq)]
pub enum Challenge {
    /// The password itself.
    Basic,
    /// A token, which this address hands out.
    Bearer(Url),
}

impl Challenge {
    /// `repository` is the one to be read.
    pub fn parse(header: &str, repository: &str) -> Option<Self> {
        let (scheme, parameters) = header.split_once(' ').unwrap_or((header, ""));
        match scheme.to_lowercase().as_str() {
            "basic" => Some(Self::Basic),
            "bearer" => {
                let mut url: Url = parameter(parameters, "realm")?.parse().ok()?;
                url.query_pairs_mut()
                    .extend_pairs(parameter(parameters, "service").map(|service| ("service", service)))
                    .append_pair("scope", &format!("repository:{repository}:pull"));
                Some(Self::Bearer(url))
            }
            _ => None,
        }
    }
}

fn parameter<'a>(parameters: &'a str, wanted: &str) -> Option<&'a str> {
    let mut is_quoted = false;
    let is_separator = |c| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    };
    let mut pairs = parameters.split(is_separator).filter_map(|pair| pair.split_once('='));
    pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim().trim_matches('"'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_asked_for_with_the_service_and_only_the_right_to_pull() {
        let header = r#"Bearer scope="repository:a:pull,push", realm="https://auth.example/t?x=1",service=reg"#;
        let url = "https://auth.example/t?x=1&service=reg&scope=repository%3Aa%2Fb%3Apull";
        assert_eq!(Challenge::parse(header, "a/b"), Some(Challenge::Bearer(url.parse().unwrap())));
        assert_eq!(Challenge::parse(r#"Basic realm="x""#, "a"), Some(Challenge::Basic));
        assert_eq!([Challenge::parse("Bearer", "a"), Challenge::parse("Negotiate", "a")], [None, None]);
    }
}
