//! A graph with features, classes and splits, from a `.npz` file.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use graphsieve_graph::{Cleaning, Direction, Graph, GraphBuilder, Node};
use ndarray::{Array2, ArrayD, Axis, Ix2};

use crate::npz::{Npz, fault};
use crate::{Result, RewireError};

const MASKS: [&str; 3] = ["train_masks", "val_masks", "test_masks"];

/// The class of a node that has none. It is never trained on, scored or counted in homophily.
pub const UNLABELLED: u32 = u32::MAX;

/// Three disjoint sets of nodes, each in increasing order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// The nodes to train on.
    pub train: Vec<Node>,
    /// The nodes that choose the model.
    pub validation: Vec<Node>,
    /// The nodes that score it.
    pub test: Vec<Node>,
}

/// A data set for node classification. Node `v` is row `v` of the arrays.
///
/// | Array | Shape | Holds |
/// |---|---|---|
/// | `node_features` | n × f | finite numbers |
/// | `node_labels` | n | classes from 0; −1 or NaN for an [unlabelled](UNLABELLED) node |
/// | `edges` | m × 2, or 2 × m | node ids; either direction, or both |
/// | `train_masks`, `val_masks`, `test_masks` | s × n, n × s, or n | true for each split's nodes |
#[derive(Debug, Clone, PartialEq)]
pub struct LabelledGraph {
    /// The simple undirected graph.
    pub graph: Graph,
    /// A row for each node.
    pub features: Array2<f32>,
    /// Each node's class, or [`UNLABELLED`].
    pub classes: Vec<u32>,
    /// The splits, in the file's order.
    pub splits: Vec<Split>,
    /// The loops and repeats that were removed.
    pub cleaning: Cleaning,
}

impl LabelledGraph {
    /// Reads a `.npz` file, compressed or not. Any fault gives an error that names the array.
    ///
    /// ```no_run
    /// let cora = graphsieve_rewire::LabelledGraph::read("cora.npz")?;
    /// println!("{} classes, {} splits", cora.class_count(), cora.splits.len());
    /// # Ok::<(), graphsieve_rewire::RewireError>(())
    /// ```
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_from(BufReader::new(File::open(path)?))
    }

    /// Like [`read`](Self::read), from any stream.
    pub fn read_from(stream: impl Read + Seek) -> Result<Self> {
        let mut npz = Npz::new(stream)?;
        let features = features(npz.array("node_features", |x| x as f32)?)?;
        let nodes = features.nrows();
        let classes = classes(&npz.array("node_labels", |x| x)?, nodes)?;
        let (graph, cleaning) = graph(npz.array("edges", |x| x)?, nodes, Direction::Either)?;
        let [train, validation, test] =
            MASKS.map(|name| masks(name, npz.array(name, |x| x)?, nodes));
        let splits = splits([train?, validation?, test?])?;
        Ok(Self { graph, features, classes, splits, cleaning })
    }

    /// Only the graph and the classes, from a file that need not have features or masks.
    /// `direction` says which rows of `edges` make an edge.
    pub fn read_classes(path: impl AsRef<Path>, direction: Direction) -> Result<(Graph, Vec<u32>)> {
        let mut npz = Npz::new(BufReader::new(File::open(path)?))?;
        let labels = npz.array("node_labels", |x| x)?;
        let nodes = labels.shape().first().copied().unwrap_or(0);
        let classes = classes(&labels, nodes)?;
        Ok((graph(npz.array("edges", |x| x)?, nodes, direction)?.0, classes))
    }

    /// One more than the largest class.
    pub fn class_count(&self) -> usize {
        let known = self.classes.iter().filter(|&&class| class != UNLABELLED);
        known.max().map_or(0, |&largest| largest as usize + 1)
    }
}

fn wrong_shape(name: &'static str, shape: &[usize], expected: &str) -> RewireError {
    fault(name, format_args!("has the shape {shape:?}; expected {expected}"))
}

fn index_below(value: f64, end: usize) -> Option<u32> {
    (value.fract() == 0.0 && (0.0..end as f64).contains(&value)).then_some(value as u32)
}

fn features(array: ArrayD<f32>) -> Result<Array2<f32>> {
    const NAME: &str = "node_features";
    let wrong = wrong_shape(NAME, array.shape(), "a row of features for each node");
    let features =
        array.into_dimensionality::<Ix2>().ok().filter(|rows| rows.ncols() > 0).ok_or(wrong)?;
    match features.iter().position(|value| !value.is_finite()) {
        Some(at) => {
            Err(fault(NAME, format_args!("is not finite in row {}", at / features.ncols())))
        }
        None => Ok(features),
    }
}

fn classes(array: &ArrayD<f64>, nodes: usize) -> Result<Vec<u32>> {
    const NAME: &str = "node_labels";
    if array.shape() != [nodes] && array.shape() != [nodes, 1] {
        let expected = format!("[{nodes}], one for each row of `node_features`");
        return Err(wrong_shape(NAME, array.shape(), &expected));
    }
    let end = nodes.max(1 << 12);
    let class = |(node, &value): (usize, &f64)| {
        if value == -1.0 || value.is_nan() {
            return Ok(UNLABELLED);
        }
        index_below(value, end).ok_or_else(|| {
            let expected = format!("a whole number from 0, under {end}, or -1 for none");
            fault(NAME, format_args!("gives node {node} the class {value}; expected {expected}"))
        })
    };
    array.iter().enumerate().map(class).collect()
}

fn graph(array: ArrayD<f64>, nodes: usize, direction: Direction) -> Result<(Graph, Cleaning)> {
    const NAME: &str = "edges";
    let rows = match array.shape() {
        [_, 2] | [0] => array,
        [2, _] => array.reversed_axes(),
        shape => return Err(wrong_shape(NAME, shape, "two nodes for each edge")),
    };
    let end = |(at, &value): (usize, &f64)| {
        index_below(value, nodes).ok_or_else(|| {
            let edge = at / 2;
            fault(
                NAME,
                format_args!(
                    "names the unknown node {value} in edge {edge}; there are {nodes} nodes, from 0"
                ),
            )
        })
    };
    let ends: Vec<Node> = rows.iter().enumerate().map(end).collect::<Result<_>>()?;
    let mut edges = GraphBuilder::new();
    edges.push_chunk(ends.as_chunks().0.to_vec());
    Ok(edges.build(nodes, direction)?)
}

/// The nodes in each row of a mask.
fn masks(name: &'static str, array: ArrayD<f64>, nodes: usize) -> Result<Vec<Vec<Node>>> {
    let rows = match *array.shape() {
        [_, columns] if columns == nodes && nodes > 0 => array,
        [rows, _] if rows == nodes && nodes > 0 => array.reversed_axes(),
        [length] if length == nodes => array.insert_axis(Axis(0)),
        ref shape => return Err(wrong_shape(name, shape, &format!("[splits, {nodes}]"))),
    };
    if let Some(value) = rows.iter().find(|&&value| value != 0.0 && value != 1.0) {
        return Err(fault(name, format_args!("holds {value}; expected only true and false")));
    }
    let members = |row: ndarray::ArrayViewD<'_, f64>| {
        row.iter().zip(0..).filter(|&(&value, _)| value == 1.0).map(|(_, node)| node).collect()
    };
    Ok(rows.outer_iter().map(members).collect())
}

fn splits(masks: [Vec<Vec<Node>>; 3]) -> Result<Vec<Split>> {
    for (earlier, later) in [(0, 1), (0, 2), (1, 2)] {
        let (name, other) = (MASKS[later], MASKS[earlier]);
        let (count, expected) = (masks[later].len(), masks[earlier].len());
        if count != expected {
            return Err(fault(
                name,
                format_args!("has {count} splits, but `{other}` has {expected}"),
            ));
        }
        for (split, (own, others)) in masks[later].iter().zip(&masks[earlier]).enumerate() {
            if let Some(node) = own.iter().find(|node| others.binary_search(node).is_ok()) {
                return Err(fault(
                    name,
                    format_args!("shares node {node} with `{other}` in split {split}"),
                ));
            }
        }
    }
    let [train, validation, test] = masks;
    let split = |((train, validation), test)| Split { train, validation, test };
    Ok(train.into_iter().zip(validation).zip(test).map(split).collect())
}
