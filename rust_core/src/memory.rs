//! Hints that hide the wait for memory, which is most of a query's time on a large corpus.
//! Neither can change what a program computes. This is the crate's only unsafe code.

#![allow(unsafe_code)]

/// Start loading an item that will be wanted soon, if there is one.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// A table for random access. On huge pages, its addresses fit the processor's cache of them.
pub fn table<T: Copy>(value: T, length: usize) -> Vec<T> {
    let mut items = Vec::<T>::with_capacity(length);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = items.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let bytes = (length * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: the range lies within the allocation, and this advice keeps its content.
            unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }
    items.resize(length, value);
    items
}
