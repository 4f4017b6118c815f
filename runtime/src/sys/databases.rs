//! Users, groups, hosts, protocols and services. A reply is empty when there is no such entry.

use super::memory::{Reply, entries};
use super::{Text, errno, failure};
use std::ffi::c_void;
use std::sync::Mutex;

unsafe extern "C" {
    fn gethostbyname(name: Text) -> *mut libc::hostent;
    fn gethostbyaddr(address: *const c_void, size: u32, family: i32) -> *mut libc::hostent;
}

/// libc answers these queries in static memory.
static ANSWER: Mutex<()> = Mutex::new(());

/// Defines look-ups whose answer is copied into a reply before the next one can start.
macro_rules! look_ups {
    ($(fn $name:ident($($argument:ident: $type:ty),*) = $query:expr => $copy:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> i64 {
            let _held = ANSWER.lock();
            // SAFETY: Note [Calls]; the answer is null or a whole entry, which the lock keeps in place.
            unsafe { $query.as_ref().map_or_else(Reply::default, |entry| $copy(entry)) }.send()
        }
    )*};
}

look_ups! {
    fn weft_sys_user_by_name(name: Text) = libc::getpwnam(name) => user;
    fn weft_sys_user_by_id(id: u32) = libc::getpwuid(id) => user;
    fn weft_sys_group_by_name(name: Text) = libc::getgrnam(name) => group;
    fn weft_sys_group_by_id(id: u32) = libc::getgrgid(id) => group;
    fn weft_sys_host_by_name(name: Text) = gethostbyname(name) => host;
    fn weft_sys_host_by_address(address: u32) = gethostbyaddr(address.to_be_bytes().as_ptr().cast(), 4, libc::AF_INET) => host;
    fn weft_sys_protocol_by_name(name: Text) = libc::getprotobyname(name) => protocol;
    fn weft_sys_protocol_by_number(number: i32) = libc::getprotobynumber(number) => protocol;
    fn weft_sys_service_by_name(name: Text, protocol: Text) = libc::getservbyname(name, protocol) => service;
    fn weft_sys_service_by_port(port: u16, protocol: Text) = libc::getservbyport(port.to_be().into(), protocol) => service;
}

/// # Safety
/// As for the functions below: the entry's pointers are as libc left them.
unsafe fn user(entry: &libc::passwd) -> Reply {
    let reply = Reply::default().number(entry.pw_uid).number(entry.pw_gid);
    // SAFETY: the caller's promise.
    unsafe { reply.text(entry.pw_name).text(entry.pw_dir).text(entry.pw_shell) }
}

unsafe fn group(entry: &libc::group) -> Reply {
    // SAFETY: the caller's promise.
    unsafe { Reply::default().number(entry.gr_gid).text(entry.gr_name).texts(entry.gr_mem) }
}

/// The first field holds the addresses, four bytes each.
unsafe fn host(entry: &libc::hostent) -> Reply {
    // SAFETY: the caller's promise; both queries answer with IPv4 addresses.
    unsafe {
        let addresses: Vec<u8> =
            entries(entry.h_addr_list).flat_map(|address| *address.cast::<[u8; 4]>()).collect();
        Reply::default().field(addresses).text(entry.h_name).texts(entry.h_aliases)
    }
}

unsafe fn protocol(entry: &libc::protoent) -> Reply {
    // SAFETY: the caller's promise.
    unsafe { Reply::default().number(entry.p_proto).text(entry.p_name).texts(entry.p_aliases) }
}

unsafe fn service(entry: &libc::servent) -> Reply {
    let reply = Reply::default().number(u16::from_be(entry.s_port as u16));
    // SAFETY: the caller's promise.
    unsafe { reply.text(entry.s_proto).text(entry.s_name).texts(entry.s_aliases) }
}

fn name(query: impl FnOnce() -> *mut libc::c_char) -> i64 {
    let _held = ANSWER.lock();
    let text = query();
    if text.is_null() {
        return failure(errno().max(1));
    }
    // SAFETY: the answer is NUL-terminated, and the lock keeps it in place.
    unsafe { Reply::default().text(text) }.send()
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_getlogin() -> i64 {
    // SAFETY: no arguments.
    name(|| unsafe { libc::getlogin() })
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_ttyname(fd: i32) -> i64 {
    // SAFETY: no pointers.
    name(|| unsafe { libc::ttyname(fd) })
}
