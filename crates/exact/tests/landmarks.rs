//! The distance index against a plain queue.

use std::collections::VecDeque;

use graphsieve_exact::SimdLevel;
use graphsieve_exact::landmark::*;
use graphsieve_graph::{CancelToken, Graph, Node, generate};
use proptest::prelude::*;

fn plain_bfs(graph: &Graph, source: Node) -> Vec<Option<u32>> {
    let mut distances = vec![None; graph.node_count()];
    let mut queue = VecDeque::from([(source, 0)]);
    while let Some((u, distance)) = queue.pop_front() {
        if distances[u as usize].is_none() {
            distances[u as usize] = Some(distance);
            queue.extend(graph.neighbors(u).iter().map(|&v| (v, distance + 1)));
        }
    }
    distances
}

/// A sparse random graph, often disconnected, with a tail that may need wider cells.
fn graphs() -> impl Strategy<Value = Graph> {
    let tails = prop_oneof![3 => Just(0u32), 2 => 1..40u32, 1 => 100..300u32];
    (2..200u32, 0.0..5.0, tails, any::<u64>()).prop_map(|(core, degree, tail, seed)| {
        let probability = f64::min(degree / f64::from(core), 1.0);
        let random = generate::gnp(core as usize, probability, seed).unwrap();
        let edges = random.edges().chain((core..core + tail).map(|v| (v - 1, v)));
        Graph::from_edges((core + tail) as usize, edges).unwrap()
    })
}

fn selections() -> impl Strategy<Value = Selection> {
    use Selection::*;
    let all = vec![Auto, Uniform, Degree, PageRank, Closeness, Betweenness, Ranking(vec![1, 0, 1])];
    prop::sample::select(all)
}

fn check_queries(graph: &Graph, index: &LandmarkIndex, sources: &[Node], step: usize) {
    let (mut exact, mut plain) = (index.exact(graph).unwrap(), BidirectionalBfs::new(graph));
    for &u in sources {
        let truth = plain_bfs(graph, u);
        let pairs: Vec<_> = graph.nodes().step_by(step).map(|v| (u, v)).collect();
        let batches = index.bounds_of(&pairs).unwrap().into_iter();
        for (&(u, v), (bounds, distance)) in
            pairs.iter().zip(batches.zip(exact.distances(&pairs).unwrap()))
        {
            let truth = truth[v as usize];
            assert_eq!(bounds.is_some(), truth.is_some());
            assert!(bounds.map(|b| b.lower) <= truth && truth <= bounds.map(|b| b.upper));
            assert!(bounds.is_none_or(|b| b.upper < 2 * graph.node_count() as u32));
            assert_eq!(index.bounds(v, u).unwrap(), bounds);
            assert_eq!(index.lower_bound(u, v).unwrap(), bounds.map(|b| b.lower));
            assert_eq!(index.upper_bound(u, v).unwrap(), bounds.map(|b| b.upper));
            assert_eq!([distance, exact.distance(v, u).unwrap()], [truth; 2]);
            assert_eq!(plain.distance(u, v).unwrap(), truth);
        }
    }
}

fn check_distances(graph: &Graph, sources: &[Node]) {
    let distances = distances_from(graph, sources).unwrap();
    let array = distances.to_array();
    for (at, &source) in sources.iter().enumerate() {
        for (truth, v) in plain_bfs(graph, source).into_iter().zip(0..) {
            assert_eq!(distances.get(v, at), truth);
            assert_eq!(array[[v as usize, at]], truth.unwrap_or(UNREACHABLE));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: prop::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn searches_from_many_sources_agree_with_a_queue(
        graph in graphs(),
        count in prop_oneof![0..10u32, 10..200u32, 200..700u32],
    ) {
        let sources: Vec<Node> = (0..count).map(|at| at * 31 % graph.node_count() as u32).collect();
        check_distances(&graph, &sources);
        let set = &sources[..sources.len().min(5)];
        let each: Vec<_> = set.iter().map(|&source| plain_bfs(&graph, source)).collect();
        let nearest = nearest_source(&graph, set).unwrap();
        for v in 0..graph.node_count() {
            let reached = each.iter().zip(set).filter_map(|(row, &s)| Some((row[v]?, s)));
            let truth = reached.min_by_key(|pair| pair.0).unwrap_or((UNREACHABLE, UNREACHABLE));
            prop_assert_eq!((nearest.distances[v], nearest.sources[v]), truth);
        }
    }

    #[test]
    fn bounds_hold_and_exact_queries_are_exact(
        graph in graphs(),
        selection in selections(),
        shape in 0..4,
        size in 1..150usize,
    ) {
        let builder = IndexBuilder::new(&graph).selection(selection).seed(size as u64);
        let budget = (graph.node_count() * (12 + size)) as u64;
        let builder = match shape {
            0 => builder,
            1 => builder.dimension(size),
            2 => builder.memory_budget(budget),
            _ => builder.sets(size % 4 + 1),
        };
        let mut saved = Vec::new();
        for level in SimdLevel::available() {
            let index = builder.clone().simd(level).build().unwrap();
            prop_assert!(shape != 2 || index.bytes() <= budget);
            check_queries(&graph, &index, &[0, graph.node_count() as Node - 1], 1);
            let mut bytes = Vec::new();
            index.write_to(&mut bytes).unwrap();
            prop_assert!(saved.is_empty() || saved == bytes);
            saved = bytes;
        }
        check_queries(&graph, &LandmarkIndex::read_from(&saved[..]).unwrap(), &[1], 1);
    }

    #[test]
    fn bounds_are_those_of_the_definitions(graph in graphs(), sets: bool, size in 1..200usize) {
        let builder = IndexBuilder::new(&graph).seed(size as u64);
        let builder = if sets { builder.sets(size % 3 + 1) } else { builder.dimension(size) };
        let index = builder.build().unwrap();
        let search = |j| nearest_source(&graph, &index.landmarks(j)).unwrap();
        let columns: Vec<Nearest> = (0..index.dimension()).map(search).collect();
        for ((v, j), &coordinate) in index.embedding().indexed_iter() {
            prop_assert_eq!(coordinate, columns[j].distances[v]);
        }
        for v in 1..graph.node_count().min(30) {
            let Some(bounds) = index.bounds(0, v as Node).unwrap() else { continue };
            let lower = columns.iter().map(|x| x.distances[0].abs_diff(x.distances[v])).max();
            let both = columns.iter().flat_map(|x| columns.iter().map(move |y| (x, y)));
            let shared = both.filter(|(x, y)| x.sources[0] == y.sources[v]);
            let upper = shared.map(|(x, y)| x.distances[0] + y.distances[v]).min();
            prop_assert_eq!((Some(bounds.lower), Some(bounds.upper)), (lower.max(Some(1)), upper));
        }
    }
}

#[test]
fn a_path_of_100_000_nodes_keeps_its_long_distances() {
    let path = generate::grid(&[100_000], false).unwrap();
    let builder = IndexBuilder::new(&path);
    let uniform = builder.clone().selection(Selection::Uniform).dimension(9);
    for builder in [builder.clone(), builder.clone().dimension(16), uniform, builder.sets(1)] {
        check_queries(&path, &builder.build().unwrap(), &[0, 60_000, 99_999], 9_091);
    }
}

#[test]
fn larger_graphs_of_each_shape_agree_with_a_queue() {
    let graphs = [
        generate::barabasi_albert(9000, 2, 1).unwrap(),
        generate::grid(&[100, 90], false).unwrap(),
        generate::random_geometric(9000, 0.014, 1).unwrap().0,
    ];
    for graph in &graphs {
        check_distances(graph, &(0..9000).step_by(97).collect::<Vec<_>>());
        let build = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| IndexBuilder::new(graph).dimension(600).build().unwrap())
        };
        let index = build(3);
        check_queries(graph, &index, &[5, 8000], 13);
        assert!(index.embedding() == build(1).embedding());
    }
}

#[test]
fn sets_double_in_size() {
    let graph = generate::barabasi_albert(100, 2, 1).unwrap();
    for selection in [Selection::Uniform, Selection::PageRank] {
        let index = IndexBuilder::new(&graph).selection(selection).sets(2).build().unwrap();
        let sizes: Vec<_> = (0..index.dimension()).map(|j| index.landmarks(j).len()).collect();
        assert_eq!(sizes, [1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 32, 32, 64, 64]);
    }
}

#[test]
fn every_centrality_finds_the_middle_of_a_star() {
    use Selection::*;
    let star = Graph::from_edges(20, (0..20).map(|leaf| (7, leaf))).unwrap();
    for selection in [Auto, Degree, PageRank, Closeness, Betweenness, Ranking(vec![7, 3])] {
        let index = IndexBuilder::new(&star).selection(selection).dimension(1).build().unwrap();
        assert_eq!(index.landmarks(0), [7]);
    }
    assert_eq!(sampled_betweenness(&generate::grid(&[4], true).unwrap(), 4, 0), [0.5; 4]);
}

#[test]
fn budgets_and_bad_settings_are_refused() {
    let graph = generate::gnm(3000, 9000, 1).unwrap();
    assert!(LandmarkIndex::new(&graph).unwrap().bytes() <= 3000 * DEFAULT_BYTES_PER_NODE);
    let builder = || IndexBuilder::new(&graph);
    let cancelled = CancelToken::new();
    cancelled.cancel();
    for (builder, message) in [
        (builder().memory_budget(20_000), "needs at least 27000 bytes"),
        (builder().dimension(2000).memory_budget(1 << 20), "memory budget is 1048576"),
        (builder().sets(usize::MAX).memory_budget(1 << 30), "memory budget"),
        (builder().sets(usize::MAX), "`sets`"),
        (builder().dimension(0), "`dimension`"),
        (builder().levels(40), "`levels`"),
        (builder().selection(Selection::Scores(vec![f64::NAN; 3000])), "`scores`"),
        (builder().selection(Selection::Ranking(vec![3000])), "node 3000"),
        (builder().cancel(cancelled), "cancelled"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let empty = LandmarkIndex::new(&Graph::default()).unwrap();
    assert!(empty.bounds(0, 0).is_err() && empty.embedding().is_empty());
}

#[test]
fn distortion_follows_its_definitions() {
    let known = [2, 4, 10, 5].map(|distance| KnownDistance { pair: (0, 1), distance });
    let found = Distortion::measure(&known, [2.0, 2.0, 11.0, 5.0], 0.1).unwrap();
    assert_eq!([found.mean_error, found.mean_squared_error], [0.75, 1.25]);
    assert_eq!([found.within_epsilon, found.exact, found.above], [0.75, 0.5, 0.25]);
    assert!((found.mean_relative_error - 0.15).abs() < 1e-12);
    let through_stretch = dimension::worst_case(4096, 1.5).unwrap();
    assert_eq!(dimension::worst_case_upper(4096, 0.5).unwrap(), through_stretch);
    assert_eq!(dimension::random_graph_upper(4096, 0.5).unwrap(), 64.0);
}

#[test]
fn a_few_sources_on_a_long_tail_are_right_too() {
    let core = generate::barabasi_albert(600, 2, 1).unwrap();
    let graph = Graph::from_edges(901, core.edges().chain((599..899).map(|v| (v, v + 1)))).unwrap();
    check_distances(&graph, &(0..200).chain([899, 700, 900]).chain(300..310).collect::<Vec<_>>());
}

#[test]
fn close_sources_reach_the_end_of_a_long_chain() {
    let core = generate::barabasi_albert(300, 2, 1).unwrap();
    let graph =
        Graph::from_edges(6001, core.edges().chain((299..5999).map(|v| (v, v + 1)))).unwrap();
    check_distances(&graph, &[0, 1, 2, 3, 6000]);
    let index = IndexBuilder::new(&graph).selection(Selection::Degree).dimension(20).build();
    check_queries(&graph, &index.unwrap(), &[7, 5999], 97);
}

#[test]
fn the_default_landmarks_spread_over_a_grid() {
    let grid = generate::grid(&[100, 100], false).unwrap();
    let index = IndexBuilder::new(&grid).dimension(200).build().unwrap();
    assert!(sample_distances(&grid, usize::MAX, 1).is_err());
    let report = index.distortion(&sample_distances(&grid, 300, 1).unwrap(), 0.1).unwrap();
    assert!(report.upper.mean_relative_error < 0.05, "{report:?}");
}
