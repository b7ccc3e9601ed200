//! The default distance index on real networks.

mod common;

use graphsieve::landmark::{LandmarkIndex, sample_distances};

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn networks_with_hubs_get_tight_bounds_and_exact_answers() {
    for name in [
        "musae-git_edges.csv.gz",
        "gowalla.txt.gz",
        "soc-Epinions1.txt.gz",
        "web-NotreDame.mtx.gz",
        "web-sk-2005.mtx.gz",
    ] {
        let graph = graphsieve::io::read(common::data().join("networks").join(name)).unwrap().graph;
        let (index, known) =
            (LandmarkIndex::new(&graph).unwrap(), sample_distances(&graph, 5000, 1).unwrap());
        let report = index.distortion(&known, 0.1).unwrap();
        assert!(report.upper.mean_relative_error < 0.01 && report.lower.above == 0.0, "{name}");
        let pairs: Vec<_> = known.iter().map(|known| known.pair).collect();
        let exact = index.exact(&graph).unwrap().distances(&pairs).unwrap();
        assert!(exact.into_iter().eq(known.iter().map(|known| Some(known.distance))), "{name}");
    }
}
