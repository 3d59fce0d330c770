//! No call reaches a stream of the fake driver while it captures a graph.

use super::in_order;
use crate::capture::refuse_all_work_in_a_capture;

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn nothing_reaches_a_stream_that_is_capturing() {
    let output = in_order(|| [true, false].into_iter().try_for_each(|it| refuse_all_work_in_a_capture(it).map(drop)));
    assert_eq!(output.lines().find(|line| line.starts_with("captured")), None);
}
