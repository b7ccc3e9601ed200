//! The classifiers' operators, and each model's preparation and training.

#[path = "../examples/support/communities.rs"]
mod communities;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use graphsieve::gnn::classify::{Classifier, Model, Settings, laplacian_positions};
use graphsieve::nn::candle::{Device, Tensor};
use graphsieve::nn::{self, Init, LayerNorm, Parameters, Pass, SelfAttention, SparseMatrix};
use graphsieve::rewire::{Rule, rewire};

fn operators(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("classify/forward_and_backward");
    let mut parameters = Parameters::seeded(0, &Device::Cpu);
    let input = parameters.add("input", (2048, 32), Init::Uniform(1.0)).unwrap();
    let matrix = SparseMatrix::adjacency(&graphsieve::generate::gnm(2048, 20_000, 1).unwrap());
    let norm = LayerNorm::new(&mut parameters, "norm", 32).unwrap();
    let attention = SelfAttention::new(&mut parameters, "attention", 32, 4).unwrap();
    let mut bench = |name: &str, run: &dyn Fn(&Pass) -> nn::Result<Tensor>| {
        for (kind, pass) in [("fused", Pass::training(0)), ("plain", Pass::training(0).plain())] {
            let step = || run(&pass).unwrap().sum_all().unwrap().backward().unwrap();
            group.bench_function(format!("{name}/{kind}"), |b| b.iter(step));
        }
    };
    bench("neighbor_sum", &|pass| matrix.multiply(&input, pass));
    bench("layer_norm", &|pass| norm.forward(&input, pass));
    bench("gelu", &|pass| nn::gelu(&input, pass));
    bench("attention_of_16", &|pass| attention.forward(&input.reshape(((), 16, 32))?, pass));
    bench("attention_of_512", &|pass| attention.forward(&input.reshape(((), 512, 32))?, pass));
}

fn models(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("classify");
    let data = communities::communities(2000, 8.0, 0.7).unwrap();
    let graph = rewire(&data.graph, Rule::Tas);
    group.bench_function("positions", |b| b.iter(|| laplacian_positions(graph.graph())));
    for model in Model::ALL {
        let prepare = || Classifier::new(&data, &graph, Settings { epochs: 3, ..model.settings() });
        group.bench_function(format!("{model}/prepare"), |b| b.iter(|| black_box(prepare())));
        let classifier = prepare().unwrap();
        let fit = || classifier.fit(&data.splits[0]).unwrap();
        group.bench_function(format!("{model}/three_epochs"), |b| b.iter(fit));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = operators, models
}
criterion_main!(benches);
