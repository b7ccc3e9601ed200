//! The shipped model, on graphs that it never saw.

use graphsieve_cnn::{CnnError, Estimate, Estimator, Labeller, RandomGraphs, estimate_stability};
use graphsieve_graph::Graph;
use graphsieve_nn::candle::Device;
use graphsieve_nn::metrics::{Regression, mean};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

type Result<T> = std::result::Result<T, CnnError>;

fn shuffle(graph: &Graph, random: &mut ChaCha8Rng) -> Graph {
    let mut ids: Vec<_> = graph.nodes().collect();
    ids.shuffle(random);
    let edges = graph.edges().map(|(u, v)| (ids[u as usize], ids[v as usize]));
    Graph::from_edges(ids.len(), edges).unwrap()
}

/// The estimate and the label of each graph, after shuffling its nodes.
fn cases(sequence: &RandomGraphs, count: usize) -> Result<Vec<(Estimate, usize)>> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let graphs = (0..count).map(|index| Ok(shuffle(&sequence.graph(index)?, &mut random)));
    let graphs = graphs.collect::<Result<Vec<_>>>()?;
    let estimates = Estimator::shipped(&Device::Cpu)?.estimate_all(&graphs)?;
    let labels = graphs.iter().map(|graph| Ok(Labeller::default().label(graph)?.size));
    Ok(estimates.into_iter().zip(labels.collect::<Result<Vec<_>>>()?).collect())
}

fn raw_scores(cases: &[(Estimate, usize)]) -> Regression {
    Regression::of(cases.iter().map(|(guess, truth)| (guess.raw_estimate, *truth as f64)))
}

fn coverage(cases: &[(Estimate, usize)]) -> f64 {
    mean(cases.iter().map(|(e, truth)| f64::from((e.interval.0..=e.interval.1).contains(truth))))
}

#[test]
fn small_graphs_meet_the_documented_accuracy() -> Result<()> {
    let cases = cases(&RandomGraphs::uniform(10..=64, 77)?, 1000)?;
    let raw = raw_scores(&cases);
    assert!(raw.mae <= 0.4 && raw.r_squared >= 0.99, "{raw:?}");
    assert!(mean(cases.iter().map(|(e, truth)| e.estimate.abs_diff(*truth) as f64)) <= 0.2);
    assert!(coverage(&cases) >= 0.93);
    assert!(mean(cases.iter().map(|(e, _)| (e.interval.1 - e.interval.0) as f64)) <= 2.0);
    Ok(())
}

#[test]
fn large_graphs_meet_the_documented_accuracy() -> Result<()> {
    let cases = cases(&RandomGraphs::uniform(65..=256, 77)?, 300)?;
    assert!(raw_scores(&cases).relative_error <= 0.04);
    assert!(coverage(&cases) >= 0.93);
    Ok(())
}

#[test]
fn the_bounds_hold_the_truth_and_the_interval() -> Result<()> {
    let brute_force = |graph: &Graph| {
        let is_stable = |set: &u32| graph.edges().all(|(u, v)| set >> u & set >> v & 1 == 0);
        (0..1u32 << graph.node_count()).filter(is_stable).map(u32::count_ones).max().unwrap()
            as usize
    };
    let sequence = RandomGraphs::mixed(1..=12, 5)?;
    for index in 0..300 {
        let graph = sequence.graph(index)?;
        let (e, truth) = (estimate_stability(&graph)?, brute_force(&graph));
        assert!([e.lower_bound, e.interval.0, e.estimate, e.interval.1, e.upper_bound].is_sorted());
        assert!([e.lower_bound, truth, e.upper_bound].is_sorted(), "{e:?} against {truth}");
        for labeller in [Labeller::default(), Labeller::Exact] {
            let label = labeller.label(&graph)?;
            assert_eq!((label.size, label.is_proven), (truth, true));
        }
    }
    Ok(())
}

#[test]
fn extreme_graphs_are_right_and_larger_ones_refused() -> Result<()> {
    for n in [0, 1, 2, 64, 65, 256] {
        let edgeless = Graph::from_edges(n, [])?;
        assert_eq!(estimate_stability(&edgeless)?.interval, (n, n));
        assert_eq!(estimate_stability(&edgeless.complement()?)?.estimate, n.min(1));
    }
    let message = estimate_stability(&Graph::from_edges(257, [])?).unwrap_err().to_string();
    assert!(message.contains("257") && message.contains("stable --time-limit"), "{message}");
    Ok(())
}
