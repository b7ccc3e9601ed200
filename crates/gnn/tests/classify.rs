//! The classifiers learn, repeat, keep held-out labels out, and refuse bad input.

use graphsieve_gnn::classify::{
    Classifier, Fit, MAX_DENSE_NODES, Model, Settings, laplacian_positions,
};
use graphsieve_graph::{Graph, Node, generate};
use graphsieve_nn::Stop;
use graphsieve_rewire::{LabelledGraph, Rewired, Rule, Split, UNLABELLED, rewire};
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Two classes, whose features differ by less than their noise.
fn data_on(graph: Graph) -> LabelledGraph {
    let (nodes, mut random) = (graph.node_count(), ChaCha8Rng::seed_from_u64(1));
    let classes: Vec<u32> = (0..nodes).map(|node| (2 * node / nodes) as u32).collect();
    let feature = |(node, _)| random.random_range(-1.0..1.0) + 0.4 * (classes[node] as f32 - 0.5);
    let features = Array2::from_shape_fn((nodes, 3), feature);
    let third = |first: Node| (first..nodes as Node).step_by(3).collect();
    let splits = vec![Split { train: third(0), validation: third(1), test: third(2) }];
    LabelledGraph { graph, features, classes, splits, cleaning: Default::default() }
}

fn communities(degree: f64) -> LabelledGraph {
    let affinity = [[degree, 0.05 * degree], [0.05 * degree, degree]];
    data_on(generate::inhomogeneous(&[120, 120], &affinity, 1).unwrap())
}

fn fit(data: &LabelledGraph, settings: Settings) -> Fit {
    let classifier = Classifier::new(data, &rewire(&data.graph, Rule::Tas), settings).unwrap();
    classifier.fit(&data.splits[0]).unwrap()
}

fn losses(fit: &Fit) -> Vec<f64> {
    fit.history.epochs.iter().map(|epoch| epoch.training_loss).collect()
}

#[test]
fn every_graph_model_beats_the_mlp_where_neighbours_agree() {
    let data = communities(10.0);
    let [floor, rest @ ..] = Model::ALL.map(|model| fit(&data, model.settings()).test_accuracy);
    assert!(floor > 0.55 && rest.iter().all(|&found| found > floor + 0.1), "{floor} {rest:?}");
}

#[test]
fn no_validation_or_test_label_reaches_training() {
    // With so few edges, VCR's picks come mostly through its label nodes.
    let data = communities(1.0);
    let flipped = |nodes: &[Node]| {
        let mut changed = data.clone();
        nodes.iter().step_by(2).for_each(|&node| changed.classes[node as usize] ^= 1);
        changed
    };
    let Split { train, validation, test } = &data.splits[0];
    for model in Model::ALL {
        let run = |data: &LabelledGraph| fit(data, Settings { epochs: 4, ..model.settings() });
        let (usual, other_test) = (run(&data), run(&flipped(test)));
        assert_eq!(usual.predictions, other_test.predictions, "{model}");
        assert_eq!(losses(&usual), losses(&other_test), "{model}");
        assert_eq!(losses(&usual), losses(&run(&flipped(validation))), "{model}");
        assert_ne!(losses(&usual), losses(&run(&flipped(train))), "{model}");
    }
}

#[test]
fn unlabelled_nodes_count_as_if_no_split_named_them() {
    let mut data = communities(3.0);
    data.classes.iter_mut().step_by(5).for_each(|class| *class = UNLABELLED);
    let mut unnamed = data.clone();
    let Split { train, validation, test } = &mut unnamed.splits[0];
    for nodes in [train, validation, test] {
        nodes.retain(|node| node % 5 != 0);
    }
    for model in Model::ALL {
        let run = |data| fit(data, Settings { epochs: 2, ..model.settings() });
        let (found, expected) = (run(&data), run(&unnamed));
        assert_eq!(losses(&found), losses(&expected), "{model}");
        assert_eq!(found.test_accuracy, expected.test_accuracy, "{model}");
        assert!(found.predictions.len() == 240 && found.predictions.iter().all(|&class| class < 2));
    }
}

#[test]
fn the_unit_of_the_features_does_not_matter() {
    let data = communities(3.0);
    let tiny = LabelledGraph { features: &data.features / 1024.0, ..data.clone() };
    let run = |data| fit(data, Settings { epochs: 3, ..Model::Cr.settings() });
    assert_eq!(losses(&run(&data)), losses(&run(&tiny)));
}

#[test]
fn odd_graphs_and_sizes_work() {
    let edgeless = Graph::from_edges(4, []).unwrap();
    for graph in [Graph::from_edges(1, []).unwrap(), edgeless, generate::gnm(9, 4, 1).unwrap()] {
        let data = data_on(graph);
        for model in Model::ALL {
            let sizes = Settings { width: 3, heads: 3, layers: 3, hops: 3, ..model.settings() };
            let fit = fit(&data, Settings { epochs: 2, batch_size: 2, ..sizes });
            assert_eq!(fit.predictions.len(), data.classes.len());
        }
    }
}

#[test]
fn a_cancelled_run_still_predicts() {
    let settings = Model::Gcn.settings();
    settings.cancel.cancel();
    let fit = fit(&communities(3.0), settings);
    assert_eq!((fit.history.stop, fit.predictions.len()), (Stop::Cancelled, 240));
}

#[test]
fn refusals_name_the_fault() {
    let refusal = |data: &LabelledGraph, settings, split: &Split| {
        let classifier = Classifier::new(data, &Rewired::unchanged(data.graph.clone()), settings);
        classifier.and_then(|classifier| classifier.fit(split)).unwrap_err().to_string()
    };
    let (data, usual) = (communities(3.0), || Model::Cr.settings());
    let split = |train: &[Node], test: &[Node]| Split {
        train: train.into(),
        validation: vec![],
        test: test.into(),
    };
    for (settings, split, cause) in [
        (Settings { width: 0, ..usual() }, split(&[0], &[]), "`width`"),
        (Settings { hops: 99, ..usual() }, split(&[0], &[]), "`hops`"),
        (Settings { heads: 5, ..usual() }, split(&[0], &[]), "5 heads"),
        (Settings { dropout: f32::NAN, ..usual() }, split(&[0], &[]), "`dropout`"),
        (usual(), split(&[], &[1]), "no training nodes"),
        (usual(), split(&[0], &[240]), "unknown node 240"),
        (usual(), split(&[0, 7], &[7]), "node 7 twice"),
    ] {
        let error = refusal(&data, settings, &split);
        assert!(error.contains(cause), "{error}");
    }
    let short = LabelledGraph { features: Array2::ones((5, 2)), ..data.clone() };
    assert!(refusal(&short, usual(), &data.splits[0]).contains("`features`: it has 5 rows"));
    for (class, cause) in [(UNLABELLED, "with a class"), (UNLABELLED - 1, "`classes`")] {
        let odd = LabelledGraph { classes: vec![class; 240], ..data.clone() };
        assert!(refusal(&odd, usual(), &data.splits[0]).contains(cause));
    }
    let empty = data_on(Graph::default());
    for model in Model::ALL {
        assert!(refusal(&empty, model.settings(), &empty.splits[0]).contains("no training nodes"));
    }
    let large = data_on(generate::grid(&[MAX_DENSE_NODES + 1], false).unwrap());
    assert!(refusal(&large, Model::Gps.settings(), &large.splits[0]).contains("all pairs"));
}

#[test]
fn positions_are_the_cosines_of_a_path_whatever_the_other_components() {
    const LENGTH: u32 = 40;
    let path = (1..LENGTH).map(|node| (node - 1, node));
    let graph = Graph::from_edges(45, path.chain([(40, 41), (41, 42), (42, 40)])).unwrap();
    for (found, waves) in laplacian_positions(&graph).columns().into_iter().zip(1..) {
        let angle = |node| std::f32::consts::PI * (waves * node) as f32 / (LENGTH - 1) as f32;
        let expected =
            (0..LENGTH).map(|node| (graph.degree(node) as f32).sqrt() * angle(node).cos());
        let expected: Vec<f32> = expected.collect();
        let overlap: f32 = expected.iter().zip(found).map(|(a, b)| a * b).sum();
        let length = expected.iter().map(|a| a * a).sum::<f32>().sqrt();
        assert!((overlap.abs() / length - 1.0).abs() < 1e-3, "{waves}: {overlap}");
    }
    let pair = laplacian_positions(&Graph::from_edges(2, [(0, 1)]).unwrap());
    assert!((pair[[0, 0]] * pair[[1, 0]] + 0.5).abs() < 1e-6 && pair.column(1).sum() == 0.0);
}
