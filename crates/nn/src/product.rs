//! Matrix products on slices, in the caller's thread pool.

#![allow(unsafe_code)]

use gemm::Parallelism;

/// A dense matrix that borrows its values.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: isize,
    column_stride: isize,
}

impl<'a> Matrix<'a> {
    /// Reads `values` row by row.
    pub(crate) fn new(values: &'a [f32], rows: usize, columns: usize) -> Self {
        assert_eq!(Some(values.len()), rows.checked_mul(columns));
        Self { values, rows, columns, row_stride: columns as isize, column_stride: 1 }
    }

    pub(crate) fn transposed(self) -> Self {
        let Self { values, rows, columns, row_stride, column_stride } = self;
        Self {
            values,
            rows: columns,
            columns: rows,
            row_stride: column_stride,
            column_stride: row_stride,
        }
    }

    /// Adds `self × right` to `sum`, which is stored row by row.
    pub(crate) fn add_product(self, right: Self, sum: &mut [f32]) {
        assert_eq!(self.columns, right.rows);
        assert_eq!(Some(sum.len()), self.rows.checked_mul(right.columns));
        // Below some tens of microseconds, waking a thread costs more than it saves.
        let is_large = sum.len().saturating_mul(self.columns) > 1 << 22;
        let parallelism = match rayon::current_num_threads() {
            threads @ 2.. if is_large => Parallelism::Rayon(threads),
            _ => Parallelism::None,
        };
        // SAFETY: `new` and the assertions above make each of the three slices exactly as long as
        // its dimensions and strides say, and `sum` is borrowed mutably, so it overlaps no factor.
        unsafe {
            gemm::gemm(
                self.rows,
                right.columns,
                self.columns,
                sum.as_mut_ptr(),
                1,
                right.columns as isize,
                true,
                self.values.as_ptr(),
                self.column_stride,
                self.row_stride,
                right.values.as_ptr(),
                right.column_stride,
                right.row_stride,
                1.0,
                1.0,
                false,
                false,
                false,
                parallelism,
            );
        }
    }

    /// `self × right`, row by row.
    pub(crate) fn times(self, right: Self) -> Vec<f32> {
        let mut product = vec![0.0; self.rows * right.columns];
        self.add_product(right, &mut product);
        product
    }
}
