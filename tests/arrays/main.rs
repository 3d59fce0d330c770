//! Arrays whose sizes the launch works out, what counts as a constant size, and shared bytes that are used again.

mod acceptance;
mod constants;
mod identity;
mod launch_sizes;
mod overlays;
mod random_overlays;
mod refusals;
mod reports;

/// Asserts that `result` is an error whose text holds all `parts`, and gives the error.
#[track_caller]
fn fails_with<T>(result: warpsmith::Result<T>, parts: &[&str]) -> warpsmith::Error {
    let error = result.err().expect("an error");
    for part in parts {
        assert!(error.to_string().contains(part), "no {part:?} in:\n{error}");
    }
    error
}
