//! Training, saving and using the distance surrogate.

use graphsieve_gnn::surrogate::{
    Design, Embedder, LayerKind, Surrogate, Trained, Training, random_graphs,
};
use graphsieve_graph::{CancelToken, Graph, generate};
use graphsieve_nn::ModelError;
use graphsieve_nn::candle::Device;

fn train(layer: LayerKind, epochs: usize) -> Trained {
    let graphs = random_graphs(60, 15..=30, &[4.0], 1).unwrap();
    let design = Design { layer, landmarks: 3, widths: vec![32, 16] };
    Training::new(&graphs).design(design).epochs(epochs).learning_rate(0.02).run(|_| {}).unwrap()
}

#[test]
fn every_kind_of_layer_beats_a_constant_and_survives_a_file() {
    let (folder, graph) = (tempfile::tempdir().unwrap(), generate::gnm(40, 80, 1).unwrap());
    for layer in LayerKind::ALL {
        let Trained { model: surrogate, test, .. } = train(layer, 15);
        assert!(test.r_squared > 0.3, "{layer}: {test:?}");
        let path = folder.path().join(layer.to_string());
        surrogate.save(&path).unwrap();
        let loaded = Surrogate::load(&path, &Device::Cpu).unwrap();
        let landmarks = [5, 6, 7, 8];
        let guesses = loaded.distances(&graph, &landmarks).unwrap();
        assert_eq!(guesses, surrogate.distances(&graph, &landmarks).unwrap());
        assert!(guesses.iter().all(|&guess| guess >= 0.0));
        assert!((0..4).all(|at| guesses[(landmarks[at] as usize, at)] == 0.0));
    }
}

#[test]
fn an_estimate_is_the_largest_gap_between_the_least_guesses() {
    let (surrogate, graph) = (train(LayerKind::Sage, 3).model, generate::gnm(60, 90, 2).unwrap());
    let embedding = Embedder::new(&surrogate).levels(3).sets(2).embed(&graph).unwrap();
    assert_eq!(embedding.sets().iter().map(Vec::len).collect::<Vec<_>>(), [1, 1, 2, 2, 4, 4]);
    let guesses = surrogate.distances(&graph, &embedding.sets().concat()).unwrap();
    let least = |node: u32| {
        let row = guesses.row(node as usize).to_vec();
        [0..1, 1..2, 2..4, 4..6, 6..10, 10..14]
            .map(|set| row[set].iter().copied().fold(f32::MAX, f32::min))
    };
    let components = graph.components();
    assert!(components.count() > 1);
    for (u, v) in graph.nodes().flat_map(|u| (0..u).map(move |v| (u, v))) {
        let gap = least(u).iter().zip(least(v)).map(|(a, b)| (a - b).abs()).fold(1.0, f32::max);
        let is_reachable = components.labels()[u as usize] == components.labels()[v as usize];
        let estimate = embedding.estimate(u, v).unwrap().map(|estimate| estimate.hops);
        assert_eq!(estimate, is_reachable.then_some(gap));
    }
    assert!(embedding.estimate(0, 60).is_err());
}

#[test]
fn odd_graphs_work_and_bad_settings_are_errors() {
    let surrogate = train(LayerKind::Gat, 1).model;
    let (embedder, edgeless) = (Embedder::new(&surrogate), Graph::from_edges(3, []).unwrap());
    assert_eq!(embedder.embed(&Graph::default()).unwrap().coordinates().nrows(), 0);
    assert_eq!(embedder.embed(&edgeless).unwrap().estimate(0, 1).unwrap(), None);
    assert!(embedder.clone().sets(0).embed(&edgeless).is_err());
    let cancel = CancelToken::new();
    cancel.cancel();
    assert!(matches!(embedder.cancel(cancel).embed(&edgeless), Err(ModelError::Cancelled)));
    assert!(surrogate.distances(&edgeless, &[3]).is_err());
    assert!(Training::new(&[edgeless]).run(|_| {}).is_err());
    assert!(random_graphs(3, 25..=50, &[f64::NAN], 0).is_err());
}
