//! A host with what a small program needs to compute, print and exit.

use super::{Host, Stop, Val, fault, numbers};
use std::collections::BTreeMap;
use weft_abi::threads;

/// Each block of C memory lies at a multiple of this, which bounds its size.
const BLOCK_SPACING: u64 = 1 << 32;

const PROGRAM_NAME: &[u8] = b"program";

/// Gathers what the program writes. It has one worker, no files and no input.
#[derive(Default)]
pub struct Console {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    blocks: BTreeMap<u64, Vec<u8>>,
    last_block: u64,
    locals: BTreeMap<u64, Val>,
}

impl Host for Console {
    fn call(&mut self, symbol: &str, args: &[Val]) -> Result<Option<Val>, Stop> {
        Ok(Some(match (symbol, args) {
            ("exit" | "weft_exit", [status]) => return Err(Stop::Exit(status.bits()? as i32)),
            ("write" | "weft_sys_write" | "weft_sys_write_all", [stream, from, count, ..]) => {
                let bytes = self.read(from, count.bits()?)?;
                self.stream(stream.bits()?)?.extend(bytes);
                count.clone()
            }
            ("weft_sys_write_part", [stream, from, start, count, _]) => {
                self.stream(stream.bits()?)?.extend(from.bytes(start.bits()?, count.bits()?)?);
                count.clone()
            }
            ("putchar", [byte]) => {
                self.stdout.push(byte.bits()? as u8);
                byte.clone()
            }
            ("malloc" | "weft_sys_allocate", [size]) if size.bits()? < BLOCK_SPACING => {
                self.last_block += BLOCK_SPACING;
                self.blocks.insert(self.last_block, vec![0; size.bits()? as usize]);
                Val::Bits(self.last_block)
            }
            ("free", [block]) => match self.blocks.remove(&block.bits()?) {
                None if block.bits()? != 0 => return fault("this is not a block of memory"),
                _ => return Ok(None),
            },
            ("weft_sys_store", [to, from, start, count]) => {
                let bytes = from.bytes(start.bits()?, count.bits()?)?;
                self.memory(to.bits()?, count.bits()?)?.copy_from_slice(&bytes);
                return Ok(None);
            }
            ("weft_sys_load", [to, start, from, count]) => {
                to.set_bytes(start.bits()?, &self.read(from, count.bits()?)?)?;
                return Ok(None);
            }
            ("weft_bytes_compare", [a, i, b, j, count]) => {
                let [i, j, count] = [i.bits()?, j.bits()?, count.bits()?];
                (a.bytes(i, count)?.cmp(&b.bytes(j, count)?) as i64).into()
            }
            ("weft_bytes_find_byte", [text, start, count, byte]) => {
                let found = find(text, start, count, &[byte.bits()? as u8])?;
                Val::Bits(found.unwrap_or(start.bits()? + count.bits()?))
            }
            ("weft_bytes_find", [text, start, count, part, size]) => {
                find(text, start, count, &part.bytes(0, size.bits()?)?)?
                    .map_or((-1).into(), Val::Bits)
            }
            ("weft_sys_constant", [name, length]) => {
                weft_abi::constants::lookup(&name.bytes(0, length.bits()?)?).into()
            }
            ("weft_argument_count", _) => 1.into(),
            ("weft_argument", [_]) => {
                let name = self.call("malloc", &[Val::Bits(PROGRAM_NAME.len() as u64 + 1)])?;
                self.memory(self.last_block, PROGRAM_NAME.len() as u64)?
                    .copy_from_slice(PROGRAM_NAME);
                return Ok(name);
            }
            ("strlen", [text]) => {
                let (start, mut length) = (text.bits()?, 0);
                while self.memory(start + length, 1)?[0] != 0 {
                    length += 1;
                }
                Val::Bits(length)
            }
            // Time stands still, so that every run gives the same result.
            ("weft_sys_clock" | "weft_statistic", _) => 0.into(),
            ("weft_sys_usage", [_, times]) => {
                times.set_bytes(0, &vec![0; times.length()?])?;
                0.into()
            }
            ("weft_sys_regular_size", _) => (-1).into(),
            ("weft_worker_count" | "weft_sys_ready", _) => 1.into(),
            (
                "weft_worker_index"
                | "weft_is_profiled"
                | "weft_sys_is_terminal"
                | "weft_sys_is_pipe",
                _,
            ) => 0.into(),
            // A program with threads runs until it first switches.
            ("weft_yield" | "weft_keep_trail" | "weft_collect_all" | threads::START, _) => {
                return Ok(None);
            }
            ("weft_threads_set_away" | "weft_threads_offer_forks", _) => return Ok(None),
            (threads::GET, [index]) => self.locals.get(&index.bits()?).cloned().unwrap_or(0.into()),
            (threads::SET, [index, value]) => {
                self.locals.insert(index.bits()?, value.clone());
                return Ok(None);
            }
            _ => numbers::call(symbol, args)?,
        }))
    }

    fn memory(&mut self, address: u64, size: u64) -> Result<&mut [u8], Stop> {
        let offset = address % BLOCK_SPACING;
        let block = self.blocks.get_mut(&(address - offset));
        let bytes =
            block.and_then(|block| block.get_mut(offset as usize..)?.get_mut(..size as usize));
        bytes.map_or_else(|| fault("this address is not within a block of memory"), Ok)
    }
}

impl Console {
    fn stream(&mut self, descriptor: u64) -> Result<&mut Vec<u8>, Stop> {
        match descriptor {
            1 => Ok(&mut self.stdout),
            2 => Ok(&mut self.stderr),
            _ => fault("the interpreter cannot write to this descriptor"),
        }
    }

    /// Reads from an address or from a sequence.
    fn read(&mut self, from: &Val, count: u64) -> Result<Vec<u8>, Stop> {
        match *from {
            Val::Bits(address) => Ok(self.memory(address, count)?.to_vec()),
            _ => from.bytes(0, count),
        }
    }
}

/// The index of the first `part` in a window of `text`.
fn find(text: &Val, start: &Val, count: &Val, part: &[u8]) -> Result<Option<u64>, Stop> {
    let start = start.bits()?;
    let window = text.bytes(start, count.bits()?)?;
    let found = (0..=window.len()).find(|&at| window[at..].starts_with(part));
    Ok(found.map(|at| start + at as u64))
}
