//! Turning lists of nodes into bit rows.

/// This many columns are compared with each entry at once. That needs no table over all nodes,
/// which on a large graph would miss the cache.
const LANES: usize = 16;

/// The nodes that the bits of a row stand for.
///
/// Its methods are inlined into the caller, which is compiled for the processor's instruction set.
#[derive(Debug, Default)]
pub struct Columns {
    nodes: Vec<u32>,
    /// Few columns, padded with an id that no node has.
    lanes: [u32; LANES],
    /// The bit of each lane.
    bits: [u32; LANES],
    /// With more columns: for each node, its column plus one, or 0.
    slots: Vec<u32>,
    flags: Vec<u8>,
}

impl Columns {
    /// Chooses the columns: distinct nodes below `node_count`, which `fill` appends.
    #[inline(always)]
    pub fn choose(&mut self, node_count: usize, fill: impl FnOnce(&mut Vec<u32>)) {
        if self.nodes.len() > LANES {
            self.nodes.iter().for_each(|&node| self.slots[node as usize] = 0);
        }
        self.nodes.clear();
        fill(&mut self.nodes);
        if self.nodes.len() <= LANES {
            self.lanes = std::array::from_fn(|lane| *self.nodes.get(lane).unwrap_or(&u32::MAX));
            self.bits = std::array::from_fn(|lane| 1 << lane);
            return;
        }
        if self.slots.is_empty() {
            self.slots = vec![0; node_count];
        }
        self.nodes.iter().zip(1..).for_each(|(&node, slot)| self.slots[node as usize] = slot);
        self.flags.resize(1 + self.nodes.len().next_multiple_of(64), 0);
    }

    /// The node of each column.
    #[inline(always)]
    pub fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    /// Sets `row` to the columns that are in `list`, all of which lie within `row`. Words past the
    /// last column stay as they are.
    #[inline(always)]
    pub fn write(&mut self, list: &[u32], row: &mut [u64]) {
        if self.nodes.len() <= LANES {
            let (lanes, mut found) = (self.lanes, [0u32; LANES]);
            for &node in list {
                // Without this, the compiler lays its vectors along the list, which is too short.
                std::hint::black_box(());
                for lane in 0..LANES {
                    found[lane] |= if lanes[lane] == node { u32::MAX } else { 0 };
                }
            }
            row[0] =
                found.iter().zip(self.bits).fold(0, |row, (found, bit)| row | found & bit).into();
            return;
        }
        // Bytes need no test for absent nodes, and no read before the write.
        let (flags, slots) = (&mut self.flags[..], &self.slots[..]);
        list.iter().for_each(|&node| flags[slots[node as usize] as usize] = 1);
        for (word, flags) in row.iter_mut().zip(flags[1..].as_chunks_mut::<64>().0) {
            *word = 0;
            for (at, &eight) in flags.as_chunks::<8>().0.iter().enumerate() {
                let packed = u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
                *word |= packed << (8 * at);
            }
            *flags = [0; 64];
        }
    }
}
