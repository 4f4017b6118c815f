//! Terminal settings.

use super::{bytes, filled, restart};
use crate::sys::memory::Reply;

calls! {
    fn weft_sys_tcdrain(fd: i32) = libc::tcdrain(fd);
    fn weft_sys_tcflow(fd: i32, action: i32) = libc::tcflow(fd, action);
    fn weft_sys_tcflush(fd: i32, queue: i32) = libc::tcflush(fd, queue);
    fn weft_sys_tcgetpgrp(fd: i32) = libc::tcgetpgrp(fd);
    fn weft_sys_tcsetpgrp(fd: i32, group: i32) = libc::tcsetpgrp(fd, group);
    fn weft_sys_tcsendbreak(fd: i32, duration: i32) = libc::tcsendbreak(fd, duration);
}

fn settings(fd: i32) -> Result<libc::termios, i64> {
    // SAFETY: `termios` is plain data, and is what the call fills.
    unsafe { filled(|settings| libc::tcgetattr(fd, settings)) }
}

/// Replies with the control characters; the input, output, control and local flags; and the two speeds.
#[unsafe(no_mangle)]
extern "C" fn weft_sys_tcgetattr(fd: i32) -> i64 {
    match settings(fd) {
        Ok(now) => {
            // SAFETY: the settings are a local.
            let (input_speed, output_speed) =
                unsafe { (libc::cfgetispeed(&now), libc::cfgetospeed(&now)) };
            let numbers =
                [now.c_iflag, now.c_oflag, now.c_cflag, now.c_lflag, input_speed, output_speed];
            numbers.into_iter().fold(Reply::default().field(now.c_cc), Reply::number).send()
        }
        Err(failed) => failed,
    }
}

/// Takes the parts that `weft_sys_tcgetattr` gives, and keeps the line discipline.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_sys_tcsetattr(
    fd: i32,
    when: i32,
    characters: *const u8,
    numbers: &[i64; 6],
) -> i64 {
    let mut new = match settings(fd) {
        Ok(now) => now,
        Err(failed) => return failed,
    };
    let (input_speed, output_speed);
    [new.c_iflag, new.c_oflag, new.c_cflag, new.c_lflag, input_speed, output_speed] =
        numbers.map(|field| field as u32);
    // SAFETY: Note [Calls].
    new.c_cc.copy_from_slice(unsafe { bytes(characters, libc::NCCS as i64) });
    // SAFETY: the settings are a local.
    restart(|| unsafe {
        let refused = libc::cfsetispeed(&mut new, input_speed) < 0
            || libc::cfsetospeed(&mut new, output_speed) < 0;
        if refused { -1 } else { libc::tcsetattr(fd, when, &new) }
    })
}
