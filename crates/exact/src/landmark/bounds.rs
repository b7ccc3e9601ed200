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

/// The least of `term` over two rows, taken `BYTES` at a time and `LANES` of those to a vector.
#[inline(always)]
fn least<T: Ord + Copy + Into<i64>, const BYTES: usize, const LANES: usize>(
    rows: [&[u8]; 2],
    most: T,
    term: impl Fn([u8; BYTES], [u8; BYTES]) -> T,
) -> i64 {
    let (a_lines, a_rest) = rows[0].as_chunks::<BYTES>().0.as_chunks::<LANES>();
    let (b_lines, b_rest) = rows[1].as_chunks::<BYTES>().0.as_chunks::<LANES>();
    let mut lanes = [most; LANES];
    for (&a, &b) in a_lines.iter().zip(b_lines) {
        let mut terms = [most; LANES];
        for at in 0..LANES {
            terms[at] = term(a[at], b[at]);
        }
        for at in 0..LANES {
            lanes[at] = lanes[at].min(terms[at]);
        }
    }
    let mut least = most;
    for lane in lanes {
        least = least.min(lane);
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        least = least.min(term(a, b));
    }
    least.into()
}

/// The least sum of two cells in one column.
#[inline(always)]
fn least_sum(width: Width, rows: [&[u8]; 2]) -> i64 {
    let (short, word) = (u16::from_le_bytes, |raw| i64::from(u32::from_le_bytes(raw)));
    match width {
        Width::Nibble => least::<_, 1, 64>(rows, u8::MAX, |[a], [b]| {
            ((a & 15) + (b & 15)).min((a >> 4) + (b >> 4))
        }),
        Width::Byte => least::<_, 1, 64>(rows, u8::MAX, |[a], [b]| a.wrapping_add(b)),
        Width::Short => least::<_, 2, 32>(rows, u16::MAX, |a, b| short(a).wrapping_add(short(b))),
        Width::Word => least::<_, 4, 16>(rows, i64::MAX, |a, b| word(a) + word(b)),
    }
}

/// The least difference, the first row's cell less the second's.
#[inline(always)]
fn least_difference(width: Width, rows: [&[u8]; 2]) -> i64 {
    let (short, word) = (i16::from_le_bytes, |raw| i64::from(u32::from_le_bytes(raw)));
    let less = |a: u8, b: u8| a.wrapping_sub(b).cast_signed();
    match width {
        Width::Nibble => least::<_, 1, 64>(rows, i8::MAX, |[a], [b]| {
            less(a & 15, b & 15).min(less(a >> 4, b >> 4))
        }),
        Width::Byte => least::<_, 1, 64>(rows, i8::MAX, |[a], [b]| less(a, b)),
        Width::Short => least::<_, 2, 32>(rows, i16::MAX, |a, b| short(a).wrapping_sub(short(b))),
        Width::Word => least::<_, 4, 16>(rows, i64::MAX, |a, b| word(a) - word(b)),
    }
}

/// The bounds for different nodes of one component. The upper one holds if each column has one
/// source there. A bound that is not asked for is trivial, and costs nothing.
#[inline(always)]
pub(super) fn compare<const LOWER: bool, const UPPER: bool>(
    table: &Table,
    u: Node,
    v: Node,
) -> Bounds {
    let (a, b) = (table.row(u), table.row(v));
    let [base_u, base_v] = [u, v].map(|node| i64::from(table.places[node as usize].base));
    let narrow = |bound: i64| bound.clamp(1, u32::MAX.into()) as u32;
    let mut bounds = Bounds { lower: 1, upper: u32::MAX };
    if UPPER {
        bounds.upper = narrow(least_sum(table.width, [a, b]) + base_u + base_v);
    }
    if LOWER {
        let v_further = base_v - base_u - least_difference(table.width, [a, b]);
        let u_further = base_u - base_v - least_difference(table.width, [b, a]);
        bounds.lower = narrow(v_further.max(u_further));
    }
    bounds
}
