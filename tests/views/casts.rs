//! `cast` and `cast_mut`, and wide accesses to an array in a struct.

use crate::harness::assert_fails;
use warpsmith::{Error, Result, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Block {
    scale: u16,
    steps: [u8; 4],
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Padded(u8, u16);

gives! {
    fn each_kind_of_memory_is_cast(out: &mut [u32]) = [0x0403_0201, 0x3f80, 0x0100, 6, 0x0002_0001], {
        const WORDS: [u32; 2] = [0x0100_0000, 0x0605];
        let mut tile = shared::array::<u8>(4);
        tile.copy_from_slice(&[1, 2, 3, 4]);
        out[0] = tile.cast::<u32>()[0];
        let mut own = local::array::<f32>(1);
        own[0] = 1.0;
        out[1] = own.cast::<u16>()[1] as u32;
        out[2] = WORDS.cast::<u16>()[1] as u32;
        out[3] = WORDS.cast::<[u8; 2]>()[2][1] as u32;
        let mut plain = [0u32];
        plain.cast_mut::<u16>().copy_from_slice(&[1, 2]);
        out[4] = plain[0];
    }

    fn a_store_of_one_type_shows_in_a_load_of_another(out: &mut [u32]) = [0x3f80_0000, 0x3f80_0007], {
        out[0] = 5;
        out.cast_mut::<f32>()[0] = 1.0;
        out[1] = out[0];
        out.cast_mut::<u8>().atomic_add(4, 7);
    }
}

#[kernel(block = 1)]
fn scales(start: usize, end: usize, bytes: &[u8], out: &mut [u16]) {
    for (block, scale) in bytes[start..end].cast::<Block>().iter().zip(out) {
        *scale = block.scale + block.steps[3] as u16;
    }
}

testkit::on_each_back_end! {
    fn the_host_and_device_code_refuse_the_same_casts(dev: &Device) -> Result<()> {
        let (bytes, mut out) = (dev.upload(&Vec::from_iter(0..16))?, dev.zeros(2)?);
        scales(2, 14, &bytes, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [0x0302 + 7, 0x0908 + 13]);
        assert_eq!(bytes.slice(2..14).cast::<Block>().slice(1..).to_vec()?, [Block { scale: 0x0908, steps: [10, 11, 12, 13] }]);
        for (start, end, words) in [(2, 13, "cannot cast 11 bytes to elements of 6"), (1, 13, "not aligned to 2 bytes")] {
            assert_fails(scales(start, end, &bytes, &mut out).grid(1).run(dev), &[words, "casts.rs"]);
            assert_fails(bytes.slice(start..end).cast::<Block>().to_vec().map(drop), &[words]);
        }
        Ok(())
    }
}

#[test]
fn the_host_casts_no_padding_and_no_bool() -> Result<()> {
    let mut bytes = Device::auto()?.upload(&[2u8; 4])?;
    assert!(matches!(bytes.cast::<bool>().to_vec(), Err(Error::Argument { .. })));
    assert_fails(bytes.cast_mut::<Padded>().copy_from(&[Padded(0, 0)]), &["Padded", "padding"]);
    Ok(())
}

fails! {
    padding_is_refused: "`Padded` cannot be cast", |x| [x].cast::<Padded>().len();
    a_bool_is_refused: "`bool` cannot be cast", |x| [x == 0].cast::<u8>().len();
    the_alignment_of_a_local_array_is_not_raised: "only global and shared memory", |_x| local::array::<u8>(4).cast::<u32>().len();
    the_alignment_of_a_table_is_not_raised: "only global and shared memory", |_x| const { [1u8; 4] }.cast::<u32>().len();
}

#[kernel(block = 2)]
fn mixed(reads_the_word: bool, out: &mut [u32]) {
    let i = thread::global_idx().x;
    out.cast_mut::<u8>()[i] = i as u8 + 1;
    if reads_the_word && i == 0 {
        out[1] = out[0];
    }
}

#[kernel(block = 1)]
fn half_written(out: &mut [u32]) {
    let mut tile = shared::array::<u32>(1);
    tile.cast_mut::<u16>()[0] = 1;
    out[0] = tile[0];
}

#[test]
fn the_simulator_tells_the_bytes_of_a_word_apart() -> Result<()> {
    for sim in [Device::simulator(), Simulator::new().checkers(false).build()?] {
        let mut out = sim.zeros(2)?;
        mixed(false, &mut out).grid(4).run(&sim)?;
        assert_eq!(out.to_vec()?, [0x0403_0201, 0x0807_0605]);
    }
    let sim = Device::simulator();
    assert_fails(mixed(true, &mut sim.zeros(2)?).grid(1).run(&sim), &["data race", "out[0]"]);
    assert_fails(half_written(&mut sim.zeros(1)?).grid(1).run(&sim), &["uninitialized", "tile[0]"]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C, align(16))]
struct Line {
    words: [u32; 8],
}

#[kernel(block = 2)]
fn moved_words(#[specialize] first: usize, lines: &mut [Line]) {
    let t = thread::idx().x;
    let run = lines[0].words.load::<4>(first + 4 * t * (1 - first));
    lines[1].words.store(4 * t, run);
}

testkit::on_each_back_end! {
    fn an_array_in_a_struct_has_wide_accesses(dev: &Device) -> Result<()> {
        for (first, expected) in [(0, [0, 1, 2, 3, 4, 5, 6, 7]), (1, [1, 2, 3, 4, 1, 2, 3, 4])] {
            let mut lines = dev.upload(&[Line { words: [0, 1, 2, 3, 4, 5, 6, 7] }, Line { words: [0; 8] }])?;
            moved_words(first, &mut lines).grid(1).run(dev)?;
            assert_eq!(lines.to_vec()?[1].words, expected);
            let source = moved_words(first, &mut lines).grid(1).cuda_source()?;
            assert!(source.contains("uint4") && source.contains("% 16") == (first == 1), "{source}");
        }
        Ok(())
    }
}
