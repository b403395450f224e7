//! Keeps glibc's heap small.

use std::ffi::c_int;
use std::time::Duration;

use tokio::time::sleep;

const INTERVAL: Duration = Duration::from_secs(10);

// SAFETY: these are their signatures in malloc.h. They take the allocator's locks, and touch no memory that is in use.
unsafe extern "C" {
    safe fn malloc_trim(spare: usize) -> c_int;
    safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
}

/// Has all threads share one heap, since each more has its own gaps. It must come before there is a second thread.
pub fn share() {
    const M_ARENA_MAX: c_int = -8;
    mallopt(M_ARENA_MAX, 1);
}

/// By itself, glibc keeps whatever lies below a block that is still in use.
pub(crate) async fn trim() {
    loop {
        sleep(INTERVAL).await;
        malloc_trim(0);
    }
}
