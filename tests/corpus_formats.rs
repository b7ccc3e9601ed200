//! Every file in the data folder has the sizes that its table gives.

mod common;

use common::{data, table};
use graphsieve::io::{self, ReadOptions};

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn benchmark_graphs_have_their_sizes_with_or_without_a_file_name() {
    let mut faults = Vec::new();
    for (name, sizes) in table("answers.tsv") {
        let sizes: Vec<usize> = sizes.into_iter().flatten().collect();
        let path = data().join(&name);
        let unnamed = ReadOptions::new().read_from(std::fs::File::open(&path).unwrap(), "-");
        for outcome in [io::read(&path), unnamed] {
            let found = outcome.map(|file| [file.graph.node_count(), file.graph.edge_count()]);
            if found != Ok([sizes[0], sizes[1]]) {
                faults.push(format!("{name}: {found:?}, not {:?}", &sizes[..2]));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn format_samples_have_their_sizes_with_or_without_a_file_name() {
    for (name, sizes) in table("formats/expected.tsv") {
        let sizes: Vec<usize> = sizes.into_iter().flatten().collect();
        let path = data().join("formats").join(&name);
        let unnamed = ReadOptions::new().open_from(std::fs::File::open(&path).unwrap(), "-");
        for graphs in [ReadOptions::new().open(&path), unnamed] {
            let graphs: Vec<_> = graphs.expect(&name).map(|file| file.unwrap().graph).collect();
            assert_eq!(graphs.len(), sizes[0], "{name}");
            assert!(graphs.iter().all(|graph| graph.node_count() == sizes[1]), "{name}");
            assert_eq!(graphs.iter().map(|g| g.edge_count()).sum::<usize>(), sizes[2], "{name}");
        }
    }
}
