//! The agent's own log, on standard error. Its format and verbosity follow the configuration.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::kubelet::{LogFormat, Logging};
use serde_json::json;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::{Targets, dynamic_filter_fn};
use tracing_subscriber::fmt::format::{Format, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

/// Most configurations ask for 2, which on the kubelet's scale is still the everyday log.
const FIRST_FOR_DEBUGGING: u8 = 4;

static VERBOSITY: AtomicU8 = AtomicU8::new(0);
static IS_JSON: AtomicBool = AtomicBool::new(false);

/// The configuration can only ask for more than the command line's `verbosity`.
pub fn start(verbosity: u8) -> Result<()> {
    let level = move || match verbosity {
        0 if VERBOSITY.load(Relaxed) < FIRST_FOR_DEBUGGING => LevelFilter::INFO,
        0..5 => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    };
    // Libraries log each failed request, which the agent reports once in its own words.
    let own = Targets::new().with_target("nodectl", LevelFilter::TRACE);
    let lines = Lines(Format::default().with_target(false));
    let output = tracing_subscriber::fmt::layer().event_format(lines).with_writer(std::io::stderr);
    let wanted = dynamic_filter_fn(move |event, _| *event.level() <= level());
    Ok(tracing_subscriber::registry().with(output).with(wanted).with(own).try_init()?)
}

pub(crate) fn follow(Logging { format, verbosity }: Logging) {
    VERBOSITY.store(verbosity, Relaxed);
    IS_JSON.store(format == LogFormat::Json, Relaxed);
}

struct Lines(Format);

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N> for Lines {
    fn format_event(&self, context: &FmtContext<'_, S, N>, mut line: Writer, event: &Event) -> fmt::Result {
        if !IS_JSON.load(Relaxed) {
            return self.0.format_event(context, line, event);
        }
        let (mut message, level) = (String::new(), event.metadata().level().as_str().to_lowercase());
        context.format_fields(Writer::new(&mut message), event)?;
        writeln!(line, "{}", json!({"ts": Timestamp::now().as_millisecond(), "level": level, "msg": message}))
    }
}
