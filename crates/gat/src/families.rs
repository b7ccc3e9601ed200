//! Generated graphs to learn from.

use graphsieve_graph::{Graph, Node, generate};
use graphsieve_nn::Result;
use rand::seq::index::sample;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The graph at `index` in an endless seeded sequence, of up to about 1,500 nodes.
///
/// Five in eight have overlapping communities, like a social network. The others are geometric,
/// have a power law of degrees, or hide a clique in G(n, p).
///
/// ```
/// assert!(graphsieve_gat::training_graph(1, 0)?.node_count() < 1500);
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
pub fn training_graph(seed: u64, index: u64) -> Result<Graph> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(index);
    let (nodes, seed) = (random.random_range(200..1500), random.next_u64());
    let degree = random.random_range(8.0..40.0);
    Ok(match index % 8 {
        1 => generate::random_geometric(nodes, (degree / (3.0 * nodes as f64)).sqrt(), seed)?.0,
        3 => {
            let exponent = random.random_range(2.1..2.8);
            generate::chung_lu(&generate::power_law_weights(nodes, exponent, degree)?, seed)?
        }
        5 => {
            let (nodes, probability) = (nodes / 8 + 50, random.random_range(0.1..0.7));
            let size = random.random_range(3..8 + (25.0 * probability) as usize);
            generate::planted_clique(nodes, probability, size, seed)?.0
        }
        _ => communities(nodes / 2 + 100, &mut random)?,
    })
}

/// Groups of many sizes, in which the keener members are joined more often, over random edges.
fn communities(nodes: usize, random: &mut ChaCha8Rng) -> Result<Graph> {
    let noise = generate::gnm(nodes, nodes * random.random_range(1..8), random.next_u64())?;
    let mut edges: Vec<(Node, Node)> = noise.edges().collect();
    let (largest, closeness) = (random.random_range(30.0..150.0f64), random.random_range(0.8..1.6));
    let mut places = nodes as f64 * random.random_range(1.0..2.5);
    while places > 0.0 {
        let size = largest * random.random_range(0.15..1.0);
        places -= size;
        let members: Vec<(Node, f64)> = (sample(random, nodes, size as usize).into_iter())
            .map(|node| (node as Node, random.random_range(0.3..1.0)))
            .collect();
        let (closeness, most) =
            (closeness * random.random_range(0.8..1.2), random.random_range(0.85..1.0));
        for (at, &(u, first)) in members.iter().enumerate() {
            for &(v, second) in &members[..at] {
                if random.random_bool(f64::min(closeness * first * second, most)) {
                    edges.push((u, v));
                }
            }
        }
    }
    Ok(Graph::from_edges(nodes, edges)?)
}
