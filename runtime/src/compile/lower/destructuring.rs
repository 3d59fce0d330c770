//! Assignments to several places at once, as in `(a, b) = (b, a)`.

use super::value::Value;
use super::{Flow, Lowering};
use warpsmith_syntax::{Expr, Pattern};

impl Lowering {
    pub(super) fn destructure(&mut self, pattern: &'static Pattern, value: &'static Expr) -> Flow<()> {
        let (subject, mut assignments) = (self.subject(value)?, Vec::new());
        self.read_parts(pattern, &subject, &mut assignments)?;
        assignments.into_iter().try_for_each(|(place, value)| self.assign_to(place, &value))
    }

    /// Collects each place in a destructuring assignment with its new value, since Rust reads all parts before it
    /// writes one.
    fn read_parts(
        &mut self,
        pattern: &'static Pattern,
        value: &Value,
        read: &mut Vec<(&'static Expr, Value)>,
    ) -> Flow<()> {
        let Pattern::Place(place) = pattern else {
            let parts = self.take_apart(pattern, value)?;
            return parts.iter().try_for_each(|(pattern, part)| self.read_parts(pattern, part, read));
        };
        let value = self.memory.taken(value.clone())?;
        read.push((place, self.memory.freeze(&value)?));
        Ok(())
    }
}
