//! The first word of every object.

/// The low two bits of a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The header is the address of a [`crate::Descriptor`].
    Frame,
    /// Pointer slots, then scalars. Tuples, constructors, closures and `ref`s are records.
    Record,
    /// The collector has moved the object.
    Moved,
    /// A length, then elements, each of them pointer slots and then scalars. Padded to a whole word.
    Sequence,
}

/// From the low end: kind (2 bits), flags for the runtime (6), low size (8), low pointer count (8),
/// tag (16), high size (12), high pointer count (12). Split so that the header of a small object
/// fits in a 32-bit immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Header(pub u64);

impl Header {
    /// The byte offset of a record's 16-bit constructor tag.
    pub const TAG_OFFSET: usize = 3;

    /// A record with `words` words after its header, of which the first `pointers` are pointer slots.
    pub const fn record(words: usize, pointers: usize, tag: u16) -> Self {
        Self(Self::shape(words, pointers) | (tag as u64) << 24 | Kind::Record as u64)
    }

    /// A sequence whose elements take `bytes` each (maybe 0) and start with `pointers` pointer slots.
    pub const fn sequence(bytes: usize, pointers: usize) -> Self {
        Self(Self::shape(bytes, pointers) | Kind::Sequence as u64)
    }

    const fn shape(size: usize, pointers: usize) -> u64 {
        assert!(size < 1 << 20 && pointers < 1 << 20);
        let (size, pointers) = (size as u64, pointers as u64);
        (size & 0xff) << 8 | (pointers & 0xff) << 16 | (size >> 8) << 40 | (pointers >> 8) << 52
    }

    pub const fn tag(self) -> u16 {
        (self.0 >> (8 * Self::TAG_OFFSET)) as u16
    }

    pub const fn kind(self) -> Kind {
        match self.0 & 3 {
            0 => Kind::Frame,
            1 => Kind::Record,
            2 => Kind::Moved,
            _ => Kind::Sequence,
        }
    }

    /// A record's words after the header, or the bytes in one element of a sequence.
    pub const fn size(self) -> usize {
        (self.0 >> 8 & 0xff | self.0 >> 32 & 0xf_ff00) as usize
    }

    /// The pointer slots in a record, or in one element of a sequence.
    pub const fn pointers(self) -> usize {
        (self.0 >> 16 & 0xff | self.0 >> 44 & 0xf_ff00) as usize
    }
}

/// A small `IntInf` is the immediate `2n + 1`. Any other is a sequence with this header: a sign word
/// (1 if negative, else 0) and then the magnitude, low word first, with no leading zero word.
impl Header {
    pub const BIG_INT: Self = Self::sequence(8, 0);
}
