//! Training, the grid search and model files.

use graphsieve_gat::{Dataset, Design, Encoding, Model, Part, Skipped, Training};
use graphsieve_graph::{CancelToken, generate};
use graphsieve_nn::Stop;
use graphsieve_nn::candle::Device;

fn planted_cliques() -> Dataset {
    let mut data = Dataset::new(Encoding::published());
    for seed in 0..20 {
        data.add(&generate::planted_clique(80, 0.08, 7, seed).unwrap().0, None).unwrap();
    }
    data
}

#[test]
fn a_grid_search_learns_planted_cliques_and_its_model_survives_a_file() {
    let data = planted_cliques();
    let grid = [1, 2].map(|layers| Design { layers, ..Design::default() });
    let training = Training::new(&data).published().grid(grid.to_vec());
    let training = training.epochs(25).learning_rate(0.01);
    let trained = training.run(|_, _| {}).unwrap();
    let test = trained.test.unwrap();
    assert!(test.roc_auc > 0.97 && test.balanced_accuracy > 0.9 && test.excess < 1.5, "{test:?}");
    let merit = |at: usize| trained.trials[at].validation.map(|v| v.balanced_accuracy + v.roc_auc);
    assert!(merit(trained.chosen) >= merit(1 - trained.chosen));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    trained.model.save(&path).unwrap();
    let (loaded, graph) =
        (Model::load(&path, &Device::Cpu).unwrap(), generate::gnp(50, 0.2, 1).unwrap());
    assert_eq!(loaded.encoding(), &Encoding::published());
    assert_eq!(loaded.scores(&graph).unwrap(), trained.model.scores(&graph).unwrap());

    let mut bytes = std::fs::read(&path).unwrap();
    assert!(String::from_utf8_lossy(&bytes).contains("clustering-chi2"));
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(&path, bytes).unwrap();
    assert!(Model::load(&path, &Device::Cpu).err().unwrap().to_string().contains("damaged"));
}

#[test]
fn a_resumed_run_ends_like_an_unbroken_one() {
    let (data, folder) = (planted_cliques(), tempfile::tempdir().unwrap());
    let unbroken = Training::new(&data).published().epochs(4);
    let (resumable, cancel) =
        (unbroken.clone().checkpoint(folder.path().join("run")), CancelToken::new());
    let broken = resumable.clone().cancel(cancel.clone()).run(|_, _| cancel.cancel()).unwrap();
    assert_eq!(broken.trials[0].history.stop, Stop::Cancelled);
    let [resumed, unbroken] = [resumable, unbroken].map(|run| run.run(|_, _| {}).unwrap().test);
    assert_eq!(resumed, unbroken);
}

#[test]
fn unusable_data_and_settings_are_errors() {
    let graph = generate::gnp(30, 0.5, 1).unwrap();
    let mut data = Dataset::new(Encoding::published()).max_edges(10);
    assert_eq!(data.add(&graph, None), Err(Skipped::TooManyEdges(graph.edge_count())));
    let mut data = data.max_edges(1000);
    data.add(&graph, Some(Part::Test)).unwrap();
    let fault = |training: Training| training.run(|_, _| {}).err().unwrap().to_string();
    assert!(fault(Training::new(&data)).contains("no graph to train on"));
    assert!(fault(Training::new(&data).dropout(1.0)).contains("dropout"));
    let huge = Design { heads: usize::MAX, ..Design::default() };
    assert!(fault(Training::new(&data).grid(vec![huge])).contains("`heads`: expected 1 to 1024"));
    let uneven = Design { heads: 3, ..Design::default() };
    assert!(fault(Training::new(&data).grid(vec![uneven])).contains("do not divide"));
    assert!(fault(Training::new(&data).grid(Vec::new())).contains("`grid`"));
    assert!(fault(Training::new(&data).learning_rate(f64::INFINITY)).contains("`learning_rate`"));
}
