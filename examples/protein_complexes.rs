//! Candidate complexes around one protein: the largest cliques through it, among confident
//! interactions.
//!
//! `cargo run --example protein_complexes FILE PROTEIN MIN_SCORE` reads a table, compressed or not,
//! with the columns `protein1`, `protein2` and `combined_score`, as STRING publishes them. Without
//! arguments it uses a small invented table.

use std::error::Error;

use graphsieve::CliqueSearch;
use graphsieve::io::ReadOptions;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/interactions.tsv.gz");

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (path, protein, min_score) = match &arguments[..] {
        [] => (SAMPLE, "PROT-C", 700.0),
        [path, protein, min_score] => (&path[..], &protein[..], min_score.parse()?),
        _ => return Err("expected FILE PROTEIN MIN_SCORE".into()),
    };

    let options = ReadOptions::new().columns("protein1", "protein2").score_column("combined_score");
    let file = options.min_score(min_score).read(path)?;
    let node = file.labels.node(protein).ok_or(format!("{path} has no protein {protein}"))?;
    let (complexes, listing) =
        CliqueSearch::new(&file.graph).containing(&[node])?.limit(20).all_maximum();

    println!("kept {} interactions, dropped {}", file.graph.edge_count(), file.below_threshold);
    println!("{} largest complexes contain {protein}:", listing.count);
    for complex in complexes {
        let names: Vec<String> =
            complex.iter().map(|&node| file.labels.get(node).to_string()).collect();
        println!("  {}", names.join(" "));
    }
    Ok(())
}
