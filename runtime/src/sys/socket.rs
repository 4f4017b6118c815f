//! Sockets. The Basis holds an address as the bytes of its `sockaddr`, and takes it apart only here.

use super::descriptor::weft_sys_ready;
use super::memory::Reply;
use super::{bytes, deliver, failure, filled, outcome, restart};
use libc::{sockaddr, sockaddr_in, sockaddr_storage, sockaddr_un};
use std::ffi::c_void;
use std::mem::offset_of;

unsafe extern "C" {
    fn sockatmark(fd: i32) -> i32;
}

calls! {
    fn weft_sys_socket(family: i32, kind: i32, protocol: i32) = libc::socket(family, kind, protocol);
    fn weft_sys_bind(fd: i32, address: *const sockaddr, size: u32) = libc::bind(fd, address, size);
    fn weft_sys_listen(fd: i32, backlog: i64) = libc::listen(fd, backlog.clamp(0, i32::MAX.into()) as i32);
    fn weft_sys_shutdown(fd: i32, how: i32) = libc::shutdown(fd, how);
    fn weft_sys_at_mark(fd: i32) = sockatmark(fd);
    fn weft_sys_send(fd: i32, from: *const c_void, count: usize, flags: i32, to: *const sockaddr, size: u32) =
        libc::sendto(fd, from, count, flags | libc::MSG_NOSIGNAL, if size == 0 { std::ptr::null() } else { to }, size);
    fn weft_sys_set_option(fd: i32, level: i32, option: i32, value: i32) =
        libc::setsockopt(fd, level, option, (&raw const value).cast(), size_of::<i32>() as u32);
    fn weft_sys_set_linger(fd: i32, l_onoff: i32, l_linger: i32) = {
        let linger = libc::linger { l_onoff, l_linger };
        libc::setsockopt(fd, libc::SOL_SOCKET, libc::SO_LINGER, (&raw const linger).cast(), size_of_val(&linger) as u32)
    };
}

/// Fills `ends` with the two sockets.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_socket_pair(
    family: i32,
    kind: i32,
    protocol: i32,
    ends: *mut i64,
) -> i64 {
    // SAFETY: the call fills two ints.
    let pair = unsafe {
        filled(|fds: *mut [i32; 2]| libc::socketpair(family, kind, protocol, fds.cast()))
    };
    // SAFETY: Note [Calls].
    unsafe { deliver(ends, pair.map(|fds| fds.map(i64::from))) }
}

/// An option whose value is `N` ints.
fn option<const N: usize>(fd: i32, level: i32, option: i32) -> Result<[i32; N], i64> {
    let mut size = size_of::<[i32; N]>() as u32;
    // SAFETY: the call writes at most `size` bytes.
    unsafe {
        filled(|value: *mut [i32; N]| libc::getsockopt(fd, level, option, value.cast(), &mut size))
    }
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_get_option(fd: i32, level: i32, name: i32) -> i64 {
    option(fd, level, name).map_or_else(|failed| failed, |[value]| value.into())
}

/// One more than the seconds to linger, or zero for none.
#[unsafe(no_mangle)]
extern "C" fn weft_sys_get_linger(fd: i32) -> i64 {
    match option(fd, libc::SOL_SOCKET, libc::SO_LINGER) {
        Ok([0, _]) => 0,
        Ok([_, seconds]) => i64::from(seconds) + 1,
        Err(failed) => failed,
    }
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_unread_bytes(fd: i32) -> i64 {
    // SAFETY: this request fills an int.
    unsafe { filled(|count: *mut i32| libc::ioctl(fd, libc::FIONREAD, count)) }
        .map_or_else(|failed| failed, i64::from)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_connect(fd: i32, address: *const sockaddr, size: u32) -> i64 {
    // SAFETY: Note [Calls].
    let result = outcome(unsafe { libc::connect(fd, address, size) });
    if result != failure(libc::EINTR) {
        return result;
    }
    // An interrupted connection goes on by itself.
    weft_sys_ready(fd, 1, 1);
    option(fd, libc::SOL_SOCKET, libc::SO_ERROR)
        .map_or_else(|failed| failed, |[error]| failure(error))
}

/// Replies with the address that `call` reports, and then with whatever `finish` adds given its result.
fn with_address<T: TryInto<i64>>(
    mut call: impl FnMut(*mut sockaddr, *mut u32) -> T,
    finish: impl FnOnce(Reply, i64) -> Reply,
) -> i64 {
    let mut storage = [0u8; size_of::<sockaddr_storage>()];
    let mut size = storage.len() as u32;
    match restart(|| call(storage.as_mut_ptr().cast(), &mut size)) {
        failed @ ..0 => failed,
        result => {
            finish(Reply::default().field(&storage[..storage.len().min(size as usize)]), result)
                .send()
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_accept(fd: i32) -> i64 {
    // SAFETY: `with_address` passes a buffer and its size.
    with_address(|address, size| unsafe { libc::accept(fd, address, size) }, Reply::number)
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_socket_name(fd: i32, of_peer: i32) -> i64 {
    let query = if of_peer != 0 { libc::getpeername } else { libc::getsockname };
    // SAFETY: `with_address` passes a buffer and its size.
    with_address(|address, size| unsafe { query(fd, address, size) }, |reply, _| reply)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_receive(fd: i32, to: *mut c_void, count: usize, flags: i32) -> i64 {
    // SAFETY: Note [Calls], and `with_address` passes a buffer and its size.
    with_address(
        |address, size| unsafe { libc::recvfrom(fd, to, count, flags, address, size) },
        Reply::number,
    )
}

const PORT: usize = offset_of!(sockaddr_in, sin_port);
const HOST: usize = offset_of!(sockaddr_in, sin_addr);
const PATH: usize = offset_of!(sockaddr_un, sun_path);

#[unsafe(no_mangle)]
extern "C" fn weft_sys_inet_address(host: u32, port: u16) -> i64 {
    let mut address = [0; size_of::<sockaddr_in>()];
    address[..2].copy_from_slice(&(libc::AF_INET as u16).to_ne_bytes());
    address[PORT..][..2].copy_from_slice(&port.to_be_bytes());
    address[HOST..][..4].copy_from_slice(&host.to_be_bytes());
    Reply::default().field(address).send()
}

/// A path that starts with NUL is in the abstract namespace, where no terminator is added.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_unix_address(path: *const u8, length: i64) -> i64 {
    // SAFETY: Note [Calls].
    let path = unsafe { bytes(path, length) };
    let terminator: &[u8] = match path {
        [] | [0, ..] => &[],
        _ if path.contains(&0) => return failure(libc::EINVAL),
        _ => &[0],
    };
    let address = [&(libc::AF_UNIX as u16).to_ne_bytes(), path, terminator].concat();
    if address.len() > size_of::<sockaddr_un>() {
        return failure(libc::ENAMETOOLONG);
    }
    Reply::default().field(address).send()
}

/// Replies with the family, and then with the host and port, or with the path.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_address_parts(address: *const u8, size: i64) -> i64 {
    // SAFETY: Note [Calls].
    let address = unsafe { bytes(address, size) };
    let family =
        address.first_chunk().map_or(libc::AF_UNSPEC, |&family| u16::from_ne_bytes(family).into());
    let big_endian = |part: &[u8]| part.iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte));
    let reply = Reply::default().number(family);
    match (family, address.get(PATH..).unwrap_or_default()) {
        (libc::AF_INET, _) => reply
            .number(big_endian(&address[HOST..][..4]))
            .number(big_endian(&address[PORT..][..2])),
        (libc::AF_UNIX, name @ [0, ..]) => reply.field(name),
        (libc::AF_UNIX, path) => reply.field(path.strip_suffix(&[0]).unwrap_or(path)),
        _ => reply,
    }
    .send()
}
