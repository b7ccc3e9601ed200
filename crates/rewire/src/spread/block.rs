//! Sets of 512 nodes, and counts for them with one such set, a plane, for each binary digit.

/// Enough for the count of a node in a cascade of up to 32 nodes.
pub(super) const COUNT_PLANES: usize = 5;

/// One bit for each of 512 nodes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Block(pub [u64; 8]);

impl Block {
    #[inline(always)]
    pub fn with(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word = combine(*word, other));
        self
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |union, word| union | word) != 0
    }

    /// The smallest member of a block that has one.
    #[inline(always)]
    pub fn first(&self) -> usize {
        let occupied = (0..8).fold(0u32, |mask, at| mask | u32::from(self.0[at] != 0) << at);
        let word = occupied.trailing_zeros() as usize % 8;
        word * 64 + self.0[word].trailing_zeros() as usize
    }

    #[inline(always)]
    pub fn insert(&mut self, node: usize) {
        self.0[node / 64 % 8] |= 1 << (node % 64);
    }

    /// Adds 1 to the counts of the members, and returns those that overflow.
    #[inline(always)]
    pub fn credit(mut self, planes: &mut [Self]) -> Self {
        for plane in planes {
            (*plane, self) = (plane.with(self, |a, b| a ^ b), plane.with(self, |a, b| a & b));
        }
        self
    }
}

/// Runs an `#[inline(always)]` closure with the instructions of `arch`.
///
/// The bound makes it a `FnOnce` closure. Any other kind is called through a shim, which is not
/// inlined and so is compiled without them.
#[inline(always)]
pub(super) fn vectorized(arch: pulp::Arch, kernel: impl FnOnce()) {
    arch.dispatch(kernel);
}
