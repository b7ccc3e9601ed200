//! Asking the allocator first, which turns a later abort into an error.

use crate::{GraphError, MAX_NODES};

/// Whether the allocator grants so many bytes. The pages are never touched, so asking is cheap.
pub(crate) fn can_allocate(bytes: usize) -> bool {
    const NOT_WORTH_ASKING: usize = 1 << 26;
    bytes < NOT_WORTH_ASKING
        || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(bytes).is_ok()
}

/// Refuses more nodes than have ids, or than have room for their row offsets.
pub(crate) fn check_node_count(node_count: usize) -> Result<(), GraphError> {
    let bytes = node_count.saturating_mul(size_of::<usize>());
    if node_count > MAX_NODES {
        Err(GraphError::TooManyNodes(node_count))
    } else if can_allocate(bytes) {
        Ok(())
    } else {
        Err(GraphError::OutOfMemory(bytes as u64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_impossible_sizes_are_refused() {
        assert!(can_allocate(1 << 27) && !can_allocate(usize::MAX / 2));
        assert_eq!(check_node_count(1 << 24), Ok(()));
        assert_eq!(check_node_count(usize::MAX), Err(GraphError::TooManyNodes(usize::MAX)));
    }
}
