//! The flags that are another way to write a field.

use serde_json::{Map, Value, json};

use self::Form::{Gates, Integer, Pairs, Text};
use super::fields::FIELDS;
use super::managers::boolean;
use super::{Finding, Settings};

#[derive(Clone, Copy)]
enum Form {
    Text,
    Integer,
    /// A list of names, each with this sign and a value.
    Pairs(char),
    /// A list of names, each with `=true` or `=false`.
    Gates,
}

const FLAGS: [(&str, &str, Form); 20] = [
    ("container-log-max-files", "containerLogMaxFiles", Integer),
    ("container-log-max-size", "containerLogMaxSize", Text),
    ("cpu-manager-policy", "cpuManagerPolicy", Text),
    ("cpu-manager-policy-options", "cpuManagerPolicyOptions", Pairs('=')),
    ("eviction-hard", "evictionHard", Pairs('<')),
    ("eviction-max-pod-grace-period", "evictionMaxPodGracePeriod", Integer),
    ("eviction-minimum-reclaim", "evictionMinimumReclaim", Pairs('=')),
    ("eviction-pressure-transition-period", "evictionPressureTransitionPeriod", Text),
    ("eviction-soft", "evictionSoft", Pairs('<')),
    ("eviction-soft-grace-period", "evictionSoftGracePeriod", Pairs('=')),
    ("feature-gates", "featureGates", Gates),
    ("image-gc-high-threshold", "imageGCHighThresholdPercent", Integer),
    ("image-gc-low-threshold", "imageGCLowThresholdPercent", Integer),
    ("memory-manager-policy", "memoryManagerPolicy", Text),
    ("minimum-image-ttl-duration", "imageMinimumGCAge", Text),
    ("node-status-max-images", "nodeStatusMaxImages", Integer),
    ("reserved-cpus", "reservedSystemCPUs", Text),
    ("topology-manager-policy", "topologyManagerPolicy", Text),
    ("topology-manager-policy-options", "topologyManagerPolicyOptions", Pairs('=')),
    ("topology-manager-scope", "topologyManagerScope", Text),
];

/// The part of a KubeletConfiguration that flags have given. Every value in it is valid.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FieldFlags(Value);

impl FieldFlags {
    /// `None` if the flag is not one of these.
    pub fn set(&mut self, name: &str, text: &str) -> Option<Result<(), Finding>> {
        let &(_, field, form) = FLAGS.iter().find(|(flag, ..)| *flag == name)?;
        let value = checked(field, form, text).map_err(|message| Finding::error(format!("--{name}"), message));
        Some(value.map(|value| match (&mut self.0[field], value) {
            (Value::Object(earlier), Value::Object(more)) => earlier.extend(more),
            (earlier, value) => *earlier = value,
        }))
    }

    pub fn apply_to(&self, settings: Settings) -> Settings {
        settings.clone().amended(&self.0).unwrap_or(settings)
    }
}

fn checked(field: &str, form: Form, text: &str) -> Result<Value, String> {
    let bad = |expected: &str| format!("must be {expected}, not {text:?}");
    let pairs = |sign: char, read: fn(&str) -> Option<Value>| {
        let pair = |item: &str| item.split_once(sign).and_then(|(name, value)| Some((name.into(), read(value)?)));
        text.split(',').filter(|item| !item.is_empty()).map(pair).collect::<Option<Map<_, _>>>()
    };
    let value = match form {
        Text => text.into(),
        Integer => text.parse::<i64>().map_err(|_| bad("a whole number"))?.into(),
        Pairs(sign) => {
            let name = if field.starts_with("eviction") { "SIGNAL" } else { "OPTION" };
            pairs(sign, |value| Some(value.into())).ok_or_else(|| bad(&format!("a list of {name}{sign}VALUE")))?.into()
        }
        Gates => pairs('=', |value| boolean(value).map(Value::from))
            .ok_or_else(|| bad("a list of GATE=true or GATE=false"))?
            .into(),
    };
    let mut kinds = FIELDS.iter().filter(|(name, ..)| *name == field);
    if let Some(expected) = kinds.find_map(|(_, kind, _)| kind.expectation(&value)) {
        return Err(bad(&expected));
    }
    Settings::parse(&json!({ field: value })).map_err(|finding| finding.message)?;
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kubelet::{Flags, Severity, review};

    fn pairs(line: &str) -> Vec<(String, String)> {
        line.split_whitespace().filter_map(|flag| flag.split_once('=')).map(|(a, b)| (a.into(), b.into())).collect()
    }

    #[test]
    fn each_flag_replaces_its_field() {
        let flags = pairs(
            "container-log-max-files=3 container-log-max-size=1Mi eviction-hard=pid.available<9 \
             eviction-hard=nodefs.available<1% eviction-max-pod-grace-period=-1 \
             eviction-minimum-reclaim=pid.available=2 eviction-pressure-transition-period=1m \
             eviction-soft=pid.available<20 eviction-soft-grace-period=pid.available=5s image-gc-high-threshold=60 \
             image-gc-low-threshold=0 minimum-image-ttl-duration=1h node-status-max-images=-1",
        );
        let fields = json!({
            "containerLogMaxFiles": 3, "containerLogMaxSize": "1Mi", "evictionMaxPodGracePeriod": -1,
            "evictionHard": {"pid.available": "9", "nodefs.available": "1%"}, "evictionSoft": {"pid.available": "20"},
            "evictionMinimumReclaim": {"pid.available": "2"}, "evictionPressureTransitionPeriod": "1m",
            "evictionSoftGracePeriod": {"pid.available": "5s"}, "imageGCHighThresholdPercent": 60,
            "imageGCLowThresholdPercent": 0, "imageMinimumGCAge": "1h", "nodeStatusMaxImages": -1,
            "containerLogMaxWorkers": 2,
        });
        let file = json!({"evictionSoft": {"memory.available": "1Gi"}, "containerLogMaxWorkers": 2});
        assert_eq!(review(&file, &flags), []);
        let settings = Flags::parse(&flags).0.apply_to(Settings::parse(&file).unwrap());
        assert_eq!(format!("{settings:?}"), format!("{:?}", Settings::parse(&fields).unwrap()));
        assert_eq!((settings.images.low_percent, settings.images.most_reported), (0, None));
    }

    #[test]
    fn a_bad_value_is_refused_by_the_name_it_was_given_under() {
        let none = json!({});
        let cases = [
            (json!({"evictionHard": {"memory": "1Gi"}}), "", "evictionHard is not valid: \"memory\" is none of"),
            (json!({"evictionSoft": {"pid.available": "101%"}}), "", "evictionSoft is not valid: \"101%\""),
            (json!({"evictionSoft": {"pid.available": "1%"}}), "", "evictionSoftGracePeriod must have pid.available"),
            (json!({"evictionSoftGracePeriod": {"pid.available": "1"}}), "", "evictionSoftGracePeriod is not valid"),
            (json!({"evictionMinimumReclaim": {"pid.available": "-1"}}), "", "evictionMinimumReclaim is not valid"),
            (json!({"evictionMaxPodGracePeriod": 1.5}), "", "evictionMaxPodGracePeriod must be a whole number"),
            (json!({"imageGCHighThresholdPercent": 80}), "", "imageGCLowThresholdPercent is 80, and must be less"),
            (json!({"imageMaximumGCAge": "1m"}), "", "imageMaximumGCAge must be longer than imageMinimumGCAge, 2m"),
            (json!({"containerLogMaxFiles": 1}), "", "containerLogMaxFiles must be a whole number, at least 2"),
            (json!({"containerLogMaxWorkers": 0}), "", "containerLogMaxWorkers must be a whole number, at least 1"),
            (json!({"containerLogMaxSize": "10MB"}), "", "containerLogMaxSize must be a size"),
            (json!({"containerLogMonitorInterval": "2s"}), "", "containerLogMonitorInterval must be at least 3s"),
            (json!({"nodeStatusMaxImages": -2}), "", "nodeStatusMaxImages must be a whole number, at least -1"),
            (none.clone(), "eviction-hard=memory.available=1Gi", "--eviction-hard must be a list of SIGNAL<VALUE"),
            (none.clone(), "eviction-hard=disk<1Gi", "--eviction-hard is not valid: \"disk\" is none of"),
            (none.clone(), "eviction-soft=pid.available<1", "evictionSoftGracePeriod must have pid.available"),
            (none.clone(), "image-gc-high-threshold=101", "--image-gc-high-threshold must be a whole number from 0"),
            (none, "pod-infra-container-image=Pause", "--pod-infra-container-image must be the name of an image"),
        ];
        for (configuration, flags, start) in cases {
            let findings = review(&configuration, &pairs(flags));
            let [finding] = findings.as_slice() else { panic!("{configuration} {flags}: {findings:?}") };
            assert!(finding.severity == Severity::Error && finding.to_string().starts_with(start), "{finding}");
        }
    }
}
