//! The sparse format of LIBSVM, which scikit-learn reads too.

use std::io::{self, Write};

use crate::features::Matrix;

/// Writes a line for each row: the label, then `column:value` with columns counted from 1.
pub fn write(file: &mut dyn Write, x: &Matrix, y: &[bool]) -> io::Result<()> {
    for (index, row) in x.rows().enumerate() {
        write!(file, "{}", u8::from(y[index]))?;
        row.iter().try_for_each(|(column, value)| write!(file, " {}:{value}", column + 1))?;
        // Readers take the width from the last column that they see, and a pair must agree on it.
        let width = x.column_count();
        if index == 0 && row.last().is_none_or(|(column, _)| *column as usize + 1 < width) {
            write!(file, " {width}:0")?;
        }
        writeln!(file)?;
    }
    Ok(())
}
