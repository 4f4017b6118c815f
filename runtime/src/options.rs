//! What the user asks for through `WEFT_*` variables and `@mpl ... --`, and the sizes that follow from it.

use std::ffi::CStr;

use weft_abi::{DEEP_SCALE, OVERSHOOT, UNWOUND_BYTES};

use crate::os::{KIB, MIB, Machine};

const MAX_WORKERS: usize = 4096;
const MAX_GUESTS: usize = 256;
const LARGEST_NURSERY: usize = 32 * MIB;
pub const WORKER_STACK: usize = 8 * MIB;
/// Besides its nursery, a worker has a stack, buffers, and room to unwind frames, to adopt them and to promote them.
const WORKER_ADDRESS_SPACE: usize = WORKER_STACK + 10 * MIB + UNWOUND_BYTES + 2 * OVERSHOOT;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub workers: Option<usize>,
    pub max_heap: Option<usize>,
    pub nursery: Option<usize>,
    pub stats: bool,
    pub stress: bool,
    pub hides_backtraces: bool,
    pub stress_seed: Option<usize>,
}

impl Options {
    /// Reads the variables and then the arguments, from which it removes the runtime's own.
    pub fn parse(
        variable: impl Fn(&str) -> Option<String>,
        arguments: &mut Vec<&CStr>,
    ) -> Result<Options, String> {
        let read = |name, parse: fn(&str, &str) -> Result<usize, String>| {
            variable(name)
                .filter(|text| !text.is_empty())
                .map(|text| parse(name, &text))
                .transpose()
        };
        let mut options = Options {
            workers: read("WEFT_WORKERS", worker_count)?,
            max_heap: read("WEFT_MAX_HEAP", size)?,
            nursery: read("WEFT_NURSERY", size)?,
            stats: read("WEFT_STATS", switch)? == Some(1),
            stress: read("WEFT_STRESS", switch)? == Some(1),
            hides_backtraces: read("WEFT_BACKTRACE", switch)? == Some(0),
            stress_seed: read("WEFT_STRESS_SEED", seed)?,
        };
        while let Some(marker) =
            arguments.get(1).filter(|&&word| word == c"@mpl" || word == c"@MLton")
        {
            let unclosed = || format!("{} needs a closing --", marker.to_string_lossy());
            let end =
                1 + arguments[1..].iter().position(|&word| word == c"--").ok_or_else(unclosed)?;
            let group: Vec<_> = arguments.drain(1..=end).map(CStr::to_string_lossy).collect();
            // The other options tune collectors and schedulers that weft does not have.
            for pair in group.windows(2) {
                let name = format!("{} {}", group[0], pair[0]);
                match &*pair[0] {
                    "procs" => options.workers = Some(worker_count(&name, &pair[1])?),
                    "max-heap" | "fixed-heap" => options.max_heap = Some(size(&name, &pair[1])?),
                    "gc-summary" => options.stats = true,
                    _ => {}
                }
            }
            if group.iter().any(|word| word == "stop") {
                break;
            }
        }
        Ok(options)
    }
}

fn worker_count(name: &str, text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| (1..=MAX_WORKERS).contains(count));
    count.ok_or_else(|| {
        format!("{name} must be a whole number from 1 to {MAX_WORKERS}, not {text:?}")
    })
}

fn seed(name: &str, text: &str) -> Result<usize, String> {
    text.parse().map_err(|_| format!("{name} must be a whole number, not {text:?}"))
}

fn switch(name: &str, text: &str) -> Result<usize, String> {
    ["0", "1"]
        .iter()
        .position(|&value| value == text)
        .ok_or_else(|| format!("{name} must be 0 or 1, not {text:?}"))
}

fn size(name: &str, text: &str) -> Result<usize, String> {
    let bytes = || {
        let (number, unit) = text
            .split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let shift = 10
            * ["", "K", "M", "G", "T"].iter().position(|known| known.eq_ignore_ascii_case(unit))?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u64 = [whole, fraction].concat().parse().ok()?;
        usize::try_from((u128::from(digits) << shift) / 10u128.checked_pow(fraction.len() as u32)?)
            .ok()
    };
    let bytes = bytes().filter(|&bytes| bytes >= KIB);
    bytes.ok_or_else(|| {
        format!("{name} must be a size of at least 1K, such as 64K, 512M or 2G, not {text:?}")
    })
}

/// The options with every default filled in and every size fitted to the machine.
#[derive(Debug)]
pub struct Config {
    pub workers: usize,
    /// How many more workers there may be, for threads that call in from C.
    pub guests: usize,
    pub cores: usize,
    /// The most that the nurseries and the old generation may hold together.
    pub ceiling: usize,
    /// The address space of the old generation. It exceeds the ceiling because large objects do not move.
    pub old_reservation: usize,
    pub smallest_nursery: usize,
    pub largest_nursery: usize,
    /// 1 or [`DEEP_SCALE`].
    pub stack_scale: usize,
    pub stats: bool,
    /// Whether to move every small object and to verify the heap.
    pub stress: bool,
    pub backtraces: bool,
    /// With this, a stressed program collects at random heap checks rather than at all. See [`crate::sched::Dice`].
    pub stress_seed: Option<usize>,
}

impl Config {
    pub fn new(options: &Options, machine: &Machine) -> Config {
        // An eighth of the address space is left to code, side tables and `malloc`.
        let usable = (machine.address_space.min(1 << 38).saturating_sub(16 * MIB) / 8 * 7)
            .max(if machine.limits_address_space() { 0 } else { machine.memory * 4 });
        let workers =
            options.workers.unwrap_or(machine.cores).min(1 + usable / 4 / WORKER_ADDRESS_SPACE);
        // The first worker has its stack already.
        let space = (usable + WORKER_STACK).saturating_sub(workers * WORKER_ADDRESS_SPACE);
        let ceiling =
            options.max_heap.unwrap_or(machine.memory / 5 * 4).min(space / 4 * 3).max(64 * KIB);
        let share = (ceiling / 8 / workers).max(KIB);
        let (smallest, largest) = match options.nursery {
            Some(fixed) => (fixed, fixed),
            None => ((machine.level_2_cache / 2).clamp(256 * KIB, MIB), LARGEST_NURSERY),
        };
        let fit = |bytes: usize| bytes.min(share) / KIB * KIB;
        let beside_nurseries = space.saturating_sub(workers * fit(largest));
        Config {
            workers,
            guests: 0,
            cores: machine.cores,
            ceiling,
            old_reservation: (4 * ceiling + 64 * MIB).min(beside_nurseries).max(4 * MIB)
                + workers * OVERSHOOT,
            smallest_nursery: fit(smallest),
            largest_nursery: fit(largest),
            stack_scale: 1,
            stats: options.stats,
            backtraces: !options.hides_backtraces,
            stress: options.stress || options.stress_seed.is_some(),
            stress_seed: options.stress_seed,
        }
    }

    /// How far past its limit a nursery may be filled.
    pub fn overshoot(&self) -> usize {
        self.stack_scale * OVERSHOOT
    }

    /// For ML code that runs on the main thread alone. The frames of a deep stack need address space, and pass the
    /// ceiling for a moment when they are written to the heap.
    pub fn with_deep_stack(self, machine: &Machine) -> Config {
        let has_room = self.ceiling >= 2 * DEEP_SCALE * OVERSHOOT && self.workers <= 256;
        if !has_room || machine.limits_address_space() || machine.stack < WORKER_STACK {
            return self;
        }
        let old_reservation = self.old_reservation + self.workers * DEEP_SCALE * OVERSHOOT;
        Config { stack_scale: DEEP_SCALE, old_reservation, ..self }
    }

    /// Sets address space aside for threads that call in from C.
    pub fn with_guests(self, machine: &Machine) -> Config {
        if machine.limits_address_space() {
            return Config { guests: 1, ..self };
        }
        let promotions = MAX_GUESTS * (self.largest_nursery + OVERSHOOT);
        Config { guests: MAX_GUESTS, old_reservation: self.old_reservation + promotions, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_variable(name: &str, value: &str) -> Result<Options, String> {
        Options::parse(|asked| (asked == name).then(|| value.to_owned()), &mut vec![c"program"])
    }

    #[test]
    fn sizes_take_units_and_fractions() {
        for (text, bytes) in
            [("4096", 4096), ("64K", 64 * KIB), ("1.5m", 1536 * KIB), ("2G", 2048 * MIB)]
        {
            assert_eq!(with_variable("WEFT_MAX_HEAP", text).unwrap().max_heap, Some(bytes));
        }
    }

    #[test]
    fn a_malformed_value_names_its_variable() {
        let sizes = ["lots", "0", "-1M", "1.2.3M", "K", "99999999999T", "12Q"]
            .map(|text| ("WEFT_NURSERY", text));
        for (name, text) in sizes.into_iter().chain([("WEFT_WORKERS", "0"), ("WEFT_STATS", "yes")])
        {
            assert!(with_variable(name, text).unwrap_err().starts_with(name), "{text}");
        }
    }

    #[test]
    fn leading_groups_are_read_and_hidden() {
        let mut arguments = vec![
            c"p",
            c"@mpl",
            c"set-affinity",
            c"procs",
            c"3",
            c"--",
            c"@MLton",
            c"--",
            c"x",
            c"@mpl",
            c"--",
        ];
        assert_eq!(Options::parse(|_| None, &mut arguments).unwrap().workers, Some(3));
        assert_eq!(arguments, [c"p", c"x", c"@mpl", c"--"]);
        assert!(Options::parse(|_| None, &mut vec![c"p", c"@mpl", c"procs", c"--"]).is_err());
        assert!(Options::parse(|_| None, &mut vec![c"p", c"@mpl", c"procs", c"2"]).is_err());
    }

    #[test]
    fn a_deep_stack_needs_room_of_every_kind() {
        let roomy = Machine {
            cores: 4,
            memory: 1000 * MIB,
            address_space: usize::MAX,
            stack: 8 * MIB,
            level_2_cache: 0,
        };
        let scale = |machine| {
            Config::new(&Options::default(), &machine).with_deep_stack(&machine).stack_scale
        };
        assert_eq!(scale(Machine { stack: MIB, ..roomy }), 1);
        assert_eq!(scale(Machine { memory: 100 * MIB, ..roomy }), 1);
        assert_eq!(scale(Machine { address_space: 4000 * MIB, ..roomy }), 1);
        assert_eq!(scale(roomy), DEEP_SCALE);
    }

    #[test]
    fn the_heap_fits_in_the_memory_and_the_address_space() {
        let machine = Machine {
            cores: 64,
            memory: 1000 * MIB,
            address_space: usize::MAX,
            stack: 8 * MIB,
            level_2_cache: 0,
        };
        assert_eq!(Config::new(&Options::default(), &machine).ceiling, 800 * MIB);
        let config =
            Config::new(&Options::default(), &Machine { address_space: 400 * MIB, ..machine });
        assert!(
            config.old_reservation
                + config.workers * (config.largest_nursery + WORKER_ADDRESS_SPACE - OVERSHOOT)
                < 400 * MIB
        );
        assert!(config.ceiling < config.old_reservation);
    }
}
