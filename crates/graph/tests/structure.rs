//! Construction, conversion and derived graphs, against their definitions.

use std::collections::BTreeSet;

use graphsieve_graph::petgraph::csr::Csr;
use graphsieve_graph::petgraph::graph::{DiGraph, NodeIndex, UnGraph};
use graphsieve_graph::petgraph::graphmap::UnGraphMap;
use graphsieve_graph::petgraph::matrix_graph::UnMatrix;
use graphsieve_graph::petgraph::stable_graph::StableUnGraph;
use graphsieve_graph::petgraph::{Undirected, algo};
use graphsieve_graph::{Direction, Graph, GraphError, Mapped, Node};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const NODES: u32 = 24;

fn arcs() -> impl Strategy<Value = Vec<(Node, Node)>> {
    prop::collection::vec((0..NODES, 0..NODES), 0..150)
}

fn simple(arcs: impl IntoIterator<Item = (Node, Node)>) -> BTreeSet<(Node, Node)> {
    arcs.into_iter().filter(|(u, v)| u != v).map(|(u, v)| (u.min(v), u.max(v))).collect()
}

fn mapped_edges<Id: Copy>(graph: &Mapped<Id>, index: fn(Id) -> usize) -> BTreeSet<(Node, Node)> {
    simple(graph.edges().map(|(u, v)| (index(graph.id(u)) as Node, index(graph.id(v)) as Node)))
}

#[test]
fn an_unknown_node_is_an_error() {
    let expected = GraphError::UnknownNode { node: 2, node_count: 2 };
    assert_eq!(Graph::from_edges(2, [(0, 2)]), Err(expected.clone()));
    assert_eq!(Graph::from_edges(2, []).unwrap().induced(&[2]).err(), Some(expected));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_petgraph_type_maps_back(arcs in arcs(), hole in 0..NODES) {
        let expected = simple(arcs.clone());
        let plain = Graph::from_petgraph(&UnGraph::<(), ()>::from_edges(&arcs));
        prop_assert_eq!(&mapped_edges(&plain, NodeIndex::index), &expected);
        let cleaning = plain.cleaning();
        prop_assert_eq!(cleaning.loops_dropped, arcs.iter().filter(|(u, v)| u == v).count());
        prop_assert_eq!(cleaning.loops_dropped + cleaning.repeats_merged + expected.len(), arcs.len());
        prop_assert_eq!(&*Graph::from_petgraph(&plain.to_petgraph()), &*plain);

        let map = Graph::from_petgraph(&UnGraphMap::<u32, ()>::from_edges(&arcs));
        prop_assert_eq!(&mapped_edges(&map, |id| id as usize), &expected);

        let mut csr = Csr::<(), (), Undirected>::with_nodes(NODES as usize);
        let mut stable = StableUnGraph::<(), ()>::default();
        let mut matrix = UnMatrix::<(), ()>::default();
        let ids: Vec<_> = (0..NODES).map(|_| (stable.add_node(()), matrix.add_node(()))).collect();
        for &(u, v) in &expected {
            csr.add_edge(u, v, ());
            stable.add_edge(ids[u as usize].0, ids[v as usize].0, ());
            matrix.add_edge(ids[u as usize].1, ids[v as usize].1, ());
        }
        let csr = Graph::from_petgraph(&csr);
        prop_assert_eq!(&mapped_edges(&csr, |id| id as usize), &expected);
        prop_assert_eq!(csr.cleaning().repeats_merged, 0);

        stable.remove_node(ids[hole as usize].0);
        matrix.remove_node(ids[hole as usize].1);
        let expected = simple(expected.into_iter().filter(|&(u, v)| u != hole && v != hole));
        let (stable, matrix) = (Graph::from_petgraph(&stable), Graph::from_petgraph(&matrix));
        prop_assert_eq!((stable.node_count(), matrix.node_count()), (23, 23));
        prop_assert_eq!(stable.node(ids[hole as usize].0), None);
        prop_assert_eq!(&mapped_edges(&stable, NodeIndex::index), &expected);
        prop_assert_eq!(&mapped_edges(&matrix, NodeIndex::index), &expected);
    }

    #[test]
    fn directed_graphs_follow_the_chosen_rule(arcs in arcs()) {
        let theirs = DiGraph::<(), ()>::from_edges(&arcs);
        let edges = |rule| mapped_edges(&Graph::from_directed_petgraph(&theirs, rule), NodeIndex::index);
        let mutual = arcs.iter().copied().filter(|&(u, v)| arcs.contains(&(v, u)));
        prop_assert_eq!(edges(Direction::Both), simple(mutual));
        prop_assert_eq!(edges(Direction::Either), simple(arcs));
    }

    #[test]
    fn derived_graphs_match_their_definitions(
        arcs in arcs(),
        padding in prop::sample::select(&[0, 600, 9000][..]),
        kept in prop::collection::vec(0..NODES, 0..12),
    ) {
        let graph = Graph::from_edges(NODES as usize + padding, arcs.clone()).unwrap();
        let inside = arcs.into_iter().filter(|(u, v)| kept.contains(u) && kept.contains(v));
        prop_assert_eq!(mapped_edges(&graph.induced(&kept).unwrap(), |id| id as usize), simple(inside));
        let components = graph.components();
        prop_assert_eq!(components.count(), algo::connected_components(&graph.to_petgraph()));
        prop_assert!(graph.edges().all(|(u, v)| components.labels()[u as usize] == components.labels()[v as usize]));
        if padding < 1000 {
            let opposite = Graph::from_predicate(graph.node_count(), |u, v| !graph.has_edge(u, v));
            prop_assert_eq!(graph.complement(), opposite);
        }
    }

    #[test]
    fn cores_match_repeated_deletion(arcs in arcs()) {
        let graph = Graph::from_edges(NODES as usize, arcs).unwrap();
        let mut expected = vec![0; NODES as usize];
        let mut alive: BTreeSet<Node> = graph.nodes().collect();
        for k in 1..NODES {
            let degree = |v, alive: &BTreeSet<Node>| graph.neighbors(v).iter().filter(|u| alive.contains(u)).count();
            while let Some(&v) = alive.iter().find(|&&v| degree(v, &alive) < k as usize) {
                alive.remove(&v);
            }
            alive.iter().for_each(|&v| expected[v as usize] = k);
        }
        let peeled = graph.degeneracy();
        prop_assert_eq!(&peeled.core_numbers, &expected);
        prop_assert_eq!(peeled.order.iter().collect::<BTreeSet<_>>().len(), NODES as usize);
        for (at, &v) in peeled.order.iter().enumerate() {
            let later = peeled.order[at..].iter().filter(|&&u| graph.has_edge(u, v)).count();
            prop_assert!(later <= expected[v as usize] as usize);
        }
    }
}
