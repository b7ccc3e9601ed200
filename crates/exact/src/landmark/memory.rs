//! Large arrays that are read at random.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;
use pulp::bytemuck::{self, Pod};

use super::{LandmarkError, Result};

const LINE_BYTES: usize = 64;
/// Below this, a system call and fresh pages cost more than the work on the array.
const LEAST_MAPPED_BYTES: u64 = 1 << 17;

/// A zeroed array that starts on a cache line. A large one asks for huge pages, without which most
/// random reads also miss the address cache.
#[derive(Debug)]
pub(super) struct Pages<T> {
    storage: Storage,
    element: PhantomData<T>,
}

#[derive(Debug)]
enum Storage {
    Mapped(MmapMut),
    /// The array starts at this offset.
    Heap(Vec<u8>, usize),
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(len: u64) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>() as u64);
        let storage = if bytes < LEAST_MAPPED_BYTES {
            let mut padded = vec![0u8; bytes as usize + LINE_BYTES];
            let start = padded.as_ptr().addr().wrapping_neg() % LINE_BYTES;
            padded.truncate(start + bytes as usize);
            Storage::Heap(padded, start)
        } else {
            let map = usize::try_from(bytes).ok().and_then(|bytes| MmapMut::map_anon(bytes).ok());
            let map = map.ok_or(LandmarkError::OutOfMemory(bytes))?;
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            Storage::Mapped(map)
        };
        Ok(Self { storage, element: PhantomData })
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(match &self.storage {
            Storage::Mapped(map) => map,
            Storage::Heap(padded, start) => &padded[*start..],
        })
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(match &mut self.storage {
            Storage::Mapped(map) => map,
            Storage::Heap(padded, start) => &mut padded[*start..],
        })
    }
}
