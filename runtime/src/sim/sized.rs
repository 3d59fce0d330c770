//! Holds each `shared::dynamic_array` that a thread declares against those that the launch worked out.

use super::{Job, Location, SharedRequest};
use crate::compile::ir;
use crate::compile::sizing::{LaunchSizes, SizedArray};
use std::sync::Arc;

pub(super) struct SizedArrays {
    sizes: Arc<LaunchSizes>,
    shapes: Vec<[usize; 3]>,
}

impl SizedArrays {
    pub fn of(job: &Job) -> Self {
        Self { sizes: job.sizes.clone(), shapes: job.computed_shapes.to_vec() }
    }

    /// Which of the launch's arrays a thread declares, given the `calls` that it is in. Gives `None` if the site and the
    /// shape tell that. They do not where two formulas for the shape happen to agree, which are two arrays on a GPU.
    pub fn identify(&self, request: &SharedRequest, calls: &[Location]) -> Result<Option<usize>, String> {
        let (name, shape) = (request.site.name, request.three_axes());
        let fits = |(position, SizedArray { site, .. }): &(usize, &SizedArray)| {
            site.is_shared
                && site.hole.0 == request.site.number as usize
                && site.name == name
                && self.shapes[*position] == shape
        };
        let mut fitting = self.sizes.arrays.iter().enumerate().filter(fits);
        if fitting.clone().next().is_none() {
            return Err(format!("`{name}` gets the shape {:?} here, but the launch worked out another", request.shape));
        }
        let has_twin = |(position, array): (usize, &SizedArray)| {
            fitting.clone().any(|(other, twin)| other != position && twin.site.number == array.site.number)
        };
        if !fitting.clone().any(has_twin) {
            return Ok(None);
        }
        let is_here =
            |(_, array): &(usize, &SizedArray)| array.calls.iter().any(|lowered| are_same_calls(lowered, calls));
        match (fitting.find(is_here), fitting.find(is_here)) {
            (Some((position, _)), None) => Ok(Some(position)),
            _ => Err(format!(
                "`{name}` is declared with two shapes that are equal in this launch. They are two arrays on a GPU, but \
                 the simulator cannot tell which this is: declare it in a #[device] function, and call that from two \
                 places outside closures and macros"
            )),
        }
    }
}

fn are_same_calls(lowered: &[ir::Location], simulated: &[Location]) -> bool {
    lowered.iter().map(|at| (at.line, at.column)).eq(simulated.iter().map(|at| (at.line(), at.column())))
}
