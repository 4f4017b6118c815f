//! Views of raw heap memory.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use weft_abi::{Descriptor, Header, Kind, POINTER_TAG_MASK, SEQUENCE_DATA, SEQUENCE_LENGTH, WORD};

use crate::sync::Word;

/// A range of addresses that pointers may point into.
#[derive(Clone, Copy)]
pub struct Region {
    pub base: usize,
    pub size: usize,
}

impl Region {
    pub fn range(self) -> std::ops::Range<usize> {
        self.base..self.base + self.size
    }

    /// Whether `value` points into the region. The rotation puts every immediate out of range.
    #[inline(always)]
    pub fn holds(self, value: usize) -> bool {
        value.wrapping_sub(self.base).rotate_right(1) < self.size / 2
    }
}

/// The address of a word that any thread may read or write.
#[derive(Clone, Copy)]
pub struct Slot(usize);

impl Slot {
    /// # Safety
    /// The address is aligned and stays mapped, as do any neighbours reached from it.
    #[inline(always)]
    pub unsafe fn at(address: usize) -> Slot {
        Slot(address)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0
    }

    #[inline(always)]
    pub fn offset(self, words: usize) -> Slot {
        Slot(self.0 + words * WORD)
    }

    #[inline(always)]
    pub fn atomic(self) -> &'static Word {
        // SAFETY: promised when the slot was made.
        unsafe { Word::from_ptr(self.0 as *mut usize) }
    }

    #[inline(always)]
    pub fn get(self) -> usize {
        self.atomic().load(Relaxed)
    }

    #[inline(always)]
    pub fn set(self, value: usize) {
        self.atomic().store(value, Relaxed);
    }
}

/// The pointer slots of `count` elements that lie `stride` words apart. A record or frame is one element.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: Slot,
    pub count: usize,
    pub stride: usize,
    pub pointers: usize,
}

impl Span {
    pub fn of_words(first: Slot, count: usize) -> Span {
        Span { first, count, stride: 1, pointers: 1 }
    }

    pub fn is_empty(self) -> bool {
        self.count == 0 || self.pointers == 0
    }

    pub fn split_at(self, count: usize) -> (Span, Span) {
        let rest = Span {
            first: self.first.offset(count * self.stride),
            count: self.count - count,
            ..self
        };
        (Span { count, ..self }, rest)
    }

    /// Visits the slots from the last to the first, so that a stack gives them back in order.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(Slot)) {
        if self.stride == self.pointers {
            (0..self.count * self.stride).rev().for_each(|index| visit(self.first.offset(index)));
        } else if self.pointers > 0 {
            for element in (0..self.count).rev() {
                (0..self.pointers)
                    .rev()
                    .for_each(|index| visit(self.first.offset(element * self.stride + index)));
            }
        }
    }
}

/// An object's size, and where its pointers are.
pub struct Shape {
    pub bytes: usize,
    pub slots: Span,
}

/// The most pointers that an object may have for the tracing loops to scan it in line.
pub const FEW_POINTERS: usize = 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Object(usize);

impl Object {
    /// # Safety
    /// `pointer`, with or without a tag, is the address of an object that no collection frees while this is in use,
    /// or of room for one whose header will be written first.
    #[inline(always)]
    pub unsafe fn at(pointer: usize) -> Object {
        Object(pointer & !POINTER_TAG_MASK)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0
    }

    /// Word 0 is the header.
    #[inline(always)]
    pub fn word(self, index: usize) -> Slot {
        Slot(self.0).offset(index)
    }

    #[inline(always)]
    pub fn header(self) -> Header {
        Header(self.word(0).get() as u64)
    }

    pub fn descriptor(self) -> &'static Descriptor {
        descriptor(self.header())
    }

    pub fn shape(self) -> Shape {
        self.shape_with(self.header())
    }

    /// `header` is what the object's header was before any move.
    #[inline]
    pub fn shape_with(self, header: Header) -> Shape {
        match header.kind() {
            Kind::Frame | Kind::Record => {
                let (words, pointers) = fixed_size(header);
                Shape { bytes: (1 + words) * WORD, slots: Span::of_words(self.word(1), pointers) }
            }
            Kind::Sequence => {
                let count = self.word(SEQUENCE_LENGTH / WORD).get();
                let first = self.word(SEQUENCE_DATA / WORD);
                let slots = Span {
                    first,
                    count,
                    stride: header.size() / WORD,
                    pointers: header.pointers(),
                };
                Shape {
                    bytes: SEQUENCE_DATA + (count * header.size()).next_multiple_of(WORD),
                    slots,
                }
            }
            Kind::Moved => unreachable!("a moved object has no shape"),
        }
    }

    /// Makes `copy` the new home of an object whose header was `seen`, unless another thread has moved it since, in
    /// which case this returns the address of that thread's copy. `RACING` says whether another thread can.
    #[inline(always)]
    pub fn forward<const RACING: bool>(self, seen: Header, copy: Object) -> Result<(), usize> {
        let moved = copy.0 | Kind::Moved as usize;
        if RACING {
            let swapped =
                self.word(0).atomic().compare_exchange(seen.0 as usize, moved, AcqRel, Acquire);
            swapped.map(drop).map_err(|winner| moved_to(Header(winner as u64)))
        } else {
            self.word(0).set(moved);
            Ok(())
        }
    }
}

/// The address in a header of kind [`Kind::Moved`].
#[inline(always)]
pub fn moved_to(header: Header) -> usize {
    header.0 as usize - Kind::Moved as usize
}

#[inline(always)]
pub fn descriptor(header: Header) -> &'static Descriptor {
    debug_assert!(header.kind() == Kind::Frame);
    // SAFETY: the header of a frame or closure is the address of a static descriptor.
    unsafe { &*(header.0 as *const Descriptor) }
}

/// The words after the header, and the pointers among them, of a record, frame or closure.
#[inline(always)]
pub fn fixed_size(header: Header) -> (usize, usize) {
    match header.kind() {
        Kind::Frame => (descriptor(header).words as usize, descriptor(header).pointers as usize),
        _ => (header.size(), header.pointers()),
    }
}

/// The size in words, with the header, and the pointer count of a small record, which is what most objects are.
#[inline(always)]
pub fn small_record(header: Header) -> Option<(usize, usize)> {
    const FREE_BITS: u64 = Header::record(31, FEW_POINTERS, u16::MAX).0 & !3;
    let small = header.0 & !FREE_BITS == Kind::Record as u64;
    // Only the low parts of the two counts can be set.
    let low = Header(header.0 & u64::from(u32::MAX));
    small.then(|| (1 + low.size(), low.pointers()))
}

/// The same for any other small object that needs no special care, which a fork frame does.
#[inline(always)]
pub fn small_other(object: Object, header: Header) -> Option<(usize, usize)> {
    let (words, pointers) = match header.kind() {
        Kind::Frame if descriptor(header).offered.is_null() => fixed_size(header),
        Kind::Sequence => {
            let words = (object.word(SEQUENCE_LENGTH / WORD).get() * header.size()).div_ceil(WORD);
            match header.pointers() {
                0 => (1 + words, 0),
                // A short length points into no heap, so it can pass for a pointer slot.
                pointers if pointers * WORD == header.size() => (1 + words, 1 + words),
                _ => return None,
            }
        }
        _ => return None,
    };
    (words < 32 && pointers <= FEW_POINTERS).then_some((1 + words, pointers))
}

/// Visits the indices of an object's pointers from the last down to the second. Most objects have at most two.
#[inline(always)]
pub fn for_later_fields(pointers: usize, mut visit: impl FnMut(usize)) {
    let mut index = pointers;
    while index > 2 {
        visit(index);
        index -= 1;
    }
    if pointers > 1 {
        visit(2);
    }
}
