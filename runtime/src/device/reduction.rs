//! Sums, minima and maxima over the threads of a warp or a block, on both back ends.

use super::c::{cast, is_half, thread_count, thread_number};
use super::word::{add, from_word, greatest, least, scalar, to_word};
use crate::Scalar;
use crate::compile::ir::Scalar::{F32, F64, I32, U32};
use crate::compile::ir::{self, Code, Effects, Meeting, Native};
use crate::sim::{self, Group, MeetingOutcome};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reduction {
    Sum,
    Min,
    Max,
}

impl Reduction {
    pub fn name(self) -> &'static str {
        ["sum", "min", "max"][self as usize]
    }

    #[track_caller]
    pub fn simulate<T: Scalar>(self, group: Group, value: T) -> T {
        if is_half(scalar::<T>()) {
            return T::from_f32(self.simulate(group, value.to_f32()));
        }
        let combine: fn(u64, u64) -> u64 = match self {
            Self::Sum => |a, b| to_word(add::<T>(from_word(a), from_word(b))),
            Self::Min => |a, b| to_word(least::<T>(from_word(a), from_word(b))),
            Self::Max => |a, b| to_word(greatest::<T>(from_word(a), from_word(b))),
        };
        from_word(sim::meet(self.name(), group, MeetingOutcome::Fold(combine), to_word(value)))
    }

    /// The type of partial results: at least 32 bits wide, and unsigned for an integer sum, since signed overflow is
    /// undefined in C.
    pub fn accumulator(self, ty: ir::Scalar) -> ir::Scalar {
        let wide = match ty {
            _ if ty.size() >= 4 => ty,
            _ if ty.is_float() => F32,
            _ if ty.is_signed() => I32,
            _ => U32,
        };
        if self == Self::Sum && wide.is_integer() { wide.unsigned() } else { wide }
    }

    /// The C that combines two accumulators.
    pub fn in_c(self, ty: ir::Scalar, a: &str, b: &str) -> String {
        match (self, ty) {
            (Self::Sum, _) => format!("{a} + {b}"),
            (_, F32) => format!("f{}f({a}, {b})", self.name()),
            (_, F64) => format!("f{}({a}, {b})", self.name()),
            _ => format!("{}({a}, {b})", self.name()),
        }
    }

    /// `lanes_sum(mask, value)` and its kin, for accumulators.
    pub fn over_lanes(self, ty: ir::Scalar) -> Arc<Native> {
        let by_shuffles = format!(
            "// Lanes that have returned, or that the block lacks, do not vote.
const unsigned lanes = __ballot_sync(mask, true) & mask;
{}",
            self.by_shuffles(ty)
        );
        let code = if matches!(ty, I32 | U32) {
            let instruction = format!("__reduce_{}_sync", if self == Self::Sum { "add" } else { self.name() });
            Code::by_architecture(80, &format!("return {instruction}(mask, value);"), &by_shuffles)
        } else {
            Code::Body(by_shuffles)
        };
        let (name, parameters) = (format!("lanes_{}", self.name()), [("mask", U32.into()), ("value", ty.into())]);
        Arc::new(Native::new(&name, &parameters, Some(ty), Effects::meeting(Meeting::WarpExchange), code))
    }

    fn by_shuffles(self, ty: ir::Scalar) -> String {
        let (c, next) = (ty.c_name(), self.in_c(ty, "total", "__shfl_sync(lanes, value, __ffs(rest) - 1)"));
        format!(
            "if (lanes == 0xffffffff) {{
{}
    return value;
}}
{c} total = __shfl_sync(lanes, value, __ffs(lanes) - 1);
for (unsigned rest = lanes & (lanes - 1); rest != 0; rest &= rest - 1) total = {next};
return total;",
            self.butterfly(ty, "value", 32)
        )
    }

    /// An indented loop that leaves in `variable` the result over each `width` neighbouring lanes.
    fn butterfly(self, ty: ir::Scalar, variable: &str, width: u32) -> String {
        let next = self.in_c(ty, variable, &format!("__shfl_xor_sync(0xffffffff, {variable}, distance)"));
        format!("    for (int distance = {}; distance > 0; distance /= 2) {variable} = {next};", width / 2)
    }

    /// `block_sum(value)` and its kin. Each warp leaves its result in shared memory, and every thread combines them.
    pub fn over_block(self, ty: ir::Scalar, block: [u32; 3]) -> Native {
        let (wide, threads) = (self.accumulator(ty), thread_count(block));
        let (c, warps, over_lanes) = (wide.c_name(), threads.div_ceil(32), self.over_lanes(wide));
        let own = format!("{c} total = {}(0xffffffff, {});", over_lanes.name, cast("value", ty, wide));
        let (result, next) = (cast("total", wide, ty), self.in_c(wide, "total", "partial[warp]"));
        let all_here = if warps.is_power_of_two() && warps > 8 && threads % 32 == 0 {
            format!("    total = partial[thread % {warps}];\n{}", self.butterfly(wide, "total", warps))
        } else {
            format!("    total = partial[0];\n    for (int warp = 1; warp < {warps}; ++warp) total = {next};")
        };
        let body = if warps == 1 {
            format!("{own}\n__syncthreads();\nreturn {result};")
        } else {
            format!(
                "const unsigned thread = {};
{own}
const int leader = __ffs(__ballot_sync(0xffffffff, true)) - 1;
// This barrier also waits for the readers of the last call's results.
const bool none_returned = __syncthreads_count(true) == {threads};
if (thread % 32 == leader) partial[thread / 32] = total;
if (none_returned) {{
    __syncthreads();
{all_here}
    return {result};
}}
bool first = true;
for (int warp = 0; warp < {warps}; ++warp) {{
    if (!__syncthreads_or(thread / 32 == warp)) continue;
    total = first ? partial[warp] : {next};
    first = false;
}}
return {result};",
                thread_number(block)
            )
        };
        let name = format!("block_{}", self.name());
        let scratch = (warps > 1).then(|| ir::Type::from(wide).array(warps as usize));
        let partial = scratch.iter().map(|_| ("partial", ir::Type::from(wide).pointer(ir::Space::Shared)));
        let parameters = Vec::from_iter([("value", ty.into())].into_iter().chain(partial));
        Native {
            needs: vec![over_lanes],
            scratch,
            ..Native::over_block(&name, &parameters, Some(ty), Code::Body(body))
        }
    }
}
