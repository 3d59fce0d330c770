use super::builder::KernelBuilder;
use crate::compile::ir::{Expr, Init, Scalar, Space, Stmt, Type, memory_use};

fn bytes(len: usize) -> Type {
    Type::from(Scalar::U8).array(len)
}

#[test]
fn local_arrays_count_while_they_are_in_scope() {
    let mut builder = KernelBuilder::new([1, 1, 1]);
    let declare = |builder: &mut KernelBuilder, len| {
        let array = builder.variable(bytes(len));
        builder.push(Stmt::Let(array, Init::Zero));
    };
    declare(&mut builder, 100);
    for len in [20, 30] {
        builder.count_to(Expr::usize(2), |builder, _| declare(builder, len));
    }
    assert_eq!(memory_use(&builder.kernel).local, 130);
}

#[test]
fn shared_arrays_are_padded_and_sizes_saturate() {
    let shared = |lens: &[usize]| {
        let mut builder = KernelBuilder::new([1, 1, 1]);
        builder.kernel.shared = lens.iter().map(|len| builder.variable_in(bytes(*len), Space::Shared)).collect();
        memory_use(&builder.kernel).shared
    };
    assert_eq!([shared(&[3]), shared(&[3, 0, 5]), shared(&[usize::MAX - 1, 1])], [3, 21, usize::MAX]);
}
