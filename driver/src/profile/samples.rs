//! Turns what a profiled program recorded into weighted stacks of functions.

use super::code::{Code, Owner};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use weft_abi::profile::*;
use weft_cps::ir::FuncId;
use weft_cps::profile::Map;

/// How many frames from the top the caller of a sampled function is looked for.
const NEARBY: usize = 8;

/// An index into [`Samples::labels`].
pub type Function = usize;
/// Weights by stack, outermost function first.
pub type Stacks = BTreeMap<Vec<Function>, u64>;

#[derive(Default)]
pub struct Samples {
    pub labels: Vec<String>,
    /// In microseconds.
    pub time: Stacks,
    /// In bytes.
    pub allocation: Stacks,
    pub count: usize,
    pub workers: BTreeSet<u64>,
    /// In nanoseconds.
    pub work_and_span: Option<(u64, u64)>,
}

struct Reader<'a> {
    map: &'a Map,
    samples: Samples,
    functions: HashMap<String, Function>,
    of_source: Vec<Function>,
    /// A spot at which the first calls the second.
    calls: HashMap<(FuncId, FuncId), usize>,
}

/// The calls in progress at a poll, as spots, innermost first.
#[derive(Default)]
struct Stack {
    spots: Vec<usize>,
    is_cut: bool,
}

pub fn read(records: &[u8], map: &Map, code: &Code) -> Samples {
    let words: Vec<u64> =
        records.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
    let (mut reader, mut rest) = (Reader::new(map), &words[..]);
    // By worker, the samples of time that wait for a stack.
    let mut pending = BTreeMap::<u64, Vec<(u64, u64)>>::new();
    while let Some((&[kind, worker, first, second, count], after)) =
        rest.split_first_chunk::<HEAD_WORDS>()
        && let Some((places, after)) = after.split_at_checked(count as usize)
    {
        rest = after;
        match kind {
            TIME => {
                reader.samples.count += 1;
                reader.samples.workers.insert(worker);
                pending.entry(worker).or_default().push((first, second));
            }
            STACK => {
                let spots = places.iter().filter_map(|&place| map.spot_of(place)).collect();
                let stack = Stack { spots, is_cut: places.last() == Some(&CUT) };
                pending
                    .remove(&worker)
                    .into_iter()
                    .flatten()
                    .for_each(|time| reader.add_time(code, time, &stack));
                if first > 0 {
                    let functions = reader.functions(&stack, map.spot_of(second));
                    *reader.samples.allocation.entry(functions).or_default() += first;
                }
            }
            _ => reader.samples.work_and_span = Some((first, second)),
        }
    }
    pending.into_values().flatten().for_each(|time| reader.add_time(code, time, &Stack::default()));
    reader.samples
}

impl<'a> Reader<'a> {
    fn new(map: &'a Map) -> Reader<'a> {
        let (samples, functions, of_source, calls) = Default::default();
        let mut reader = Reader { map, samples, functions, of_source, calls };
        for (index, spot) in map.spots.iter().enumerate() {
            reader.calls.extend(spot.func.zip(spot.callee).map(|call| (call, index)));
        }
        for source in &map.sources {
            let line = if source.line == 0 { String::new() } else { format!(":{}", source.line) };
            let name = source.function.as_deref().unwrap_or_default();
            let function = reader.function(&format!("{name} ({}{line})", source.path));
            reader.of_source.push(function);
        }
        reader
    }

    fn function(&mut self, label: &str) -> Function {
        // A semicolon or a line break would end the name in folded stacks, and a terminal obeys control characters.
        let label = label.replace(';', ",").replace(char::is_control, "?");
        let labels = &mut self.samples.labels;
        *self.functions.entry(label).or_insert_with_key(|label| {
            labels.push(label.clone());
            labels.len() - 1
        })
    }

    fn add_time(&mut self, code: &Code, (nanoseconds, address): (u64, u64), stack: &Stack) {
        let mut called =
            |label: &str| [self.callers(stack, None), vec![self.function(label)]].concat();
        let functions = match if address == 0 { Owner::Scheduler } else { code.owner(address) } {
            Owner::Named(name) => called(&format!("{name} (C)")),
            Owner::Runtime => called("(runtime)"),
            Owner::SharedLibrary => called("(shared libraries and system calls)"),
            Owner::Ml(spot) => {
                self.functions(stack, spot.filter(|&spot| spot < self.map.spots.len()))
            }
            Owner::Collector => vec![self.function("(garbage collection)")],
            Owner::Scheduler => vec![self.function("(scheduler and idle workers)")],
        };
        *self.samples.time.entry(functions).or_default() += nanoseconds / 1000;
    }

    fn functions(&mut self, stack: &Stack, leaf: Option<usize>) -> Vec<Function> {
        let functions = self.callers(stack, leaf);
        if functions.is_empty() { vec![self.function("(Basis)")] } else { functions }
    }

    /// Outermost first, with those that were inlined.
    fn callers(&mut self, stack: &Stack, leaf: Option<usize>) -> Vec<Function> {
        let spots = &self.map.spots;
        let chain = |spot: usize| std::iter::successors(Some(spot), |&spot| spots[spot].caller);
        let sources = self
            .spots_at(stack, leaf)
            .into_iter()
            .flat_map(chain)
            .filter_map(|spot| spots[spot].source);
        let mut functions: Vec<_> = sources.map(|source| self.of_source[source as usize]).collect();
        functions.extend(stack.is_cut.then(|| self.function("(deep recursion)")));
        functions.dedup();
        functions.reverse();
        functions
    }

    /// The calls that were in progress at `leaf`. `stack` is from the next poll, by when the leaf's function may have
    /// returned or called another.
    fn spots_at(&self, stack: &Stack, leaf: Option<usize>) -> Vec<usize> {
        let spots = &self.map.spots;
        let has_only_begun = stack.spots.first().is_some_and(|&top| spots[top].is_entry);
        let frames = &stack.spots[usize::from(has_only_begun)..];
        let Some(leaf) = leaf else { return frames.to_vec() };
        let func = spots[leaf].func;
        for (depth, &frame) in frames.iter().enumerate().take(NEARBY) {
            let outer = &frames[depth + 1..];
            if spots[frame].func == func {
                return [&[leaf], outer].concat();
            }
            let call = spots[frame].func.zip(func).and_then(|call| self.calls.get(&call));
            if let Some(&call) = call {
                return [&[leaf, if spots[frame].callee == func { frame } else { call }], outer]
                    .concat();
            }
        }
        [&[leaf], frames].concat()
    }
}
