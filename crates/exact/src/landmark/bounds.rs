//! The two bounds, from two rows of a table.

use graphsieve_graph::Node;

use super::table::{Table, Width};

/// What an index proves about two connected nodes: `lower ≤ distance ≤ upper`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// Bourgain's bound: the largest difference between two coordinates, and at least 1 for
    /// different nodes.
    pub lower: u32,
    /// Das Sarma's bound: the shortest way through a landmark.
    pub upper: u32,
}

impl Bounds {
    /// The distance, if the bounds meet.
    pub fn distance(self) -> Option<u32> {
        (self.lower == self.upper).then_some(self.lower)
    }
}

/// The extremes over the columns, for cells `a` and `b`.
#[derive(Clone, Copy)]
struct Extremes {
    least_sum: i64,
    least_difference: i64,
    greatest_difference: i64,
}

/// Defines the scan for one type of vector lane. `$cells` lists the cells in `$bytes` bytes.
/// The compiler drops whichever extremes the caller does not use.
macro_rules! scan {
    ($name:ident, $unsigned:ty, $signed:ty, $bytes:literal, |$raw:ident| $cells:expr) => {
        #[inline(always)]
        fn $name(a: &[u8], b: &[u8]) -> Extremes {
            const LANES: usize = 64 / $bytes;
            #[inline(always)]
            fn take(
                extremes: (&mut $unsigned, &mut $signed, &mut $signed),
                raw: [[u8; $bytes]; 2],
            ) {
                let cells = |$raw: [u8; $bytes]| $cells;
                let (a, b) = (cells(raw[0]), cells(raw[1]));
                for at in 0..a.len() {
                    let difference = a[at].wrapping_sub(b[at]) as $signed;
                    *extremes.0 = a[at].wrapping_add(b[at]).min(*extremes.0);
                    *extremes.1 = difference.min(*extremes.1);
                    *extremes.2 = difference.max(*extremes.2);
                }
            }
            let (a_lines, a_rest) = a.as_chunks::<$bytes>().0.as_chunks::<LANES>();
            let (b_lines, b_rest) = b.as_chunks::<$bytes>().0.as_chunks::<LANES>();
            let mut sums = [<$unsigned>::MAX; LANES];
            let (mut lows, mut highs) = ([<$signed>::MAX; LANES], [<$signed>::MIN; LANES]);
            for (a, b) in a_lines.iter().zip(b_lines) {
                for at in 0..LANES {
                    take((&mut sums[at], &mut lows[at], &mut highs[at]), [a[at], b[at]]);
                }
            }
            let (mut sum, mut low, mut high) = (sums[0], lows[0], highs[0]);
            for at in 0..LANES {
                (sum, low, high) = (sum.min(sums[at]), low.min(lows[at]), high.max(highs[at]));
            }
            for (&a, &b) in a_rest.iter().zip(b_rest) {
                take((&mut sum, &mut low, &mut high), [a, b]);
            }
            Extremes {
                least_sum: sum as i64,
                least_difference: low as i64,
                greatest_difference: high as i64,
            }
        }
    };
}

scan!(scan_nibbles, u8, i8, 1, |raw| [raw[0] & 15, raw[0] >> 4]);
scan!(scan_bytes, u8, i8, 1, |raw| raw);
scan!(scan_shorts, u16, i16, 2, |raw| [u16::from_le_bytes(raw)]);
scan!(scan_words, u64, i64, 4, |raw| [u64::from(u32::from_le_bytes(raw))]);

/// The bounds for different nodes of one component. The upper one holds if each column has one
/// source there. A bound that is not asked for is trivial, and costs nothing.
#[inline(always)]
pub(super) fn compare<const LOWER: bool, const UPPER: bool>(
    table: &Table,
    u: Node,
    v: Node,
) -> Bounds {
    let (a, b) = (table.row(u), table.row(v));
    let extremes = match table.width {
        Width::Nibble => scan_nibbles(a, b),
        Width::Byte => scan_bytes(a, b),
        Width::Short => scan_shorts(a, b),
        Width::Word => scan_words(a, b),
    };
    let [base_u, base_v] = [u, v].map(|node| i64::from(table.places[node as usize].base));
    let shift = base_u - base_v;
    let lower = (extremes.greatest_difference + shift).max(-(extremes.least_difference + shift));
    let narrow = |bound: i64| bound.clamp(1, u32::MAX.into()) as u32;
    Bounds {
        lower: if LOWER { narrow(lower) } else { 1 },
        upper: if UPPER { narrow(extremes.least_sum + base_u + base_v) } else { u32::MAX },
    }
}
