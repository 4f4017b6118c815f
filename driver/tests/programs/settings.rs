//! The variables that each run of a case gives the runtime.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;

use crate::case::Case;

/// Environment variables for one run.
pub type Setting = Vec<(&'static str, String)>;

/// How often the long tests run a case on each number of workers, to meet rarer interleavings.
const REPEATS: usize = 20;

/// Each number of workers, with the default nursery and with a small one.
pub fn usual(case: &Case) -> Vec<Setting> {
    let workers: Vec<Setting> = match &case.directives.workers[..] {
        [] => vec![Vec::new()],
        counts => counts.iter().map(|count| vec![("WEFT_WORKERS", count.clone())]).collect(),
    };
    let small = |setting: &Setting| [setting, &[("WEFT_NURSERY", "64K".to_owned())][..]].concat();
    workers.iter().flat_map(|setting| [setting.clone(), small(setting)]).collect()
}

/// Each number of workers once, with the two nurseries by turns.
pub fn few(case: &Case) -> Vec<Setting> {
    usual(case).chunks(2).enumerate().map(|(index, pair)| pair[index % 2].clone()).collect()
}

pub fn repeated(case: &Case) -> Vec<Setting> {
    vec![usual(case); REPEATS / 2].concat()
}

/// Runs on up to 16 workers with random collections, steals and switches. `WEFT_FIRST_SEED` gives other ones.
pub fn stressed(case: &Case, backend: &str, runs: u64) -> Vec<Setting> {
    let mut hasher = DefaultHasher::new();
    (&case.name, backend, std::env::var_os("WEFT_FIRST_SEED")).hash(&mut hasher);
    let mut rng = Rng::with_seed(hasher.finish());
    // A case that does not list one worker needs more.
    let fewest = case.directives.workers.first().and_then(|count| count.parse().ok()).unwrap_or(1);
    let setting = |_| {
        let most = [2, 4, 16][rng.usize(..3)].max(fewest);
        vec![
            ("WEFT_STRESS_SEED", rng.u32(..).to_string()),
            ("WEFT_WORKERS", rng.usize(fewest..=most).to_string()),
            ("WEFT_NURSERY", ["16K", "128K", "1M"][rng.usize(..3)].to_owned()),
        ]
    };
    (0..runs).map(setting).collect()
}
