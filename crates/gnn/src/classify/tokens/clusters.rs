//! A balanced partition into mostly connected parts.

use std::collections::VecDeque;

use graphsieve_graph::{Graph, Node};

/// At most `count` parts, each grown breadth first until it has its share of the nodes. O(n + m).
pub(super) fn balanced(graph: &Graph, count: usize) -> Vec<Vec<Node>> {
    let size = graph.node_count().div_ceil(count).max(1);
    let (mut order, mut is_taken) = (Vec::new(), vec![false; graph.node_count()]);
    let mut queue = VecDeque::new();
    // Starting in breadth-first order puts each part beside the earlier ones.
    for &start in graph.components().iter().flatten() {
        queue.push_back(start);
        while let Some(node) = queue.pop_front() {
            if std::mem::replace(&mut is_taken[node as usize], true) {
                continue;
            }
            order.push(node);
            queue.extend(graph.neighbors(node).iter().filter(|&&next| !is_taken[next as usize]));
            if order.len().is_multiple_of(size) {
                queue.clear();
            }
        }
    }
    order.chunks(size).map(<[_]>::to_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_equal_and_cut_few_edges() {
        let grid = graphsieve_graph::generate::grid(&[40, 40], false).unwrap();
        let mut part_of = vec![None; 1600];
        for (index, part) in balanced(&grid, 20).iter().enumerate() {
            assert_eq!(part.len(), 80);
            part.iter().for_each(|&node| assert!(part_of[node as usize].replace(index).is_none()));
        }
        let cut = grid.edges().filter(|&(u, v)| part_of[u as usize] != part_of[v as usize]);
        assert!(part_of.iter().all(Option::is_some) && cut.count() < grid.edge_count() / 5);
    }
}
