use super::columns::Column;

#[derive(Debug, Clone, Default)]
pub struct OpenOptions {
    /// Columns that have another name in the file.
    pub columns: Vec<(Column, String)>,
    /// The label of entities; every other label then means "other".
    pub positive: Option<String>,
    /// Reads no labels, and takes bare pages and folders of pages too.
    pub ignore_labels: bool,
}
