//! Gives freed memory back to the system. By itself, glibc keeps whatever lies below a block that is still in use.

use std::time::Duration;

use tokio::time::sleep;

const INTERVAL: Duration = Duration::from_secs(10);

// SAFETY: this is its signature in malloc.h. It takes the allocator's locks, and touches only memory that is free.
unsafe extern "C" {
    safe fn malloc_trim(spare: usize) -> std::ffi::c_int;
}

pub async fn trim() {
    loop {
        sleep(INTERVAL).await;
        malloc_trim(0);
    }
}
