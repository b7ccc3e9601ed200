//! Every method against the rules, written out plainly.

use std::collections::VecDeque;

use graphsieve_graph::generate;
use proptest::prelude::*;
use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

fn plain_maximum(graph: &Graph, mut active: Vec<Node>, length: usize) -> Vec<Node> {
    for _ in 0..length {
        let count = |v: Node| active.iter().filter(|&&u| graph.has_edge(u, v)).count();
        let discovered = active.iter().flat_map(|&u| graph.neighbors(u));
        let inactive = discovered.copied().filter(|v| !active.contains(v));
        let Some(best) = inactive.min_by_key(|&v| std::cmp::Reverse(count(v))) else { break };
        active.push(best);
    }
    active
}

fn plain_threshold(graph: &Graph, start: Vec<Node>, length: usize, threshold: u32) -> Vec<Node> {
    let (mut queue, mut queued) = (VecDeque::from(start.clone()), start.clone());
    let (mut result, mut credits) = (start, vec![0; graph.node_count()]);
    for _ in 0..length {
        let Some(u) = queue.pop_front() else { break };
        if !result.contains(&u) {
            result.push(u);
        }
        for &v in graph.neighbors(u) {
            credits[v as usize] += 1;
            if credits[v as usize] == graph.degree(v).min(threshold as usize)
                && !queued.contains(&v)
            {
                queued.push(v);
                queue.push_back(v);
            }
        }
    }
    result
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: prop::test_runner::RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_method_follows_the_rules(
        nodes in prop_oneof![3 => 10..120u32, 1 => 500..700u32],
        degree in 0.0..8.0,
        hub_shares in prop::collection::vec(0.2..1.0, 0..4),
        start in 1..7usize,
        length in 0..14usize,
        threshold in prop::option::of(1..9u32),
        seed: u64,
    ) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let base = generate::gnp(nodes as usize, degree / f64::from(nodes), seed).unwrap();
        let mut edges: Vec<_> = base.edges().collect();
        for share in hub_shares {
            let hub = random.random_range(0..nodes);
            edges.extend((0..nodes).filter(|_| random.random_bool(share)).map(|v| (hub, v)));
        }
        let graph = Graph::from_edges(nodes as usize, edges).unwrap();
        let shape = Shape { start, length, threshold };
        let shortened = |degree| Medium::Sparse(hubs::Lists::with_hubs(&graph, shape, degree));
        let media = [Medium::plain(&graph), Medium::new(&graph, shape), shortened(6), shortened(20)];
        let matrix = dense::Matrix::new(&graph, shape);
        let archs = [Some(pulp::Arch::Scalar), Some(pulp::Arch::new()), avx2()];
        let dense = |arch| Spreader::Dense(dense::Counters::new(&matrix).with_arch(arch));
        let skewed = |degree| Medium::Skewed(skewed::HubRows::new(&graph, shape, degree));
        let climbing = [1, 6, 20].map(skewed).into_iter().filter(|_| threshold.is_none());
        let media: Vec<_> = media.into_iter().chain(climbing).collect();
        let mut spreaders: Vec<_> = media.iter().map(Medium::spreader).collect();
        spreaders.extend(archs.into_iter().flatten().map(dense));
        // So small a table has many collisions.
        let (lists, slots) = (hubs::Lists::with_hubs(&graph, shape, 20), slots::Slots::hashed);
        spreaders.push(Spreader::Sparse(sparse::Tally::new(&lists, slots(nodes as usize / 4))));
        for _ in 0..15 {
            let mut first = vec![random.random_range(0..nodes)];
            first.extend(graph.neighbors(first[0]).sample(&mut random, start - 1));
            let threshold = threshold.map(|most| random.random_range(1..=most));
            let expected = match threshold {
                None => plain_maximum(&graph, first.clone(), length),
                Some(threshold) => plain_threshold(&graph, first.clone(), length, threshold),
            };
            for spreader in &mut spreaders {
                let mut active = first.clone();
                spreader.spread(&mut active, length, threshold);
                prop_assert_eq!(&active, &expected);
            }
        }
    }
}

fn avx2() -> Option<pulp::Arch> {
    #[cfg(target_arch = "x86_64")]
    return pulp::x86::V3::try_new().map(pulp::Arch::V3);
    #[cfg(not(target_arch = "x86_64"))]
    None
}

#[test]
fn hubs_with_100_000_neighbors_get_short_lists() {
    let rim = (3..100_002).map(|v| (v, v + 1));
    let spokes = (3..100_003).flat_map(|v| [(0, v), (1 + v % 2, v)]);
    let graph = Graph::from_edges(100_003, rim.chain(spokes)).unwrap();
    for threshold in [None, Some(5)] {
        let lists = hubs::Lists::new(&graph, Shape { start: 6, length: 10, threshold });
        assert!((0..3).all(|hub| lists.shortlist(hub).unwrap().len() < 40));
    }
}
