//! A faulted thread aims a scatter at the sink, in place of skipping it.

use crate::fault_of;
use warpsmith::{Result, prelude::*};

#[kernel(block = 1)]
fn tally(keys: &[u32], counts: &mut [u32]) {
    counts[keys[0] as usize] += 1;
}

testkit::on_each_back_end! {
    fn an_update_does_not_load_from_an_index_that_failed_its_check(dev: &Device) -> Result<()> {
        let fault = fault_of(tally(&dev.upload(&[u32::MAX])?, &mut dev.zeros(4)?).grid(1).run(dev));
        assert!(fault.message.contains("the index is 4294967295"), "{fault}");
        Ok(())
    }
}
