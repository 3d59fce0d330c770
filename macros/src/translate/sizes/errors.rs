//! The errors of the size rule, each with the cures that fit the size.

use crate::errors::snippet;
use crate::parse::signature::Role;
use crate::parse::unfold::bare;
use crate::resolve::arrays::Declaration;
use crate::translate::constness::Origin;
use syn::Expr;

/// A declaration whose shape is refused.
pub struct Refused<'s, 'a> {
    pub declaration: &'s Declaration<'a>,
    pub shape: &'a Expr,
    pub is_shared: bool,
    pub role: Role,
}

impl Refused<'_, '_> {
    fn module(&self) -> &'static str {
        if self.is_shared { "shared" } else { "local" }
    }

    fn call(&self, function: &str, arguments: &str) -> String {
        let element = self.declaration.element.map_or("T".into(), snippet);
        format!("{}::{function}::<{element}>({arguments})", self.module())
    }

    fn rank(&self) -> usize {
        if let Expr::Array(extents) = bare(self.shape) { extents.elems.len() } else { 1 }
    }

    fn largest_size(&self, function: &str) -> String {
        let usage = match self.rank() {
            1 => format!("use the sub-slice `[..{}]`", snippet(self.shape)),
            _ => "use a sub-slice of each row".into(),
        };
        format!("declare the largest size that a thread needs, as in `{}`, and {usage}", self.call(function, "LARGEST"))
    }

    /// `shared::array::<f32>(n)`, where `n` is no constant. `is_for_threads` says that even the launch does not know it.
    pub fn no_constant(&self, origin: &Origin, is_for_threads: bool) -> String {
        let mut message =
            format!("the size of a {} array must be a constant, but {}", self.module(), origin.explanation());
        let mut help = |help: String| message += &format!("\nhelp: {help}");
        match origin.first_cause() {
            Origin::Mutable(name) => help(format!("if `{name}` never changes, remove its `mut`")),
            Origin::Replaced(name) => {
                help(format!("give the size that `{name}` starts with a `let` of its own, and use that here too"));
                return message;
            }
            Origin::Call(_) => {
                help(
                    "write out its arithmetic here, or call it on the host and pass the result as #[specialize]".into(),
                );
                return message;
            }
            _ => {}
        }
        let (size, it) = if is_for_threads { ("largest size", "the largest size") } else { ("size", "it") };
        if is_for_threads {
            help(self.largest_size("array"));
            help(format!("to have the launch work out the largest size, use `{}::dynamic_array`", self.module()));
        } else {
            help(format!(
                "to have the launch work it out, write `{}`",
                self.call("dynamic_array", &snippet(self.shape))
            ));
        }
        if matches!(origin.first_cause(), Origin::Expr(cause) if snippet(cause).contains("block::dim()")) {
            help("`block::dim()` is a constant in a kernel that fixes it, as with `#[kernel(block = 256)]`".into());
        }
        if self.is_shared {
            let forms = [("dynamic", "len"), ("dynamic_2d", "[rows, cols]"), ("dynamic_3d", "[d0, d1, d2]")];
            let (function, given) = forms[self.rank() - 1];
            let place = if self.role == Role::Kernel { "" } else { " in the kernel," };
            help(format!(
                "to give {it} at the launch, use `{}`{place} and `.dynamic_shared({given})`",
                self.call(function, "")
            ));
        }
        help(match origin.parameter_to_specialize() {
            (parameter, true) => format!("to compile one kernel for each value, write `#[specialize] {parameter}`"),
            (parameter, false) => {
                format!("to compile one kernel for each {size}, take it as a parameter: `#[specialize] {parameter}`")
            }
        });
        if !self.is_shared {
            help("if the size is known when the program is compiled, use a const generic: `<const N: usize>`".into());
        }
        message
    }

    /// `shared::dynamic_array::<f32>(thread::idx().x)`
    pub fn unknown_at_launch(&self, obstacle: &str) -> String {
        let mut message =
            format!("the size of a `{}::dynamic_array` must be known at launch, but {obstacle}", self.module());
        if obstacle.contains("is `mut`") {
            message += "\nhelp: if the variable never changes, remove its `mut`";
        }
        message + &format!("\nhelp: {}", self.largest_size("dynamic_array"))
    }
}
