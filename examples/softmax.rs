//! Softmax over the rows of an `f16` matrix, computed in `f32`. One block takes each row.

use warpsmith::prelude::*;

#[kernel(block = 128)]
fn softmax(logits: NdView<f16, 2>, mut out: NdViewMut<f32, 2>) {
    let (row, mut out) = (logits.at(block::idx().x), out.at_mut(block::idx().x));
    let (cols, t, step) = (row.len(), thread::idx().x, block::dim().x);

    let mut greatest = f32::NEG_INFINITY;
    for col in (t..cols).step_by(step) {
        greatest = greatest.max(row[col].to_f32());
    }
    let greatest = block::max(greatest);

    let mut total = 0.0;
    for col in (t..cols).step_by(step) {
        total += (row[col].to_f32() - greatest).exp();
    }
    let total = block::sum(total);

    for col in (t..cols).step_by(step) {
        out[col] = (row[col].to_f32() - greatest).exp() / total;
    }
}

fn main() -> warpsmith::Result<()> {
    let (rows, cols) = (32, 1000);
    // Without the maximum taken off, `exp` of these would overflow an `f32`.
    let logits: Vec<f16> = (0..rows * cols).map(|i| f16::from_f32(100.0 + 8.0 * (i as f32).sin())).collect();

    let dev = Device::auto()?;
    let mut out = dev.zeros::<f32>(logits.len())?;
    softmax(dev.upload(&logits)?.view([rows, cols]), out.view_mut([rows, cols])).grid(rows).run(&dev)?;

    for (row, given) in logits.chunks(cols).zip(out.to_vec()?.chunks(cols)) {
        let total: f64 = row.iter().map(|logit| logit.to_f64().exp()).sum();
        for (logit, &given) in row.iter().zip(given) {
            let expected = logit.to_f64().exp() / total;
            assert!((f64::from(given) / expected - 1.0).abs() < 1e-5, "{given} is not {expected}");
        }
    }
    println!("softmax of {rows} rows of {cols} on {dev}");
    Ok(())
}
