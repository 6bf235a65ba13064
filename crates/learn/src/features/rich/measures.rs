/// Measurements with their names. Which ones there are never depends on what was measured.
#[derive(Default)]
pub struct Measures(Vec<(&'static str, f32)>);

impl Measures {
    pub fn count(&mut self, name: &'static str, count: usize) {
        self.0.push((name, count as f32));
    }

    pub fn flag(&mut self, name: &'static str, holds: bool) {
        self.count(name, holds.into());
    }

    pub fn share(&mut self, name: &'static str, part: usize, whole: usize) {
        self.0.push((name, part as f32 / whole.max(1) as f32));
    }

    /// Measures with `measure`, and keeps only the names unless the result is `known`.
    pub fn only_if(&mut self, known: bool, measure: impl FnOnce(&mut Self)) {
        let start = self.0.len();
        measure(self);
        if !known {
            self.0[start..].iter_mut().for_each(|(_, value)| *value = f32::NAN);
        }
    }

    pub fn names(self) -> Vec<&'static str> {
        self.0.into_iter().map(|(name, _)| name).collect()
    }

    pub fn values(self) -> impl Iterator<Item = f32> {
        self.0.into_iter().map(|(_, value)| value)
    }
}
