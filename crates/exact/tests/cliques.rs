//! The clique searches against brute force.

mod common;

use common::*;
use graphsieve_exact::clique::{CliqueSearch, MaximalCliques, Question, Shard, merge_shards};
use graphsieve_exact::{Count, Decision, verify_clique};
use graphsieve_graph::{Graph, Node, Status, generate};
use proptest::prelude::*;
use rand::RngExt;

fn check_maximum(graph: &Graph, expected: &[Vec<Node>]) {
    let omega = expected.first().map_or(0, Vec::len);
    everywhere(|level| {
        let search = CliqueSearch::new(graph).simd(level);
        let best = search.maximum();
        assert_eq!((best.size(), best.upper_bound, best.status), (omega, omega, Status::Optimal));
        assert!(omega == 0 || expected.contains(&best.nodes));
        assert_eq!(search.all_maximum().0, expected);
        assert_eq!(search.count_maximum().count, Count::Exact(expected.len() as u64));
        assert_eq!(search.has_size(omega + 1), Decision::No);
        let Decision::Yes(witness) = search.has_size(omega) else { panic!("no clique of {omega}") };
        assert_eq!((witness.len(), verify_clique(graph, &witness)), (omega, Ok(())));
    });
}

fn check_all(graph: &Graph) {
    let maximal = brute_maximal(graph);
    everywhere(|level| assert_eq!(MaximalCliques::new(graph).simd(level).all().0, maximal));
    check_maximum(graph, &largest(maximal));
}

/// Small graphs of any density, mid-sized ones that are hard enough to branch, and networks.
fn graphs() -> impl Strategy<Value = Graph> {
    prop_oneof![
        (0..19usize, 0.0..=1.0, any::<u64>()).prop_map(|(n, p, seed)| random_graph(n, p, seed)),
        (30..75usize, 0.4..0.62, any::<u64>()).prop_map(|(n, p, seed)| random_graph(n, p, seed)),
        (70..400usize, any::<u64>()).prop_map(|(n, seed)| network(n, seed)),
    ]
}

#[test]
fn empty_edgeless_and_complete_graphs() {
    for n in [0, 1, 2, 63, 64, 65, 128, 129, 1025] {
        let singles: Vec<_> = (0..n as Node).map(|v| vec![v]).collect();
        check_maximum(&random_graph(n, 0.0, 0), &singles);
        assert_eq!(MaximalCliques::new(&random_graph(n, 0.0, 0)).all().0, singles);
        let whole: Vec<_> = (n > 0).then(|| singles.concat()).into_iter().collect();
        check_maximum(&random_graph(n, 1.0, 0), &whole);
        assert_eq!(MaximalCliques::new(&random_graph(n, 1.0, 0)).all().0, whole);
    }
}

#[test]
fn sizes_around_each_word_boundary() {
    for n in [63, 64, 65, 127, 128, 129, 255, 256, 257] {
        check_all(&random_graph(n, if n < 200 { 0.45 } else { 0.27 }, n as u64));
    }
    // Bron–Kerbosch, which the smaller sizes check, is the reference where brute force is slow.
    for n in [511, 512, 513, 1023, 1024, 1025] {
        let graph = random_graph(n, 0.26, n as u64);
        check_maximum(&graph, &largest(MaximalCliques::new(&graph).sizes(6..).all().0));
    }
}

#[test]
fn a_clique_is_found_among_the_hubs_or_far_from_them() {
    for (seed, planted) in (0..).zip([100..100, 100..130, 7000..7012, 7000..7050]) {
        let background = generate::barabasi_albert(8000, 4, seed).unwrap();
        let pairs = planted.clone().flat_map(|u| planted.clone().map(move |v| (u, v)));
        let graph = Graph::from_edges(8000, background.edges().chain(pairs)).unwrap();
        check_maximum(&graph, &largest(MaximalCliques::new(&graph).sizes(3..).all().0));
    }
}

#[test]
fn dense_graphs_agree_with_bron_kerbosch() {
    for (n, p) in [(150, 0.7), (90, 0.85), (70, 0.93), (60, 0.97)] {
        let graph = random_graph(n, p, 1);
        let found = CliqueSearch::new(&graph).maximum().size();
        check_maximum(&graph, &largest(MaximalCliques::new(&graph).sizes(found..).all().0));
    }
}

#[test]
fn a_clique_of_5000_nodes_fits_a_small_stack() {
    // Twenty missing edges keep the reductions from taking the whole clique at once.
    let graph = Graph::from_predicate(5020, |u, v| v >= 40 || u / 2 != v / 2).unwrap();
    let run = || {
        assert_eq!(CliqueSearch::new(&graph).maximum().size(), 5000);
        let (cliques, _) = CliqueSearch::new(&graph).limit(3).all_maximum();
        assert_eq!(cliques.iter().map(Vec::len).collect::<Vec<_>>(), [5000; 3]);
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(256 << 10).build();
    pool.unwrap().install(run);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn searches_agree_with_brute_force(graph in graphs()) {
        check_all(&graph);
    }

    /// In a join, clique numbers add up. This reaches wide rows and more than 64 classes.
    #[test]
    fn joins_add_up(parts in 4..40usize, seed: u64) {
        let mut pieces: Vec<_> = (0..parts as u64).map(|at| random_graph(7, 0.8, seed ^ at)).collect();
        pieces.push(random_graph(24, 0.6, seed));
        let omega: usize = pieces.iter().map(|piece| largest(brute_maximal(piece))[0].len()).sum();
        let graph = combine(&pieces, true);
        everywhere(|level| {
            let best = CliqueSearch::new(&graph).simd(level).maximum();
            assert_eq!((best.size(), verify_clique(&graph, &best.nodes)), (omega, Ok(())));
        });
    }

    #[test]
    fn size_ranges_and_histograms(graph in graphs(), low in 0..7usize, width in 0..4usize) {
        let mut expected = brute_maximal(&graph);
        expected.retain(|clique| (low..low + width).contains(&clique.len()));
        let search = MaximalCliques::new(&graph).sizes(low..low + width);
        let (cliques, listed) = search.all();
        prop_assert_eq!(&cliques, &expected);
        let mut histogram = vec![0; expected.iter().map(|clique| clique.len() + 1).max().unwrap_or(0)];
        expected.iter().for_each(|clique| histogram[clique.len()] += 1);
        prop_assert_eq!(&listed.histogram, &histogram);
        prop_assert_eq!(search.count().histogram, histogram);
    }

    #[test]
    fn required_nodes_and_warm_starts(graph in graphs(), pick: prop::sample::Index, keep in 1..4usize) {
        let mut maximal = brute_maximal(&graph);
        prop_assume!(!maximal.is_empty());
        let required: Vec<_> = pick.get(&maximal).iter().copied().take(keep).collect();
        let best = largest(maximal.clone());
        let warm = CliqueSearch::new(&graph).warm_start(&best[0]).unwrap();
        prop_assert_eq!(warm.all_maximum().0, best);
        maximal.retain(|clique| required.iter().all(|node| clique.contains(node)));
        prop_assert_eq!(warm.containing(&required).unwrap().all_maximum().0, largest(maximal));
    }

    #[test]
    fn heaviest_cliques(graph in graphs(), top in prop::sample::select(&[1, 3, 200, u64::MAX][..]), seed: u64) {
        let mut rng = rng(seed);
        let weights: Vec<u64> = graph.nodes().map(|_| rng.random_range(0..=top)).collect();
        let reals: Vec<f64> = weights.iter().map(|&weight| weight as f64 / 7.0).collect();
        let weigh = |clique: &Vec<Node>| clique.iter().map(|&v| u128::from(weights[v as usize])).sum();
        let expected: u128 = brute_maximal(&graph).iter().map(weigh).max().unwrap_or(0);
        everywhere(|level| {
            let search = CliqueSearch::new(&graph).simd(level);
            let best = search.heaviest(&weights).unwrap();
            assert_eq!((best.weight, best.upper_bound, weigh(&best.nodes)), (expected, expected, expected));
            assert_eq!(verify_clique(&graph, &best.nodes), Ok(()));
            let real = search.heaviest(&reals).unwrap().weight;
            assert!((real * 7.0 - expected as f64).abs() <= expected as f64 * 1e-14);
        });
        let search = CliqueSearch::new(&graph);
        let equal = search.heaviest(&vec![0.1; graph.node_count()]).unwrap();
        prop_assert_eq!(equal.nodes.len(), search.maximum().size());
    }

    #[test]
    fn merged_shards_give_the_unsharded_answer(graph in graphs(), total in 1..6u32) {
        let expected = largest(brute_maximal(&graph));
        let omega = expected.first().map_or(0, Vec::len);
        let levels: Vec<_> = graphsieve_exact::SimdLevel::available().collect();
        for question in [Question::One, Question::Count, Question::All] {
            // Shards may know different bounds, and run on different machines.
            let run = |index: u32| {
                let shard = Shard::new(index, total).unwrap();
                let shard = shard.with_lower_bound(omega.saturating_sub(index as usize % 3 * 2));
                CliqueSearch::new(&graph).simd(levels[index as usize % levels.len()]).run_shard(shard, question)
            };
            let merged = merge_shards((1..=total).rev().map(run).collect()).unwrap();
            prop_assert_eq!((merged.best.len(), merged.upper_bound, merged.status), (omega, omega, Status::Optimal));
            let count = (question != Question::One).then_some(Count::Exact(expected.len() as u64));
            prop_assert_eq!(merged.count, count);
            if question == Question::All {
                prop_assert_eq!(&merged.cliques, &expected);
            }
        }
    }
}
