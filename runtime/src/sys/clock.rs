//! Clocks, processor time and the local time zone.

use super::memory::Reply;
use super::{clear_errno, deliver, errno, failure, filled};
use std::time::Duration;

unsafe extern "C" {
    fn tzset();
}

pub fn timespec(duration: Duration) -> libc::timespec {
    libc::timespec { tv_sec: duration.as_secs() as i64, tv_nsec: duration.subsec_nanos().into() }
}

/// In nanoseconds, like every time here that is not named as seconds.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn weft_sys_clock(clock: i32) -> i64 {
    // SAFETY: `timespec` is plain data, and is what the call fills.
    let time = unsafe { filled(|time| libc::clock_gettime(clock, time)) };
    time.map_or(0, |time| time.tv_sec * 1_000_000_000 + time.tv_nsec)
}

#[unsafe(no_mangle)]
extern "C" fn weft_sys_sleep(nanoseconds: u64) -> i64 {
    std::thread::sleep(Duration::from_nanos(nanoseconds));
    0
}

/// Fills `times` with the user and the system time.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_usage(who: i32, times: *mut i64) -> i64 {
    let nanoseconds = |time: libc::timeval| time.tv_sec * 1_000_000_000 + time.tv_usec * 1000;
    let fields = |usage: libc::rusage| [usage.ru_utime, usage.ru_stime].map(nanoseconds);
    // SAFETY: `rusage` is plain data; Note [Calls].
    unsafe { deliver(times, filled(|usage| libc::getrusage(who, usage)).map(fields)) }
}

fn break_down(
    seconds: i64,
    convert: unsafe extern "C" fn(*const i64, *mut libc::tm) -> *mut libc::tm,
) -> Result<libc::tm, i64> {
    // SAFETY: `tm` is plain data, and is what both conversions fill. glibc locks the zone's state.
    unsafe {
        tzset();
        filled(|fields| if convert(&seconds, fields).is_null() { -1 } else { 0 })
    }
}

/// Replies with the local zone at an instant: seconds east of UTC, whether it is summer time, and its name.
#[unsafe(no_mangle)]
extern "C" fn weft_sys_local_zone(seconds: i64) -> i64 {
    match break_down(seconds, libc::localtime_r) {
        // SAFETY: glibc never frees the name of a zone.
        Ok(local) => unsafe {
            Reply::default().number(local.tm_gmtoff).number(local.tm_isdst).text(local.tm_zone)
        }
        .send(),
        Err(failed) => failed,
    }
}

/// Replies with the instant at which local clocks show what UTC shows at `seconds`.
#[unsafe(no_mangle)]
extern "C" fn weft_sys_local_instant(seconds: i64, summer_time: i32) -> i64 {
    let mut fields = match break_down(seconds, libc::gmtime_r) {
        Ok(fields) => libc::tm { tm_isdst: summer_time, ..fields },
        Err(failed) => return failed,
    };
    clear_errno();
    // SAFETY: the fields are a local.
    match unsafe { libc::mktime(&mut fields) } {
        -1 if errno() == libc::EOVERFLOW => failure(libc::EOVERFLOW),
        instant => Reply::default().number(instant).send(),
    }
}
