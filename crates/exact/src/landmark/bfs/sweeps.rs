//! Bellman–Ford on 32 columns at once, sweeping back and forth along a breadth-first order.
//!
//! One sweep carries a distance along any path that keeps to the sweep's direction, however long.

use std::ops::Range;

use graphsieve_graph::Node;

use super::{Context, GROUP, Seed};
use crate::landmark::Result;
use crate::landmark::memory::Pages;
use crate::landmark::table::{Table, write_cells};

/// Not reached, or too far for 16 bits.
const FAR: u16 = u16::MAX;

/// With more visits to the average node, one queue for each column is faster.
const MOST_VISITS: usize = 40;

/// The graph, renumbered in breadth-first order so that a sweep reads memory in order.
pub(super) struct Sweeps<'a> {
    context: &'a Context<'a>,
    positions: Vec<Node>,
    offsets: Vec<usize>,
    targets: Vec<Node>,
    distances: Pages<[u16; GROUP]>,
    /// Whether a neighbour has changed since the node's last visit.
    stale: Vec<bool>,
}

impl<'a> Sweeps<'a> {
    pub fn new(context: &'a Context<'a>) -> Result<Self> {
        let (graph, nodes) = (context.graph, context.graph.node_count());
        let order = || context.components.iter().flatten();
        let mut positions = vec![0; nodes];
        order().zip(0..).for_each(|(&node, position)| positions[node as usize] = position);
        let (mut offsets, mut targets) = (vec![0], Vec::with_capacity(graph.targets().len()));
        for &node in order() {
            targets.extend(graph.neighbors(node).iter().map(|&v| positions[v as usize]));
            offsets.push(targets.len());
        }
        let (distances, stale) = (Pages::zeroed(nodes as u64)?, vec![false; nodes]);
        Ok(Self { context, positions, offsets, targets, distances, stale })
    }

    /// Fills a group of columns, and returns whether the distances fitted. Gives up with `None`
    /// if sweeping does not suit the graph.
    pub fn fill(
        &mut self,
        seeds: &[Seed],
        table: &mut Table,
        columns: Range<usize>,
    ) -> Option<bool> {
        self.distances.fill([FAR; GROUP]);
        for seed in seeds {
            let at = self.positions[seed.node as usize] as usize;
            self.distances[at][seed.columns.clone()].fill(0);
            let neighbors = &self.targets[self.offsets[at]..self.offsets[at + 1]];
            neighbors.iter().for_each(|&v| self.stale[v as usize] = true);
        }
        self.context.simd.run(
            #[inline(always)]
            |_| {
                self.settle()?;
                let rows = table.cells.chunks_exact_mut(table.stride).zip(&table.places);
                let mut fitted = true;
                for ((row, place), &at) in rows.zip(&self.positions) {
                    let (mut cells, mut saturated) = ([0; GROUP], false);
                    for (cell, &distance) in cells.iter_mut().zip(&self.distances[at as usize]) {
                        let offset = u32::from(distance).wrapping_sub(place.base);
                        *cell = if distance == FAR { 0 } else { offset };
                        saturated |= distance == FAR - 1;
                    }
                    // Anything further looks as if it had not been reached.
                    if saturated {
                        return None;
                    }
                    fitted &= write_cells(table.width, row, columns.start, &cells[..columns.len()]);
                }
                Some(fitted)
            },
        )
    }

    #[inline(always)]
    fn settle(&mut self) -> Option<()> {
        let Self { offsets, targets, stale, .. } = self;
        let (distances, stale) = (&mut self.distances[..], &mut stale[..]);
        let (nodes, mut work, mut backwards) = (stale.len(), 0, true);
        while stale.contains(&true) {
            for step in 0..nodes {
                let at = if backwards { nodes - 1 - step } else { step };
                if !stale[at] {
                    continue;
                }
                stale[at] = false;
                work += 1;
                let neighbors = &targets[offsets[at]..offsets[at + 1]];
                let (old, mut new) = (distances[at], distances[at]);
                for &v in neighbors {
                    for (new, through) in new.iter_mut().zip(&distances[v as usize]) {
                        *new = through.saturating_add(1).min(*new);
                    }
                }
                if new.iter().zip(old).fold(false, |any, (&new, old)| any | (new != old)) {
                    distances[at] = new;
                    neighbors.iter().for_each(|&v| stale[v as usize] = true);
                }
            }
            // Passing over a node costs a fraction of a visit.
            work += nodes / 8;
            if work > MOST_VISITS * nodes {
                return None;
            }
            backwards = !backwards;
        }
        Some(())
    }
}
