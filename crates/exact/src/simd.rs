//! Run-time choice of the instruction set.
//!
//! Kernels are plain Rust. [`Simd::run`] compiles a copy of one for each level, so everything
//! that a kernel calls must be `#[inline(always)]`. Only two steps are written per level,
//! because compilers do not reliably find lane masks and shuffles.

use std::fmt;
use std::str::FromStr;

/// A set of vector instructions. Finished results are the same at every level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SimdLevel {
    /// What the compilation target guarantees.
    Portable,
    /// AVX2 with BMI2 (x86-64-v3).
    Avx2,
    /// AVX-512 with vector population count (Ice Lake, Zen 4 and later).
    Avx512,
}

impl SimdLevel {
    const ALL: [Self; 3] = [Self::Portable, Self::Avx2, Self::Avx512];

    /// The best level that this processor runs, which solvers use by default.
    pub fn best() -> Self {
        Simd::at_most(Self::Avx512).level()
    }

    /// Every level that this processor runs.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|&level| level <= Self::best())
    }

    fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for SimdLevel {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let level = Self::ALL.into_iter().find(|level| level.name() == name);
        level.ok_or("expected portable, avx2 or avx512")
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "pulp's macro generates the feature checks and the calls")]
mod tokens {
    pub(crate) use pulp::x86::V3 as Avx2;

    pulp::simd_type! {
        pub(crate) struct Avx512 {
            pub popcnt: "popcnt",
            pub lzcnt: "lzcnt",
            pub bmi1: "bmi1",
            pub bmi2: "bmi2",
            pub avx2: "avx2",
            pub avx512f: "avx512f",
            pub avx512bw: "avx512bw",
            pub avx512dq: "avx512dq",
            pub avx512vl: "avx512vl",
            pub avx512vpopcntdq: "avx512vpopcntdq",
        }
    }
}

/// Proof that the processor runs a level.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Simd {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(tokens::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(tokens::Avx512),
}

/// One word from each of eight bit sets.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Lanes(pub [u64; 8]);

impl Simd {
    pub fn at_most(level: SimdLevel) -> Self {
        let supported = |wanted| match wanted {
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx512 => tokens::Avx512::try_new().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx2 => tokens::Avx2::try_new().map(Self::Avx2),
            _ => None,
        };
        let allowed = SimdLevel::ALL.into_iter().rev().filter(|&wanted| wanted <= level);
        allowed.filter_map(supported).next().unwrap_or(Self::Portable)
    }

    pub fn level(self) -> SimdLevel {
        match self {
            Self::Portable => SimdLevel::Portable,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => SimdLevel::Avx2,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => SimdLevel::Avx512,
        }
    }

    /// Runs `kernel` compiled for this level. Its argument is `self`, as a constant.
    #[inline(always)]
    pub fn run<R>(self, kernel: impl FnOnce(Self) -> R) -> R {
        match self {
            Self::Portable => kernel(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(token) => token.vectorize(
                #[inline(always)]
                move || kernel(Self::Avx2(token)),
            ),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(token) => token.vectorize(
                #[inline(always)]
                move || kernel(Self::Avx512(token)),
            ),
        }
    }

    /// Transposes 64 × 64 bits by swapping ever smaller corners.
    #[inline(always)]
    pub fn transpose(self, block: &mut [u64; 64]) {
        // With the rows as an 8 × 8 grid, corners swap between whole lines of the grid. Turning
        // the grid halfway keeps that so for the small corners.
        let lines: &mut [[u64; 8]; 8] = pulp::bytemuck::cast_mut(block);
        swap_corners::<4, 32>(lines, 0x0000_0000_ffff_ffff);
        swap_corners::<2, 16>(lines, 0x0000_ffff_0000_ffff);
        swap_corners::<1, 8>(lines, 0x00ff_00ff_00ff_00ff);
        self.turn(lines);
        swap_corners::<4, 4>(lines, 0x0f0f_0f0f_0f0f_0f0f);
        swap_corners::<2, 2>(lines, 0x3333_3333_3333_3333);
        swap_corners::<1, 1>(lines, 0x5555_5555_5555_5555);
        self.turn(lines);
    }

    /// Transposes 8 × 8 words.
    #[inline(always)]
    fn turn(self, lines: &mut [[u64; 8]; 8]) {
        #[cfg(target_arch = "x86_64")]
        if let Self::Avx512(tokens::Avx512 { avx512f, .. }) = self {
            let picks = [[0u64, 8, 1, 9, 2, 10, 3, 11], [4, 12, 5, 13, 6, 14, 7, 15]];
            for _ in 0..3 {
                let old = *lines;
                for (at, line) in lines.iter_mut().enumerate() {
                    let (low, high) = (pulp::cast(old[at / 2]), pulp::cast(old[at / 2 + 4]));
                    *line = pulp::cast(avx512f._mm512_permutex2var_epi64(
                        low,
                        pulp::cast(picks[at % 2]),
                        high,
                    ));
                }
            }
            return;
        }
        let old = *lines;
        for (at, word) in lines.as_flattened_mut().iter_mut().enumerate() {
            *word = old[at % 8][at / 8];
        }
    }

    /// Which of eight sets share no member with `other`, and which share at most one.
    #[inline(always)]
    pub fn tally(self, sets: &[Lanes], other: &[u64]) -> (u8, u8) {
        match self {
            Self::Portable => {
                let (mut none, mut at_most_one) = (0, 0);
                for lane in 0..8 {
                    let (mut union, mut occupied_words) = (0u64, 0);
                    for (words, other) in sets.iter().zip(other) {
                        let shared = words.0[lane] & other;
                        union |= shared;
                        occupied_words += u32::from(shared != 0);
                    }
                    let single = (occupied_words <= 1) & (union & union.wrapping_sub(1) == 0);
                    none |= u8::from(union == 0) << lane;
                    at_most_one |= u8::from(single) << lane;
                }
                (none, at_most_one)
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(tokens::Avx2 { avx, avx2, .. }) => {
                let zero = avx._mm256_setzero_si256();
                let (mut none, mut at_most_one) = (0, 0);
                for half in 0..2 {
                    let (mut union, mut spread) = (zero, zero);
                    for (words, &other) in sets.iter().zip(other) {
                        let words = pulp::cast(words.0.as_chunks::<4>().0[half]);
                        let other = avx._mm256_set1_epi64x(other as i64);
                        let shared = avx2._mm256_and_si256(words, other);
                        let first = avx2._mm256_cmpeq_epi64(union, zero);
                        let later = avx2._mm256_andnot_si256(first, shared);
                        spread = avx2._mm256_or_si256(spread, later);
                        union = avx2._mm256_or_si256(union, shared);
                    }
                    let below = avx2._mm256_add_epi64(union, avx._mm256_set1_epi64x(-1));
                    let extra = avx2._mm256_or_si256(spread, avx2._mm256_and_si256(union, below));
                    let empty = pulp::cast(avx2._mm256_cmpeq_epi64(union, zero));
                    let single = pulp::cast(avx2._mm256_cmpeq_epi64(extra, zero));
                    none |= (avx._mm256_movemask_pd(empty) as u8) << (4 * half);
                    at_most_one |= (avx._mm256_movemask_pd(single) as u8) << (4 * half);
                }
                (none, at_most_one)
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(tokens::Avx512 { avx512f, .. }) => {
                let mut counts = avx512f._mm512_setzero_si512();
                for (words, &other) in sets.iter().zip(other) {
                    let other = avx512f._mm512_set1_epi64(other as i64);
                    let shared = avx512f._mm512_and_si512(pulp::cast(words.0), other);
                    #[allow(unsafe_code, reason = "pulp does not wrap this instruction")]
                    // SAFETY: the token exists only where `avx512vpopcntdq` was detected.
                    let shared = unsafe { std::arch::x86_64::_mm512_popcnt_epi64(shared) };
                    counts = avx512f._mm512_add_epi64(counts, shared);
                }
                let one = avx512f._mm512_set1_epi64(1);
                (
                    avx512f._mm512_testn_epi64_mask(counts, counts),
                    avx512f._mm512_cmple_epu64_mask(counts, one),
                )
            }
        }
    }
}

#[inline(always)]
fn swap_corners<const APART: usize, const SHIFT: usize>(
    lines: &mut [[u64; 8]; 8],
    low_columns: u64,
) {
    for pair in 0..4 {
        let top = pair / APART * 2 * APART + pair % APART;
        let (mut upper, mut lower) = (lines[top], lines[top + APART]);
        for (upper, lower) in upper.iter_mut().zip(&mut lower) {
            let difference = (*upper >> SHIFT ^ *lower) & low_columns;
            *upper ^= difference << SHIFT;
            *lower ^= difference;
        }
        (lines[top], lines[top + APART]) = (upper, lower);
    }
}
