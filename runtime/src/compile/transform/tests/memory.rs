use super::builder::KernelBuilder;
use crate::compile::ir::{Expr, Init, Scalar, Stmt, Type, memory_use};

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
