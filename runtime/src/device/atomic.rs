//! Atomics on the elements of slices. They are relaxed and have device scope.

use super::builtin::marker_type;
use super::c::{cast, is_half};
use super::methods::mutating_methods;
use super::reduction::Reduction;
use super::word::{add, from_word, greatest, least, scalar, subtract, to_word};
use super::{Array1, Mem};
use crate::compile::input::Builtin;
use crate::compile::ir::Scalar::{F16, F32, F64, I64, U64};
use crate::compile::ir::{self, Code, Effects, Native, Space, Type};
use crate::sim::{self, Access, Atomic};
use crate::{DeviceOnly, Int, Scalar};
use std::any::TypeId;

/// As `builtin!`, for methods that take an index. The simulator's part gives the new value from the old one, and may
/// also take the element's address.
macro_rules! atomics {
    ($(
        $(#[$doc:meta])*
        fn $name:ident<T: $bound:ident>($($parameter:ident),*) -> $result:ty as $marker:ident {
            simulator: $access:ident, |$old:pat_param $(, $address:ident)?| $new:expr,
            gpu: |$c:ident| $gpu:expr,
        }
    )*) => {$(
        mutating_methods! {
            impl<T: $bound> {
                $(#[$doc])*
                #[inline]
                #[track_caller]
                pub fn $name(&mut self, index: usize, $($parameter: T),*) -> DeviceOnly<$result, $marker<T>> {
                    let operand = 0 $(^ to_word($parameter))*;
                    let new = |$old, _address| {
                        $(let $address = _address;)?
                        $new
                    };
                    DeviceOnly::new(Returned::of(simulate(self, index, Access::$access, operand, new)))
                }
            }
        }

        marker_type!($marker<T: $bound>, Builtin::OnElement(|_| {
            let operands: &[&str] = &[$(stringify!($parameter)),*];
            let $c = InC { name: stringify!($name), operands, ty: scalar::<T>(), access: Access::$access };
            $gpu
        }));
    )*};
}

atomics! {
    /// Adds `value` to an element and returns the old one. Integers wrap.
    ///
    /// In global memory, an `f32` operand or result that is subnormal counts as a zero of its sign.
    ///
    /// In global memory, `f16`, and `bf16` from sm_90 on, use the instruction that adds to two neighbours at once. If
    /// the neighbour in the slice is a NaN, it may become another NaN. Other atomics on types of under 32 bits are slow,
    /// but for loads and stores: they loop on the aligned 32 bits around the element.
    fn atomic_add<T: Scalar>(value) -> T as Add {
        simulator: AtomicUpdate, |old, address| flushing(address, add, old, value),
        gpu: |c| c.arithmetic("+", "value"),
    }

    /// Subtracts `value` from an element and returns the old one. Integers wrap, and subnormals are flushed as in
    /// [`atomic_add`](Self::atomic_add).
    fn atomic_sub<T: Scalar>(value) -> T as Sub {
        simulator: AtomicUpdate, |old, address| flushing(address, subtract, old, value),
        gpu: |c| c.arithmetic("-", "-value"),
    }

    /// Lowers an element to `value` if that is less, and returns the old one. NaN loses to any number.
    fn atomic_min<T: Scalar>(value) -> T as Min {
        simulator: AtomicUpdate, |old| least(old, value),
        gpu: |c| c.extreme(Reduction::Min, "atomicMin"),
    }

    /// Raises an element to `value` if that is greater, and returns the old one. NaN loses to any number.
    fn atomic_max<T: Scalar>(value) -> T as Max {
        simulator: AtomicUpdate, |old| greatest(old, value),
        gpu: |c| c.extreme(Reduction::Max, "atomicMax"),
    }

    /// Clears the bits of an element that `value` lacks, and returns the old one.
    fn atomic_and<T: Int>(value) -> T as And {
        simulator: AtomicUpdate, |old| old & value,
        gpu: |c| c.on_bits("old & value", "atomicAnd"),
    }

    /// Sets the bits of `value` in an element, and returns the old one.
    fn atomic_or<T: Int>(value) -> T as Or {
        simulator: AtomicUpdate, |old| old | value,
        gpu: |c| c.on_bits("old | value", "atomicOr"),
    }

    /// Flips the bits of `value` in an element, and returns the old one.
    fn atomic_xor<T: Int>(value) -> T as Xor {
        simulator: AtomicUpdate, |old| old ^ value,
        gpu: |c| c.on_bits("old ^ value", "atomicXor"),
    }

    /// Sets an element to `value` and returns the old one.
    fn atomic_swap<T: Scalar>(value) -> T as Swap {
        simulator: AtomicUpdate, |_| value,
        gpu: |c| c.on_bits("value", "atomicExch"),
    }

    /// Sets an element to `value` if it is `expected`. Returns the old one either way.
    ///
    /// Floats are compared by their bits, so a NaN can match, and the two zeros differ.
    fn atomic_compare_swap<T: Scalar>(expected, value) -> T as CompareSwap {
        simulator: AtomicUpdate, |old| if to_word(old) == to_word(expected) { value } else { old },
        gpu: |c| c.on_bits(&format!("{} == {} ? value : old", c.bits("old"), c.bits("expected")), "atomicCAS"),
    }

    /// Reads an element that other threads may change with atomics.
    fn atomic_load<T: Scalar>() -> T as Load {
        simulator: AtomicLoad, |old| old,
        gpu: |c| c.native(Some(c.ty), c.returning_bits(&c.volatile_bits())),
    }

    /// Writes an element that other threads may use with atomics.
    fn atomic_store<T: Scalar>(value) -> () as Store {
        simulator: AtomicStore, |_| value,
        gpu: |c| c.native(None, format!("{} = {};", c.volatile_bits(), c.bits("value"))),
    }
}

/// What an atomic returns: the element's old value, or `()` for a store.
trait Returned<T> {
    fn of(old: T) -> Self;
}

impl<T: Scalar> Returned<T> for T {
    fn of(old: T) -> T {
        old
    }
}

impl<T: Scalar> Returned<T> for () {
    fn of(_: T) {}
}

/// Runs an atomic on the simulator. Plain accesses suffice: threads that share memory take turns on one host thread.
#[inline]
#[track_caller]
fn simulate<T: Scalar>(
    slice: &mut Mem<T>,
    index: usize,
    access: Access,
    operand: u64,
    update: impl FnOnce(T, usize) -> T,
) -> T {
    let element = slice.element(index);
    let address = element as usize;
    // SAFETY: the index was checked, and a mutable view is made only of writable memory.
    let (old, new) = unsafe {
        let old = element.read();
        let new = update(old, address);
        element.write(new);
        (old, new)
    };
    sim::atomic(Atomic { address, operand, old: to_word(old), new: to_word(new) }, size_of::<T>(), access);
    old
}

/// Combines two numbers as a GPU's `atom.add` does at `address`. For `f32` in global memory, and nowhere else, that
/// instruction flushes subnormal operands and results to zero.
#[inline]
fn flushing<T: Scalar>(address: usize, combine: impl Fn(T, T) -> T, old: T, value: T) -> T {
    const SIGN: u64 = 1 << 31;
    if TypeId::of::<T>() != TypeId::of::<f32>() {
        return combine(old, value);
    }
    let flush = |number: T| match to_word(number) {
        word if f32::from_bits(word as u32).is_subnormal() && sim::is_global(address) => from_word(word & SIGN),
        _ => number,
    };
    flush(combine(flush(old), flush(value)))
}

/// Writes the CUDA C of one atomic for one type.
struct InC {
    name: &'static str,
    operands: &'static [&'static str],
    ty: ir::Scalar,
    access: Access,
}

impl InC {
    fn native(&self, result: Option<ir::Scalar>, body: String) -> Native {
        let mut parameters = vec![("element", Type::from(self.ty).pointer(Space::Any))];
        parameters.extend(self.operands.iter().map(|&operand| (operand, self.ty.into())));
        let effects = Effects::atomic(self.access.reads(), self.access.writes());
        Native::new(self.name, &parameters, result, effects, Code::Body(body))
    }

    /// The unsigned type that CUDA's atomics take in place of the element's type.
    fn word(&self) -> &'static str {
        if self.ty.size() == 8 { "unsigned long long" } else { "unsigned" }
    }

    fn volatile_bits(&self) -> String {
        format!("*(volatile {}*) element", self.ty.unsigned().c_name())
    }

    fn bits(&self, value: &str) -> String {
        match self.ty {
            F32 => format!("__float_as_uint({value})"),
            F64 => format!("__double_as_longlong({value})"),
            _ if is_half(self.ty) => format!("{value}.bits"),
            _ => cast(value, self.ty, self.ty.unsigned()),
        }
    }

    /// The statement that sets `old` from `bits`.
    fn set_old(&self, bits: &str) -> String {
        match self.ty {
            F32 => format!("old = __uint_as_float({bits});"),
            F64 => format!("old = __longlong_as_double({bits});"),
            _ if is_half(self.ty) => format!("old.bits = {bits};"),
            _ => format!("old = {bits};"),
        }
    }

    fn returning_bits(&self, bits: &str) -> String {
        if self.ty.is_integer() {
            return format!("return {bits};");
        }
        format!("{} old;\n{}\nreturn old;", self.ty.c_name(), self.set_old(bits))
    }

    /// The C that updates the element. It is `instruction` if the GPU has one for this type, and otherwise a
    /// compare-and-swap loop, in which the expression `new` computes the new value from `old`.
    fn update(&self, new: &str, instruction: Option<String>) -> Native {
        self.native(Some(self.ty), instruction.filter(|_| self.ty.size() >= 4).unwrap_or_else(|| self.retry_loop(new)))
    }

    fn retry_loop(&self, new: &str) -> String {
        let (c, word, next) = (self.ty.c_name(), self.word(), self.bits("next"));
        let (find_word, own_bits, new_word) = if self.ty.size() < 4 {
            let mask = self.ty.unsigned().range().1;
            let find = "const unsigned offset = (size_t) element % 4, shift = 8 * offset;\n\
                        unsigned* word = (unsigned*) ((char*) element - offset);";
            (
                find.into(),
                "assumed >> shift",
                format!("(assumed & ~({mask:#x}u << shift)) | (unsigned) {next} << shift"),
            )
        } else {
            (format!("{word}* word = ({word}*) element;"), "assumed", next)
        };
        format!(
            "{find_word}
{word} seen = *(volatile {word}*) word, assumed;
{c} old;
do {{
    assumed = seen;
    {}
    const {c} next = {new};
    seen = atomicCAS(word, assumed, {new_word});
}} while (seen != assumed);
return old;",
            self.set_old(own_bits)
        )
    }

    fn on_bits(&self, new: &str, function: &str) -> Native {
        let operands: Vec<_> = self.operands.iter().map(|operand| self.bits(operand)).collect();
        let call = format!("{function}(({}*) element, {})", self.word(), operands.join(", "));
        self.update(new, Some(self.returning_bits(&call)))
    }

    /// `old` and `value` as accumulators of `reduction`, combined, and cast back.
    fn widened(&self, reduction: Reduction, combine: impl Fn(ir::Scalar, &str, &str) -> String) -> String {
        let wide = reduction.accumulator(self.ty);
        let combined = combine(wide, &cast("old", self.ty, wide), &cast("value", self.ty, wide));
        if wide == self.ty { combined } else { cast(&format!("({combined})"), wide, self.ty) }
    }

    fn arithmetic(&self, operator: &str, addend: &str) -> Native {
        let call = if self.ty.is_float() {
            format!("atomicAdd(element, {addend})")
        } else {
            format!("atomicAdd(({}*) element, {})", self.word(), addend.replace("value", &self.bits("value")))
        };
        let new = self.widened(Reduction::Sum, |_, a, b| format!("{a} {operator} {b}"));
        if is_half(self.ty) {
            self.add_to_pair(&new, addend)
        } else {
            self.update(&new, Some(format!("return {call};")))
        }
    }

    /// The C that adds to a 16-bit float. A GPU has an instruction only for an aligned pair in global memory: of PTX's
    /// `atom.add.noftz.f16`, the assembler makes a loop. The instruction would change a neighbour whose bits spell a
    /// NaN, so it is used only where that neighbour belongs to the slice.
    fn add_to_pair(&self, new: &str, addend: &str) -> Native {
        let (c, first_architecture) = (self.ty.c_name(), if self.ty == F16 { 600 } else { 900 });
        let body = format!(
            r#"#if __CUDA_ARCH__ >= {first_architecture}
const bool is_second = (size_t) element % 4 != 0;
if (__isGlobal(element) && (is_second ? element > slice : element + 1 < slice + slice_len)) {{
    // The neighbour gets -0, which changes no number.
    const unsigned bits = ({addend}).bits;
    unsigned pair = is_second ? bits << 16 | 0x8000 : 0x80000000 | bits;
    const size_t address = __cvta_generic_to_global(element - is_second);
    asm volatile("atom.global.add.noftz.{c}x2 %0, [%1], %0;" : "+r"(pair) : "l"(address) : "memory");
    return {c}::from_bits(is_second ? pair >> 16 : pair);
}}
#endif
{}"#,
            self.retry_loop(new)
        );
        let mut native = self.native(Some(self.ty), body);
        let pointer = Type::from(self.ty).pointer(Space::Any);
        native.parameters.extend([("slice".into(), pointer), ("slice_len".into(), U64.into())]);
        native
    }

    fn extreme(&self, reduction: Reduction, function: &str) -> Native {
        let pointer = if self.ty.size() == 8 && self.ty != I64 { "(unsigned long long*) element" } else { "element" };
        let instruction = self.ty.is_integer().then(|| format!("return {function}({pointer}, value);"));
        self.update(&self.widened(reduction, |wide, a, b| reduction.in_c(wide, a, b)), instruction)
    }
}
