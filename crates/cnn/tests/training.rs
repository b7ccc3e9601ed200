//! Data sets and training, on tiny networks.

use std::path::Path;

use graphsieve_cnn::*;
use graphsieve_graph::{CancelToken, Graph};
use graphsieve_nn::candle::Device;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn tiny(design: Design) -> Design {
    Design { image_size: 12, filters: vec![16], ..design }
}

fn train_to(path: &Path, seed: u64, threads: usize) -> Result<Vec<u8>> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| {
        let graphs = RandomGraphs::mixed(4..=20, seed)?;
        let data = DatasetBuilder::new(tiny(Design::default())).generate(&graphs, 200)?;
        Training::new(&data).epochs(2).seed(seed).run(|_| {})?.model.save(path)?;
        Ok(std::fs::read(path)?)
    })
}

#[test]
fn the_same_seed_gives_the_same_file() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("model.safetensors");
    assert!(train_to(&path, 1, 1)? == train_to(&path, 1, 3)?);
    assert!(train_to(&path, 1, 1)? != train_to(&path, 2, 1)?);
    Ok(())
}

#[test]
fn it_learns_from_the_callers_graphs_and_reloads() -> Result<()> {
    let sequence = RandomGraphs::uniform(6..=12, 3)?;
    let graphs = (0..500).map(|index| Ok(sequence.graph(index)?)).collect::<Result<Vec<_>>>()?;
    let data = DatasetBuilder::new(tiny(Design::published())).label(&graphs)?;
    let Trained { history, test_pairs, .. } = Training::new(&data).run(|_| {})?;
    assert_eq!((history.epochs.len(), test_pairs.len()), (15, 100));
    assert!(history.epochs[14].training_loss < history.epochs[0].training_loss / 10.0);

    let data = DatasetBuilder::new(tiny(Design::default())).label(&graphs)?;
    let untrained = Training::new(&data).epochs(1).learning_rate(1e-9).run(|_| {})?;
    let trained = Training::new(&data).epochs(60).run(|_| {})?;
    assert!(trained.test.mae < 0.7 * untrained.test.mae, "{:?}", (trained.test, untrained.test));

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("model.safetensors");
    trained.model.save(&path)?;
    let loaded = Estimator::load(&path, &Device::Cpu)?;
    assert_eq!(loaded.estimate_all(&graphs)?, trained.model.estimate_all(&graphs)?);
    let outside = loaded.estimate(&Graph::from_edges(13, [])?);
    assert!(matches!(outside, Err(CnnError::OutOfRange { node_count: 13, .. })));
    Ok(())
}

#[test]
fn unusable_data_and_settings_are_errors() -> Result<()> {
    let builder = || DatasetBuilder::new(tiny(Design::default()));
    let graphs = RandomGraphs::uniform(5..=9, 0)?;
    assert!(Training::new(&builder().generate(&graphs, 19)?).run(|_| {}).is_err());
    let data = builder().generate(&graphs, 20)?;
    assert!(Training::new(&data).epochs(1).run(|_| {}).is_ok());
    assert!(Training::new(&data).epochs(0).run(|_| {}).is_err());
    assert!(Training::new(&data).learning_rate(f64::NAN).run(|_| {}).is_err());
    assert!(builder().label(&[Graph::from_edges(MAX_MODEL_NODES + 1, [])?]).is_err());
    assert!(RandomGraphs::uniform(1..=MAX_MODEL_NODES + 1, 0).is_err());
    assert!(RandomGraphs::new(&[], 1..=9, 0).is_err());
    let token = CancelToken::new();
    token.cancel();
    assert!(matches!(builder().cancel(token).generate(&graphs, 99), Err(CnnError::Cancelled)));
    Ok(())
}
