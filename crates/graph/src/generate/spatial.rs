//! Models whose nodes have a place: on a ring, in a square, on a grid.

use std::f64::consts::PI;

use rand::RngExt;

use super::sampling::{pair_count, seeded};
use super::{
    Result, check_edges, check_nodes, check_non_negative, check_probability, finish, require,
};
use crate::{Graph, GraphBuilder, Node};

/// The Watts–Strogatz small world: a ring in which each node has its `degree` nearest nodes as
/// neighbours, and each edge's far end moves to a random node with probability `rewire`.
///
/// It has exactly `nodes * degree / 2` edges. O(n + m) expected time and space while `degree`
/// is at most a fixed share of `nodes`.
///
/// ```
/// let ring = graphsieve_graph::generate::watts_strogatz(10, 4, 0.0, 0).unwrap();
/// assert_eq!(ring.neighbors(0), [1, 2, 8, 9]);
/// ```
pub fn watts_strogatz(nodes: usize, degree: usize, rewire: f64, seed: u64) -> Result<Graph> {
    const NONE: usize = usize::MAX;
    check_nodes("nodes", nodes)?;
    check_probability("rewire", rewire)?;
    require(degree.is_multiple_of(2) && degree < nodes.max(1), "degree", || {
        format!("{degree} must be even and less than the {nodes} nodes")
    })?;
    let reach = degree / 2;
    check_edges("degree", nodes as f64 * reach as f64)?;
    let ring = |u: usize| (1..=reach).map(move |step| [u as Node, ((u + step) % nodes) as Node]);
    let mut edges: Vec<[Node; 2]> = (0..nodes).flat_map(ring).collect();

    // The edges that moved to each node, as linked lists of (near end, next entry).
    let (mut first_arrival, mut arrivals) = (vec![NONE; nodes], Vec::<(Node, usize)>::new());
    let mut neighbor_of = vec![Node::MAX; nodes];
    let mut rng = seeded(seed);
    for u in 0..nodes {
        let node = u as Node;
        let own = u * reach..(u + 1) * reach;
        let behind = (1..=reach).map(|step| edges[(u + nodes - step) % nodes * reach + step - 1]);
        let arrived = std::iter::successors(arrivals.get(first_arrival[u]), |a| arrivals.get(a.1));
        let taken = (edges[own.clone()].iter().map(|edge| edge[1]))
            .chain(behind.filter(|edge| edge[1] == node).map(|edge| edge[0]))
            .chain(arrived.map(|arrival| arrival.0))
            .chain([node]);
        let mut free = nodes;
        for v in taken {
            neighbor_of[v as usize] = node;
            free -= 1;
        }
        for [_, far] in &mut edges[own] {
            if free > 0 && rng.random::<f64>() < rewire {
                let mut target = u;
                while neighbor_of[target] == node {
                    target = rng.random_range(0..nodes as Node) as usize;
                }
                (neighbor_of[*far as usize], neighbor_of[target]) = (Node::MAX, node);
                *far = target as Node;
                arrivals.push((node, first_arrival[target]));
                first_arrival[target] = arrivals.len() - 1;
            }
        }
    }
    let mut builder = GraphBuilder::new();
    builder.push_chunk(edges);
    finish(builder, nodes)
}

/// The random geometric graph: uniform points in the unit square, joined when at most `radius`
/// apart. Returns the points too. Nodes are numbered cell by cell, so near points have near ids.
///
/// Only points in touching cells are compared: O(n + m) expected time and space.
///
/// ```
/// let (graph, points) = graphsieve_graph::generate::random_geometric(20, 1.5, 0).unwrap();
/// assert_eq!((graph.edge_count(), points.len()), (190, 20));
/// ```
pub fn random_geometric(nodes: usize, radius: f64, seed: u64) -> Result<(Graph, Vec<[f64; 2]>)> {
    check_nodes("nodes", nodes)?;
    check_non_negative("radius", radius)?;
    check_edges("radius", pair_count(nodes) as f64 * (PI * radius * radius).min(1.0))?;
    let side = ((1.0 / radius) as usize).min(nodes.isqrt()).max(1);
    let cell_of = |point: &[f64; 2]| point.map(|x| ((x * side as f64) as usize).min(side - 1));
    let index_of = |[column, row]: [usize; 2]| row * side + column;

    let mut rng = seeded(seed);
    let drawn: Vec<[f64; 2]> = (0..nodes).map(|_| [rng.random(), rng.random()]).collect();
    let mut starts = vec![0; side * side + 1];
    drawn.iter().for_each(|point| starts[index_of(cell_of(point))] += 1);
    (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
    let mut points = vec![[0.0; 2]; nodes];
    for point in drawn {
        let start = &mut starts[index_of(cell_of(&point))];
        *start -= 1;
        points[*start] = point;
    }

    let mut builder = GraphBuilder::new();
    for (u, point) in points.iter().enumerate() {
        let [column, row] = cell_of(point);
        for row in row..(row + 2).min(side) {
            let first = starts[index_of([column.saturating_sub(1), row])].max(u + 1);
            let end = starts[index_of([(column + 2).min(side), row])];
            for (v, other) in (first..end).zip(&points[first..]) {
                let (dx, dy) = (point[0] - other[0], point[1] - other[1]);
                if dx * dx + dy * dy <= radius * radius {
                    builder.push(u as Node, v as Node);
                }
            }
        }
    }
    Ok((finish(builder, nodes)?, points))
}

/// The grid with the given side lengths, numbered with the last coordinate running fastest.
/// If `periodic`, every side wraps round, which makes a torus. O(n + m) time and space.
///
/// ```
/// let grid = graphsieve_graph::generate::grid(&[2, 3], false).unwrap();
/// assert_eq!(grid.neighbors(1), [0, 2, 4]);
/// ```
pub fn grid(sides: &[usize], periodic: bool) -> Result<Graph> {
    require(!sides.is_empty(), "sides", || "a grid needs at least one side".into())?;
    let nodes = sides.iter().fold(1, |product: usize, &side| product.saturating_mul(side));
    check_nodes("sides", nodes)?;
    let sides: Vec<usize> = sides.iter().rev().copied().filter(|&side| side > 1).collect();
    check_edges("sides", nodes as f64 * sides.len() as f64)?;
    let mut builder = GraphBuilder::new();
    for node in 0..nodes {
        let mut stride = 1;
        for &side in &sides {
            if node / stride % side + 1 < side {
                builder.push(node as Node, (node + stride) as Node);
            } else if periodic {
                builder.push(node as Node, (node - (side - 1) * stride) as Node);
            }
            stride *= side;
        }
    }
    finish(builder, nodes)
}
