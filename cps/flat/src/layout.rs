//! Packs static data into a few segments with one symbol each.
//!
//! A large program has a descriptor for each of half a million return points, and a symbol for each
//! would slow down the back ends and the linker alike.

use crate::{Data, DataId, Module};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl, packed_option::PackedOption};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SegmentId(u32);
entity_impl!(SegmentId, "ml_data.");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Constant,
    Writable,
    /// Writable, and zero at the start.
    Zeroed,
}

pub struct Segment {
    pub contents: Contents,
    pub size: u32,
}

pub struct DataLayout {
    /// A segment's id prints as its symbol.
    pub segments: PrimaryMap<SegmentId, Segment>,
    places: SecondaryMap<DataId, (PackedOption<SegmentId>, u32)>,
}

/// On aarch64, LLVM folds only offsets below 1 MiB into an address.
const SEGMENT_SIZE: u32 = 1 << 19;

impl DataLayout {
    pub fn of(module: &Module) -> Self {
        let mut layout = DataLayout { segments: PrimaryMap::new(), places: SecondaryMap::new() };
        let mut open = [None::<SegmentId>; 3];
        for (id, data) in &module.data {
            let contents = contents_of(data);
            let roomy =
                open[contents as usize].filter(|&open| layout.segments[open].size < SEGMENT_SIZE);
            let segment =
                roomy.unwrap_or_else(|| layout.segments.push(Segment { contents, size: 0 }));
            open[contents as usize] = Some(segment);
            let size = &mut layout.segments[segment].size;
            layout.places[id] = (segment.into(), *size);
            // Even empty data has an address of its own.
            *size += u32::try_from(data.bytes.len().max(1).next_multiple_of(8))
                .expect("data is below 4 GiB");
        }
        layout
    }

    /// The segment that holds the data, and its offset there.
    pub fn place(&self, id: DataId) -> (SegmentId, i64) {
        let (segment, offset) = self.places[id];
        (segment.expect("all data is placed"), offset.into())
    }
}

fn contents_of(data: &Data) -> Contents {
    if !data.writable {
        Contents::Constant
    } else if data.addresses.is_empty() && data.bytes.iter().all(|&byte| byte == 0) {
        Contents::Zeroed
    } else {
        Contents::Writable
    }
}
