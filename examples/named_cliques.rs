//! The largest groups of people who all know one another, in a petgraph with named nodes.

use graphsieve::petgraph::graph::UnGraph;
use graphsieve::{Graph, maximum_cliques};

fn main() {
    let mut people = UnGraph::<&str, ()>::default();
    let [ana, ben, chen, dara, eli, femi] =
        ["Ana", "Ben", "Chen", "Dara", "Eli", "Femi"].map(|name| people.add_node(name));
    people.extend_with_edges([(ana, ben), (ana, chen), (ben, chen), (ben, dara), (chen, dara)]);
    people.extend_with_edges([(dara, eli), (eli, femi)]);

    // Convert once; `ids` turns any answer back into petgraph's indices.
    let graph = Graph::from_petgraph(&people);
    for clique in maximum_cliques(&graph) {
        let names: Vec<&str> = graph.ids(&clique).into_iter().map(|id| people[id]).collect();
        println!("{}", names.join(", "));
    }
}
