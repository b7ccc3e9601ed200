//! Which slot each touched node has. On a large graph a table for all nodes misses the cache at
//! every touch, so where a cascade can touch only a few, they are hashed into a small one.

use graphsieve_graph::Node;

pub(super) struct Slots {
    /// Slots, with 0 for none.
    pub table: Vec<u32>,
    /// How far to shift a hash, or `None` if the table is indexed by node.
    shift: Option<u32>,
}

impl Slots {
    pub fn direct(node_count: usize) -> Self {
        Self { table: vec![0; node_count], shift: None }
    }

    /// For cascades that touch at most `most_touched` nodes.
    pub fn hashed(most_touched: usize) -> Self {
        let size = most_touched.saturating_mul(SPARSITY).clamp(2, 1 << 31).next_power_of_two();
        Self { table: vec![0; size], shift: Some(Node::BITS - size.ilog2()) }
    }

    /// Whichever is faster.
    pub fn new(node_count: usize, most_touched: usize) -> Self {
        const CACHED_NODES: usize = 1 << 18;
        match node_count > CACHED_NODES && most_touched < node_count / (8 * SPARSITY) {
            true => Self::hashed(most_touched),
            false => Self::direct(node_count),
        }
    }

    /// Where the table has the node's slot, or would have it. `held` is the node in each slot.
    #[inline(always)]
    pub fn place(&self, node: Node, held: &[Node]) -> usize {
        let Some(shift) = self.shift else { return node as usize };
        let mut at = (node.wrapping_mul(0x9e37_79b9) >> shift) as usize;
        loop {
            let slot = self.table[at] as usize;
            // One branch, which is seldom taken, in place of two that cannot be predicted.
            if std::hint::select_unpredictable(slot == 0, node, held[slot]) == node {
                return at;
            }
            at = (at + 1) & (self.table.len() - 1);
        }
    }
}

/// A hashed table has this many places for each node that could be in it.
const SPARSITY: usize = 8;
