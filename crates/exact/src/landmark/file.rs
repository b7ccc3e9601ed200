//! The saved index, and the embedding as a NumPy file.
//!
//! All numbers are little-endian. Every version starts with the magic bytes, the version as 32
//! bits, and a CRC-32 of those twelve bytes. Version 1 goes on with:
//!
//! 1. a header of eight 64-bit words, and its CRC-32;
//! 2. the labels;
//! 3. each node's component and base, as 32 bits each;
//! 4. the table's cells;
//! 5. for landmark sets, the nearest landmarks;
//! 6. a CRC-32 of parts 2 to 5.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use graphsieve_graph::save::{Checksum, Refusal, write_atomically};
use graphsieve_graph::{Labels, MAX_NODES, Node};
use ndarray_npy::WritableElement;
use ndarray_npy::npy::header::{Header, Layout};
use pulp::bytemuck;

use super::memory::Pages;
use super::sets::NearestLandmarks;
use super::table::{Place, Table, Width};
use super::{LandmarkError, LandmarkIndex, Result};
use crate::simd::{Simd, SimdLevel};

const MAGIC: &[u8; 8] = b"GSLANDMK";
const VERSION: u32 = 1;

/// Small enough to stay in the cache between the copy and the checksum.
const PIECE_BYTES: usize = 1 << 18;

fn damaged(cause: &str) -> LandmarkError {
    Refusal::Damaged(cause.into()).into()
}

/// A stream, and the checksum of its current part.
struct Checked<S> {
    stream: S,
    checksum: Checksum,
}

impl<S: Write> Checked<S> {
    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        bytes.chunks(PIECE_BYTES).try_for_each(|piece| {
            self.checksum.update(piece);
            self.stream.write_all(piece)
        })
    }

    fn put_words(&mut self, words: &[u32]) -> io::Result<()> {
        words.chunks(PIECE_BYTES / 4).try_for_each(|piece| {
            let piece: Vec<u32> = piece.iter().map(|word| word.to_le()).collect();
            self.put(bytemuck::cast_slice(&piece))
        })
    }

    fn seal(&mut self) -> io::Result<()> {
        self.stream.write_all(&std::mem::take(&mut self.checksum).finalize().to_le_bytes())
    }
}

impl<S: Read> Checked<S> {
    fn take(&mut self, bytes: &mut [u8]) -> Result<()> {
        for piece in bytes.chunks_mut(PIECE_BYTES) {
            self.stream.read_exact(piece).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => damaged("it is cut short"),
                _ => error.into(),
            })?;
            self.checksum.update(piece);
        }
        Ok(())
    }

    /// Pages cost nothing until they are read into, so a false length cannot exhaust the memory.
    fn take_bytes(&mut self, len: u64) -> Result<Pages<u8>> {
        let mut bytes = Pages::zeroed(len)?;
        self.take(&mut bytes).map(|()| bytes)
    }

    fn verify(&mut self, part: &str) -> Result<()> {
        let (computed, mut saved) = (self.checksum.clone().finalize(), [0; 4]);
        self.take(&mut saved)?;
        self.checksum.reset();
        let matches = computed == u32::from_le_bytes(saved);
        matches
            .then_some(())
            .ok_or_else(|| damaged(&format!("the checksum of its {part} is wrong")))
    }

    fn check_version(&mut self) -> Result<()> {
        let mut start = Vec::new();
        self.stream.by_ref().take(MAGIC.len() as u64).read_to_end(&mut start)?;
        self.checksum.update(&start);
        // One wrong byte is damage, which the checksum then reports.
        if start.iter().zip(MAGIC).filter(|(found, expected)| found != expected).count() > 1 {
            let (expected, found) = ("a landmark index".into(), "something else".into());
            return Err(Refusal::WrongKind { expected, found }.into());
        }
        let mut version = [0; 4];
        self.take(&mut version)?;
        self.verify("start")?;
        match u32::from_le_bytes(version) {
            VERSION => Ok(()),
            0 => Err(damaged("its version is 0")),
            found => Err(Refusal::Newer { found, supported: VERSION }.into()),
        }
    }
}

impl LandmarkIndex {
    /// Saves the index with its labels. A failure or a crash leaves any old file whole.
    ///
    /// ```
    /// # use graphsieve_exact::landmark::LandmarkIndex;
    /// # let folder = tempfile::tempdir()?;
    /// let (graph, path) = (graphsieve_graph::generate::gnm(50, 99, 1)?, folder.path().join("index"));
    /// let index = LandmarkIndex::new(&graph)?;
    /// index.save(&path)?;
    /// assert_eq!(LandmarkIndex::open(&path)?.bounds(3, 4)?, index.bounds(3, 4)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), |file| self.write_to(file))
    }

    /// Opens a saved index. A damaged or newer file gives an error that says which it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_from(BufReader::new(File::open(path)?))
    }

    /// Like [`save`](Self::save), to any stream.
    pub fn write_to(&self, stream: impl Write) -> Result<()> {
        let mut file = Checked { stream, checksum: Checksum::new() };
        let labels = self.labels.to_bytes();
        file.put(MAGIC)?;
        file.put(&VERSION.to_le_bytes())?;
        file.seal()?;
        let header = [
            self.node_count() as u64,
            self.edge_count,
            self.fingerprint,
            self.dimension as u64,
            self.table.columns as u64,
            self.table.width as u64,
            self.nearest.is_some().into(),
            labels.len() as u64,
        ];
        file.put(header.map(u64::to_le_bytes).as_flattened())?;
        file.seal()?;
        file.put(&labels)?;
        let places: Vec<_> = self.table.places.iter().map(|at| [at.component, at.base]).collect();
        file.put_words(places.as_flattened())?;
        file.put(&self.table.cells)?;
        self.nearest.iter().try_for_each(|nearest| file.put_words(&nearest.words))?;
        file.seal()?;
        // A buffer that is dropped here would swallow its error.
        Ok(file.stream.flush()?)
    }

    /// Like [`open`](Self::open), from any stream.
    pub fn read_from(stream: impl Read) -> Result<Self> {
        let mut file = Checked { stream, checksum: Checksum::new() };
        file.check_version()?;
        let mut header = [[0; 8]; 8];
        file.take(header.as_flattened_mut())?;
        file.verify("header")?;
        let [nodes, edge_count, fingerprint, dimension, columns, bits, has_sets, label_bytes] =
            header.map(u64::from_le_bytes);
        let consistent = nodes <= MAX_NODES as u64
            && (1..=columns).contains(&dimension)
            && u32::try_from(columns).is_ok()
            && has_sets <= 1;
        let width = Width::ALL.into_iter().find(|&width| width as u64 == bits && consistent);
        let width = width.ok_or_else(|| damaged("its header describes no index"))?;

        let labels = file.take_bytes(label_bytes)?;
        let place = |words: &[[u8; 4]; 2]| {
            let [component, base] = words.map(u32::from_le_bytes);
            Place { component, base }
        };
        let places = file.take_bytes(8 * nodes)?;
        let places = places.as_chunks().0.as_chunks().0.iter().map(place).collect();
        let mut table = Table::new(width, columns as usize, places)?;
        file.take(&mut table.cells)?;
        let nearest = || NearestLandmarks::new(nodes as usize, dimension as usize);
        let mut nearest = (has_sets == 1).then(nearest).transpose()?;
        if let Some(nearest) = &mut nearest {
            file.take(bytemuck::cast_slice_mut(&mut nearest.words))?;
            nearest.words.iter_mut().for_each(|word| *word = u32::from_le(*word));
        }
        file.verify("content")?;
        if file.stream.read(&mut [0])? > 0 {
            return Err(damaged("it goes on past its end"));
        }
        let labels = Labels::from_bytes(&labels).filter(|labels| labels.len() as u64 == nodes);
        let labels = labels.ok_or_else(|| damaged("its labels are not one for each node"))?;
        let (dimension, simd) = (dimension as usize, Simd::at_most(SimdLevel::Avx512));
        Ok(Self { table, nearest, dimension, labels, fingerprint, edge_count, simd })
    }

    /// Saves the [`embedding`](Self::embedding) as a `.npy` file, a row at a time. It holds
    /// `int32`, so that differences of rows do not wrap.
    pub fn save_embedding(&self, path: impl AsRef<Path>) -> Result<()> {
        let shape = vec![self.node_count(), self.dimension];
        let header =
            Header { type_descriptor: i32::type_descriptor(), layout: Layout::Standard, shape };
        write_atomically(path.as_ref(), |file| {
            header.write(&mut *file).map_err(io::Error::other)?;
            let mut row = vec![0; self.dimension];
            (0..self.node_count() as Node).try_for_each(|node| {
                self.table.read(node, &mut row);
                Ok(file.write_all(bytemuck::cast_slice(&row))?)
            })
        })
    }
}
