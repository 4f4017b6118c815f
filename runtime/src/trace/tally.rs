//! Bounds a list of places by counting those that recur.

use weft_abi::trail::{Place, REJOINS};

/// A place, and how many frames it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Step {
    pub place: u32,
    pub count: usize,
}

/// A place that occurs more often than this is listed once, with a count.
pub const MOST_REPEATS: usize = 3;

/// Lists the first few occurrences of each place in order, and adds the rest to the first.
#[derive(Default)]
pub struct Tally {
    pub steps: Vec<Step>,
    /// By [`key`]: how often it is listed, and where first.
    seen: Vec<(u32, u32)>,
}

fn key(place: u32) -> usize {
    place as usize / size_of::<Place>() * 2 + usize::from(place & REJOINS != 0)
}

impl Tally {
    pub fn add(&mut self, step: Step) {
        if self.seen.len() <= key(step.place) {
            self.seen.resize(key(step.place) + 1, (0, 0));
        }
        let (listed, first) = &mut self.seen[key(step.place)];
        if *listed == 0 {
            *first = self.steps.len() as u32;
        }
        if (*listed as usize) < MOST_REPEATS {
            *listed += 1;
            self.steps.push(step);
        } else {
            self.steps[*first as usize].count += step.count;
        }
    }

    pub fn add_all(&mut self, mut places: &[u32]) {
        /// Enough to compare as vectors.
        const RUN: usize = 32;
        while let Some(&place) = places.first() {
            let is_run = |run: &[u32; RUN]| run[RUN - 1] == place && *run == [place; RUN];
            let count = if places.first_chunk().is_some_and(is_run) { RUN } else { 1 };
            self.add(Step { place, count });
            places = &places[count..];
        }
    }

    pub fn clear(&mut self) {
        self.steps.drain(..).for_each(|step| self.seen[key(step.place)] = (0, 0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recurring_places_are_counted_and_the_others_keep_their_order() {
        let places: Vec<u32> = [&[16][..], &[32, 48].repeat(1000), &[64; 100], &[80]].concat();
        let mut tally = Tally::default();
        for _ in 0..2 {
            tally.clear();
            tally.add_all(&places);
        }
        let steps: Vec<_> = tally.steps.iter().map(|step| (step.place, step.count)).collect();
        let recursion = [(32, 998), (48, 998), (32, 1), (48, 1), (32, 1), (48, 1)];
        let rest = [(64, 36), (64, 32), (64, 32), (80, 1)];
        assert_eq!(steps, [&[(16, 1)][..], &recursion, &rest].concat());
    }
}
