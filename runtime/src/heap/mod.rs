//! The heap.

use weft_abi::Header;

/// Allocates a sequence of `length` elements and returns the address of its header. The header and the length are
/// written, pointer slots are zeroed, and scalars are not. It may collect, which moves objects.
pub fn allocate_sequence(header: Header, length: usize) -> *mut u64 {
    let object = vec![0; 2 + (header.size() * length).div_ceil(8)].leak();
    object[..2].copy_from_slice(&[header.0, length as u64]);
    object.as_mut_ptr()
}
