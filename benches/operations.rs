//! Times each operation on one graph file, directly and from a petgraph, for `race_operations.py`.
//!
//! `cargo bench --bench operations -- FILE` prints one JSON object a line. Without a file it takes
//! a small generated graph. Files that the race reads again are left beside `FILE`.

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use graphsieve::io::{self, Format, Writer};
use graphsieve::landmark::{self, LandmarkIndex};
use graphsieve::nn::candle::Device;
use graphsieve::petgraph::graph::UnGraph;
use graphsieve::rewire::{self, Rule};
use graphsieve::{Graph, Labels, MaximalCliques, Node, cnn, features, gat, generate, image};
use serde_json::json;

/// Where igraph writes too.
const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// The least time of one call, over a tenth of a second and at least two calls.
fn seconds<T>(mut action: impl FnMut() -> T) -> f64 {
    let (started, mut best, mut calls) = (Instant::now(), Duration::MAX, 0);
    while started.elapsed() < Duration::from_millis(100) || (calls < 2 && best.as_secs() == 0) {
        let call = Instant::now();
        black_box(action());
        (best, calls) = (best.min(call.elapsed()), calls + 1);
    }
    best.as_secs_f64()
}

fn report<T>(name: &str, action: impl FnMut() -> T) {
    println!("{}", json!({"operation": name, "library": seconds(action)}));
}

struct Subject {
    graph: Graph,
    theirs: UnGraph<(), ()>,
}

impl Subject {
    fn report<T>(&self, name: &str, action: impl Fn(&Graph) -> T) {
        let library = seconds(|| action(&self.graph));
        let petgraph = seconds(|| action(&Graph::from_petgraph(&self.theirs)));
        println!("{}", json!({"operation": name, "library": library, "petgraph": petgraph}));
    }

    fn structure(&self) {
        let edges: Vec<_> = self.graph.edges().collect();
        let half: Vec<Node> = self.graph.nodes().step_by(2).collect();
        report("Build from edges", || Graph::from_edges(self.graph.node_count(), edges.clone()));
        report("From petgraph", || Graph::from_petgraph(&self.theirs));
        report("To petgraph", || self.graph.to_petgraph());
        self.report("Components", Graph::components);
        self.report("Core numbers", Graph::core_numbers);
        self.report("Induced subgraph", |graph| graph.induced(&half).unwrap());
        self.report("Heat map as PNG", |graph| image::write_png(&image::heat_map(graph), vec![]));
    }

    fn files(&self, stem: &Path) {
        let names = Labels::from_texts(self.graph.nodes().map(|node| format!("node{node}")));
        let plain = Writer::new(&self.graph);
        for (name, extension, writer) in [
            ("edge list", "txt", plain),
            ("edge list with names", "tsv", plain.labels(&names)),
            ("edge list, gzip", "txt.gz", plain),
            ("DIMACS", "clq", plain),
            ("Matrix Market", "mtx", plain),
            ("METIS", "graph", plain),
            ("PACE", "gr", plain),
            ("sparse6", "s6", plain),
        ] {
            let path = stem.with_extension(extension);
            writer.write(&path).unwrap();
            if !extension.ends_with("gz") {
                let format = Format::from_path(&path).unwrap();
                report(&format!("Write {name}"), || {
                    writer.write_to(File::create(NULL_DEVICE).unwrap(), format).unwrap()
                });
            }
            report(&format!("Read {name}"), || io::read(&path).unwrap());
        }
        for (name, extension) in [("Pajek", "net"), ("GML", "gml"), ("GraphML", "graphml")] {
            let path = stem.with_extension(extension);
            if path.exists() {
                report(&format!("Read {name}"), || io::read(&path).unwrap());
            }
        }
    }

    fn solvers(&self) {
        self.report("One maximum clique", graphsieve::maximum_clique);
        self.report("All maximum cliques", graphsieve::maximum_cliques);
        self.report("Count maximal cliques", |graph| MaximalCliques::new(graph).count());
        report("List maximal cliques", || MaximalCliques::new(&self.graph).all());
        self.report("Maximum stable set", graphsieve::maximum_stable_set);
        report("Rewire, MAS", || rewire::rewire(&self.graph, Rule::Mas));
        report("Rewire, TAS", || rewire::rewire(&self.graph, Rule::Tas));
    }

    fn learning(&self) {
        let load = || gat::Model::shipped(&Device::Cpu).unwrap();
        let model = load();
        self.report("Clustering coefficients", features::clustering_coefficients);
        self.report("Truss numbers", features::truss_numbers);
        self.report("Greedy clique sizes", features::greedy_clique_sizes);
        report("Load the estimator", || cnn::Estimator::shipped(&Device::Cpu).unwrap());
        report("Load the pruning model", load);
        self.report("Score the nodes", |graph| model.scores(graph).unwrap());
        self.report("Certified pruning", |graph| gat::certified_maximum_cliques(graph).unwrap());
    }

    fn distances(&self, stem: &Path) {
        let nodes = self.graph.node_count();
        let spread = |count, step| (0..count).map(move |at: usize| (at * step % nodes) as Node);
        let sources: Vec<Node> = (0..nodes.min(64) as Node).collect();
        let pairs: Vec<_> = spread(1000, 7919).zip(spread(1000, 104_729)).collect();
        self.report("BFS from one node", |graph| landmark::nearest_source(graph, &[0]).unwrap());
        self.report("BFS from 64 nodes", |graph| {
            landmark::distances_from(graph, &sources).unwrap()
        });
        self.report("Build an index", |graph| LandmarkIndex::new(graph).unwrap());
        let (index, path) =
            (LandmarkIndex::new(&self.graph).unwrap(), stem.with_extension("index"));
        index.save(&path).unwrap();
        report("Open an index", || LandmarkIndex::open(&path).unwrap());
        report("1,000 distance bounds", || index.bounds_of(&pairs).unwrap());
        let exact = index.exact(&self.graph).unwrap();
        report("1,000 exact distances", || exact.distances(&pairs).unwrap());
    }

    fn generators(&self) {
        let (n, m) = (self.graph.node_count(), self.graph.edge_count());
        let (degree, density) = (2.0 * m as f64 / n as f64, self.graph.density());
        let weights = generate::power_law_weights(n, 2.5, degree).unwrap();
        let blocks = [[1.5 * density, 0.5 * density], [0.5 * density, 1.5 * density]];
        let radius = (density / std::f64::consts::PI).sqrt();
        report("G(n, p)", || generate::gnp(n, density, 1).unwrap());
        report("G(n, m)", || generate::gnm(n, m, 1).unwrap());
        report("Block model", || {
            generate::stochastic_block_model(&[n / 2; 2], &blocks, 1).unwrap()
        });
        report("Chung–Lu", || generate::chung_lu(&weights, 1).unwrap());
        report("Barabási–Albert", || generate::barabasi_albert(n, m / n, 1).unwrap());
        report("Watts–Strogatz", || generate::watts_strogatz(n, m / n * 2, 0.1, 1).unwrap());
        report("Geometric", || generate::random_geometric(n, radius, 1).unwrap());
        report("Grid", || generate::grid(&[(m / 2).isqrt(); 2], false).unwrap());
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let (graph, stem) = match std::env::args().skip(1).find(|word| !word.starts_with("--")) {
        Some(file) => (io::read(&file)?.graph, Path::new(&file).with_file_name("graph")),
        None => (generate::barabasi_albert(1000, 3, 1)?, scratch.path().join("graph")),
    };
    let subject = Subject { theirs: graph.to_petgraph(), graph };
    subject.structure();
    subject.files(&stem);
    subject.generators();
    subject.solvers();
    subject.learning();
    subject.distances(&stem);
    Ok(())
}
