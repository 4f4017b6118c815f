//! Turns a list of places into the lines of a backtrace.

use std::ffi::CStr;
use std::fmt::Write;

use weft_abi::Program;
use weft_abi::trail::{AGAIN, FLAGS, Place, REJOINS};

use super::tally::{MOST_REPEATS, Step};

/// How many steps are shown from each end of a long trace.
const ENDS: usize = 150;

struct Line {
    /// With the flag `AGAIN`. 0 stands for those that are left out.
    place: u32,
    count: usize,
}

/// One line for each function, innermost first. A report indents them and says "at".
pub fn render(program: &Program, steps: &[Step], is_report: bool) -> String {
    let mut steps: Vec<Step> =
        steps.iter().copied().filter(|step| step.place & !FLAGS != 0).collect();
    let is_cut = steps.len() > 2 * ENDS;
    if is_cut {
        steps.drain(ENDS..steps.len() - ENDS);
    }
    let (inner, outer) = steps.split_at(if is_cut { ENDS } else { steps.len() });
    let mut lines = expand(program, inner);
    lines.extend(is_cut.then_some(Line { place: 0, count: 1 }));
    lines.extend(expand(program, outer));
    fold(program, &mut lines);
    // A profiled program has places without a name.
    let is_shown = |line: &&Line| {
        line.count > 0 && (line.place == 0 || row(program, line.place).function != 0)
    };
    let mut text = String::new();
    for line in lines.iter().filter(is_shown) {
        write_line(&mut text, program, line, is_report).expect("a string takes any text");
    }
    text
}

fn row(program: &Program, place: u32) -> &Place {
    // SAFETY: every place that compiled code stores is the offset of a row of this table.
    unsafe { &*program.places.byte_add((place & !FLAGS) as usize) }
}

/// Adds the calls that were inlined.
fn expand(program: &Program, steps: &[Step]) -> Vec<Line> {
    let (mut lines, mut previous) = (Vec::<Line>::new(), 0);
    for &Step { place, count } in steps {
        let caller = |&place: &u32| Some(row(program, place).caller).filter(|&caller| caller != 0);
        let first = place & !FLAGS | place & AGAIN;
        let chain: Vec<u32> = std::iter::successors(Some(first), caller).collect();
        if place & REJOINS != 0 {
            // The step before may have named callers outside the handler, which this one names again.
            let pairs = lines[previous..].iter().rev().zip(chain.iter().rev());
            lines.truncate(
                lines.len() - pairs.take_while(|(line, place)| line.place == **place).count(),
            );
        }
        previous = lines.len();
        lines.extend(chain.into_iter().map(|place| Line { place, count }));
    }
    lines
}

/// Moves the counts of a line that recurs to its first occurrence.
fn fold(program: &Program, lines: &mut [Line]) {
    let key = |line: &Line| {
        let row = row(program, line.place);
        (row.function, row.file, row.line, line.place & AGAIN)
    };
    for index in 0..lines.len() {
        let (first, later) = lines[index..].split_first_mut().expect("the index is in range");
        let wanted = key(first);
        let total = first.count
            + later.iter().filter(|line| key(line) == wanted).map(|line| line.count).sum::<usize>();
        if total > MOST_REPEATS {
            first.count = total;
            later.iter_mut().filter(|line| key(line) == wanted).for_each(|line| line.count = 0);
        }
    }
}

fn write_line(
    text: &mut String,
    program: &Program,
    line: &Line,
    is_report: bool,
) -> std::fmt::Result {
    text.push_str(if is_report { "  " } else { "" });
    if line.place == 0 {
        return writeln!(text, "...");
    }
    let row = row(program, line.place);
    let [function, file] = [row.function, row.file].map(|offset| {
        // SAFETY: a row holds the offsets of strings that follow the table.
        unsafe { CStr::from_ptr(program.places.byte_add(offset as usize).cast()) }.to_string_lossy()
    });
    let how = match (line.place & AGAIN != 0, is_report) {
        (true, _) => "raised again at ",
        (false, true) => "at ",
        (false, false) => "",
    };
    write!(text, "{how}{function} ({file}")?;
    if row.line != 0 {
        write!(text, ":{}", row.line)?;
    }
    if line.count > 1 { writeln!(text, "), {} times", line.count) } else { writeln!(text, ")") }
}
