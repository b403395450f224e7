//! The node's certificates. The first one and every later one come by the same kind of signing request.

mod client;
mod identity;
mod request;
mod schedule;
mod serving;

use std::time::Duration;

pub use self::client::Credentials;
pub use self::serving::Serving;

/// How soon a file behind a link that somebody else replaced, or a clock that jumped, is noticed.
const REREAD: Duration = Duration::from_secs(60);
/// After this a loop looks around again, logs the wait, and comes back for the same request.
const ATTEMPT: Duration = Duration::from_secs(30);
