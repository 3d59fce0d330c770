//! The instances that were lowered, and the variants of each that were compiled.

pub(super) mod instance;
pub(super) mod instances;
pub(super) mod variant;
pub(super) mod variants;
