//! The sparse matrix that every learner reads.

use std::ops::Range;

/// One example's non-zero values as (column, value), in rising order of column.
pub type Row = [(u32, f32)];

/// Columns that see an example in one way, such as its words or its shape.
#[derive(Debug, Clone, PartialEq)]
pub struct View {
    pub columns: Range<u32>,
    /// Measurements that every example has, as against terms that few have.
    pub dense: bool,
    /// Sites fill it in very different ways, so only many labels can tell what it is worth.
    pub needs_many_labels: bool,
}

impl View {
    pub fn all_of(x: &Matrix) -> Self {
        Self { columns: 0..x.column_count() as u32, dense: true, needs_many_labels: false }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    columns: usize,
    /// Row `r` is `cells[starts[r]..starts[r + 1]]`.
    starts: Vec<usize>,
    cells: Vec<(u32, f32)>,
}

impl Matrix {
    pub fn new(columns: usize) -> Self {
        Self { columns, starts: vec![0], cells: Vec::new() }
    }

    pub fn from_rows(columns: usize, rows: impl IntoIterator<Item = impl AsRef<Row>>) -> Self {
        let mut matrix = Self::new(columns);
        rows.into_iter().for_each(|row| matrix.push(row.as_ref()));
        matrix
    }

    pub fn push(&mut self, row: &Row) {
        debug_assert!(row.is_sorted_by(|a, b| a.0 < b.0));
        self.cells.extend(row.iter().filter(|(_, value)| *value != 0.0));
        self.starts.push(self.cells.len());
    }

    pub fn row_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn column_count(&self) -> usize {
        self.columns
    }

    pub fn row(&self, index: usize) -> &Row {
        &self.cells[self.starts[index]..self.starts[index + 1]]
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &Row> {
        (0..self.row_count()).map(|index| self.row(index))
    }

    pub fn select_rows(&self, indices: &[usize]) -> Self {
        Self::from_rows(self.columns, indices.iter().map(|&index| self.row(index)))
    }

    /// The same cells with a row for each column.
    pub fn transpose(&self) -> Self {
        let mut starts = vec![0; self.columns + 1];
        for (column, _) in &self.cells {
            starts[*column as usize + 1] += 1;
        }
        for column in 0..self.columns {
            starts[column + 1] += starts[column];
        }
        let mut free = starts.clone();
        let mut cells = vec![(0, 0.0); self.cells.len()];
        for (index, row) in self.rows().enumerate() {
            for &(column, value) in row {
                cells[free[column as usize]] = (index as u32, value);
                free[column as usize] += 1;
            }
        }
        Self { columns: self.row_count(), starts, cells }
    }
}
