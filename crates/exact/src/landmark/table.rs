//! Distances, one row a node, in the narrowest cells that hold them.
//!
//! A cell is the distance less the row's smallest. That difference never exceeds the distance
//! between two landmarks, so where the landmarks are hubs it fits in four bits, however far out
//! the node lies.

use graphsieve_graph::Node;

use super::Result;
use super::memory::Pages;

/// The size of a cell, in bits. Cells are little-endian, and a byte's low half comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Width {
    Nibble = 4,
    Byte = 8,
    Short = 16,
    Word = 32,
}

impl Width {
    pub const ALL: [Self; 4] = [Self::Nibble, Self::Byte, Self::Short, Self::Word];

    /// The largest cell. It leaves room for the sum or difference of two in a vector lane.
    pub fn limit(self) -> u32 {
        match self {
            Self::Nibble => 15,
            Self::Byte => i8::MAX as u32,
            Self::Short => i16::MAX as u32,
            Self::Word => u32::MAX,
        }
    }

    pub fn row_bytes(self, columns: u64) -> u64 {
        columns.saturating_mul(self as u64).div_ceil(8)
    }
}

/// What a row shares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub component: u32,
    /// The distance to the nearest source of any column.
    pub base: u32,
}

#[derive(Debug)]
pub(super) struct Table {
    pub width: Width,
    pub columns: usize,
    pub stride: usize,
    pub places: Vec<Place>,
    pub cells: Pages<u8>,
}

impl Table {
    pub fn new(width: Width, columns: usize, places: Vec<Place>) -> Result<Self> {
        let stride = width.row_bytes(columns as u64);
        let cells = Pages::zeroed(stride.saturating_mul(places.len() as u64))?;
        Ok(Self { width, columns, stride: stride as usize, places, cells })
    }

    /// The bytes that a table takes for each node.
    pub fn node_bytes(width: Width, columns: usize) -> u64 {
        width.row_bytes(columns as u64).saturating_add(size_of::<Place>() as u64)
    }

    #[inline(always)]
    pub fn row(&self, node: Node) -> &[u8] {
        &self.cells[node as usize * self.stride..][..self.stride]
    }

    /// The distance in one cell. It means nothing if no source of the column reaches the node.
    #[inline]
    pub fn get(&self, node: Node, column: usize) -> u32 {
        let row = self.row(node);
        let cell = match self.width {
            Width::Nibble => (row[column / 2] >> (column % 2 * 4) & 15).into(),
            Width::Byte => row[column].into(),
            Width::Short => u16::from_le_bytes(row.as_chunks().0[column]).into(),
            Width::Word => u32::from_le_bytes(row.as_chunks().0[column]),
        };
        self.places[node as usize].base.saturating_add(cell)
    }

    /// The distances in a row's first columns.
    pub fn read(&self, node: Node, distances: &mut [u32]) {
        let (row, base) = (self.row(node), self.places[node as usize].base);
        fn decode(distances: &mut [u32], base: u32, cells: impl Iterator<Item = u32>) {
            distances.iter_mut().zip(cells).for_each(|(to, cell)| *to = base.saturating_add(cell));
        }
        match self.width {
            Width::Nibble => {
                let (pairs, last) = distances.as_chunks_mut::<2>();
                for (pair, byte) in pairs.iter_mut().zip(row) {
                    *pair = [byte & 15, byte >> 4].map(|cell| base.saturating_add(cell.into()));
                }
                decode(last, base, row[pairs.len()..].iter().map(|byte| (byte & 15).into()));
            }
            Width::Byte => decode(distances, base, row.iter().map(|&cell| cell.into())),
            Width::Short => {
                let cells = row.as_chunks().0.iter().map(|&cell| u16::from_le_bytes(cell).into());
                decode(distances, base, cells);
            }
            Width::Word => {
                decode(distances, base, row.as_chunks().0.iter().map(|&c| u32::from_le_bytes(c)));
            }
        }
    }
}

/// Writes cells into a row from an even column on. Returns whether they all fitted.
#[inline(always)]
pub(super) fn write_cells(width: Width, row: &mut [u8], first: usize, cells: &[u32]) -> bool {
    let row = &mut row[first * width as usize / 8..];
    match width {
        Width::Nibble => row.iter_mut().zip(cells.chunks(2)).for_each(|(byte, pair)| {
            *byte = (pair[0] | pair.get(1).map_or(0, |high| high << 4)) as u8;
        }),
        Width::Byte => row.iter_mut().zip(cells).for_each(|(to, &cell)| *to = cell as u8),
        Width::Short => (row.as_chunks_mut().0.iter_mut().zip(cells))
            .for_each(|(to, &cell)| *to = (cell as u16).to_le_bytes()),
        Width::Word => (row.as_chunks_mut().0.iter_mut().zip(cells))
            .for_each(|(to, cell)| *to = cell.to_le_bytes()),
    }
    cells.iter().fold(0, |union, cell| union | cell) <= width.limit()
}
