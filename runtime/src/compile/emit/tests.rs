//! The text of kernels whose IR is built by hand. End-to-end tests check what such text computes.

use super::{Options, emit};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::*;
use crate::compile::ir::*;

const AT: Location = Location { file: "src/\"odd\"\\é.rs", line: 7, column: 1 };

struct TestKernel(Kernel);

impl TestKernel {
    /// A kernel whose first parameter is `int* out`.
    fn new(name: &'static str) -> (Self, Expr) {
        let site = Site {
            at: AT,
            subject: "the index into `out`".into(),
            words: 2,
            message: Message::Text(""),
            is_plain: true,
        };
        let mut builder = Self(Kernel { sites: vec![site], ..Kernel::new(name, AT, [8, 4, 1], Maths::Exact) });
        let out = builder.parameter("out", Type::from(I32).pointer(Space::Global));
        (builder, out)
    }

    fn variable(&mut self, name: &str, ty: impl Into<Type>) -> Expr {
        self.0.variables.push(Variable { name: name.into(), ty: ty.into(), space: Space::Local, mutable: true });
        self.0.place(VarId(self.0.variables.len() - 1))
    }

    fn parameter(&mut self, name: &str, ty: impl Into<Type>) -> Expr {
        let place = self.variable(name, ty);
        self.0.parameters.push(Parameter {
            var: id(&place),
            source: ParameterSource::Value(self.0.parameters.len()),
            alignment: 1,
        });
        place
    }

    fn source(self, body: Vec<Stmt>) -> String {
        emit(&Kernel { body, ..self.0 }, Options::default()).unwrap().source
    }
}

fn id(place: &Expr) -> VarId {
    place.as_var().unwrap()
}

fn int(value: i128) -> Expr {
    Expr::int(I32, value)
}

fn assign(place: &Expr, value: Expr) -> Stmt {
    Stmt::Assign { place: place.clone(), value }
}

fn when(condition: Expr, then: Vec<Stmt>) -> Stmt {
    Stmt::If { condition, then, otherwise: Vec::new() }
}

#[test]
fn a_kernel_without_checks_is_just_its_function() {
    let (mut kernel, out) = TestKernel::new("scale");
    let (unused, x) = (kernel.variable("unused", I32), kernel.variable("x", I32));
    let first = out.index(&int(0));
    let source = kernel.source(vec![
        Stmt::Let(id(&unused), Init::Value(int(1))),
        Stmt::Let(id(&x), Init::Later),
        when(first.binary(Lt, &int(0)), vec![assign(&unused, int(2))]),
        assign(&x, first.binary(BitAnd, &int(3))),
        assign(&first, first.binary(Div, &x)),
        Stmt::StopIfFaulted,
        Stmt::Return,
    ]);
    let expected = r#"extern "C" __global__ void __launch_bounds__(32) scale(int* out, void*, unsigned) {
    int x = out[0] & 3;
    out[0] /= x;
}
"#;
    assert_eq!(source, expected);
}

#[test]
fn operators_keep_rusts_meaning() {
    let cases: [(Scalar, BinaryOp, bool, &str); 9] = [
        (I32, Add, false, "wrapping_add(a, b)"),
        (I32, Add, true, "a + b"),
        (U8, Add, false, "(unsigned char)(a + b)"),
        (U16, Mul, false, "(unsigned short)opaque((unsigned)a * b)"),
        (U32, Shl, false, "a << (b & 31)"),
        (I64, Shl, true, "(long long)((size_t)a << b)"),
        (I8, Shr, false, "a >> (b & 7)"),
        (F32, Rem, false, "fmodf(a, b)"),
        (U64, Min, false, "min(a, b)"),
    ];
    for (ty, op, exact, expected) in cases {
        let (mut kernel, _) = TestKernel::new("k");
        let [a, b] = ["a", "b"].map(|name| kernel.parameter(name, ty));
        let result = kernel.parameter("result", Type::from(ty).pointer(Space::Global));
        let source = kernel.source(vec![assign(&result.index(&int(0)), a.binary_with(op, &b, exact))]);
        assert!(source.contains(&format!("result[0] = {expected};")), "{source}");
    }
}

#[test]
fn names_that_c_cannot_have_are_changed() {
    let (mut kernel, _) = TestKernel::new("exp");
    for name in ["r#struct", "threadIdx", "größe", "__device__", "x", "x", "_Bool", "cudaSuccess", "exp"] {
        kernel.parameter(name, I32);
    }
    let source = kernel.source(Vec::new()).replace("\n    ", " ");
    let names = "int struct_, int threadIdx_, int gru00f6u00dfe, int _device_, int x, int x_2, int my_Bool, \
                 int my_cudaSuccess, int exp,";
    assert!(source.contains(" exp_(") && source.contains(names), "{source}");
}

#[test]
fn copies_of_a_function_share_one_definition() {
    let (mut kernel, out) = TestKernel::new("k");
    let mut body = Vec::new();
    for (number, name) in ["a", "b"].into_iter().enumerate() {
        let [total, x, result] = [name, "x", "r"].map(|name| kernel.variable(name, U32));
        let label = Label(number);
        let callee = vec![
            when(x.binary(Eq, &total), vec![assign(&result, x.clone()), Stmt::Break(label)]),
            assign(&total, total.binary(Add, &x)),
            assign(&result, total.clone()),
        ];
        let parameters = vec![(id(&x), Expr::special(Special::ThreadIdx, 0))];
        body.extend([
            Stmt::Let(id(&total), Init::Zero),
            Stmt::Let(id(&result), Init::Later),
            Stmt::Call(CallStmt { name: "bump", label, parameters, results: vec![id(&result)], body: callee }),
            assign(&out.index(&total), result.cast(I32)),
        ]);
    }
    let expected = r#"__device__ __forceinline__ unsigned bump(unsigned x, unsigned& a) {
    if (x == a) {
        return x;
    }
    a += x;
    return a;
}

extern "C" __global__ void __launch_bounds__(32) k(int* out, void*, unsigned) {
    unsigned a = 0;
    unsigned r = bump(threadIdx.x, a);
    out[a] = (int)r;
    unsigned b = 0;
    unsigned r_2 = bump(threadIdx.x, b);
    out[b] = (int)r_2;
}
"#;
    assert_eq!(kernel.source(body), expected);
}

#[test]
fn only_jumps_out_of_an_inner_loop_need_a_goto() {
    let (mut kernel, out) = TestKernel::new("k");
    let (n, i) = (kernel.parameter("n", U8), kernel.variable("i", U8));
    let (outer, inner, block) = (Label(0), Label(1), Label(2));
    let is = |value| out.index(&i).binary(Eq, &int(value));
    let arm = |value| when(is(value), vec![assign(&out.index(&i), int(-value)), Stmt::Break(block)]);
    let waiting = vec![when(is(0), vec![Stmt::Break(inner)]), when(is(1), vec![Stmt::Continue(outer)])];
    let body =
        vec![Stmt::Block { label: block, body: vec![arm(2), arm(3)] }, Stmt::Loop { label: inner, body: waiting }];
    let (counter, first, step) = (id(&i), Expr::int(U8, 0), Expr::usize(1));
    let counted = For { body, ..For::new(outer, counter, first, Le, n, step) };
    let expected = "
    for (unsigned char i = 0, more = i <= n; more; more = i != n, i++) {
        {
            if (out[i] == 2) {
                out[i] = -2;
            } else if (out[i] == 3) {
                out[i] = -3;
            }
            while (out[i] != 0) {
                asm volatile(\"\"); // Unlike C++, Rust lets a loop run for ever.
                if (out[i] == 1) {
                    goto next;
                }
            }
        }
        next:;
    }
";
    let source = kernel.source(vec![Stmt::For(counted)]);
    assert!(source.contains(expected), "{source}");
}

#[test]
fn line_directives_are_escaped() {
    let (kernel, out) = TestKernel::new("k");
    let body = vec![Stmt::Line(AT), assign(&out.index(&int(0)), int(1))];
    let source =
        emit(&Kernel { body, ..kernel.0 }, Options { line_directives: true, ..Options::default() }).unwrap().source;
    assert!(source.contains("#line 7 \"src/\\042odd\\042\\134\\303\\251.rs\"\n    out[0] = 1;"), "{source}");
}

#[test]
fn the_record_in_c_is_as_long_as_the_hosts() {
    assert!(include_str!("support/reporter.cuh").contains(&format!("size_t words[{FAULT_WORDS}];")));
}

#[test]
fn a_condition_that_lost_its_check_is_whole_again() {
    let (mut kernel, out) = TestKernel::new("k");
    let (i, both) = (kernel.variable("i", I32), kernel.variable("both", Bool));
    let body = vec![
        Stmt::Let(id(&both), Init::Value(i.binary(Lt, &int(9)))),
        when(both.clone(), vec![assign(&both, out.index(&i).binary(Ne, &int(0)))]),
        when(both.not(), vec![Stmt::Break(Label(0))]),
        assign(&i, i.binary_with(Add, &int(1), true)),
    ];
    let source = kernel.source(vec![Stmt::Let(id(&i), Init::Zero), Stmt::Loop { label: Label(0), body }]);
    assert!(source.contains("while (i < 9 && out[i] != 0) {\n        i++;\n    }"), "{source}");
}

/// The text of `out[0] = 1`, after `links` branches that each set the variable which only the next one tests.
fn after_unused_branches(links: usize) -> String {
    let (mut kernel, out) = TestKernel::new("k");
    let (mut body, mut tested) = (Vec::new(), out.index(&int(1)));
    for _ in 0..links {
        let next = kernel.variable("next", I32);
        body.extend([Stmt::Let(id(&next), Init::Zero), when(tested.binary(Gt, &int(3)), vec![assign(&next, int(5))])]);
        tested = next;
    }
    body.push(assign(&out.index(&int(0)), int(1)));
    kernel.source(body)
}

#[test]
fn a_chain_of_unused_branches_is_removed_for_a_bounded_number_of_rounds() {
    assert_eq!(after_unused_branches(10), after_unused_branches(0));
    let long = after_unused_branches(100);
    assert_eq!(long.matches("if (").count(), 84, "{long}");
    assert!(long.ends_with("    out[0] = 1;\n}\n"), "{long}");
}
