//! New local and shared arrays.
//!
//! When the declaration of a shared array runs again, the array still has its old contents. A program tests that by
//! *marking*: it starts by taking several arrays from one declaration at once, and fills each with different values.

use super::Context::Fixes;
use super::Generator;
use super::scope::{Access, Variable};
use super::style::Style;
use super::types::{Owned, Ty, U32};

/// A local array of up to this size is copied when it is assigned, and a larger one is reached through a pointer.
const MOST_COPIED_BYTES: usize = 256;

/// How many arrays of one declaration a program marks.
const MARKED: usize = 4;

/// The kinds of array that one program uses. They are few, so that one array can often be assigned to another.
#[derive(Default)]
pub struct Palette {
    kinds: Vec<Kind>,
    /// How many in four new arrays are shared and not local. This is 0 if the block has several threads.
    shared_of_four: usize,
}

#[derive(Clone)]
struct Kind {
    array: Owned,
    shapes: Vec<String>,
    /// The name of the device function that gives marked arrays of this kind, if there is one.
    marked: Option<String>,
}

impl Owned {
    /// Code for the elements of the array `name`, as a slice that can be written.
    pub fn elements(&self, name: &str) -> String {
        if self.is_grid() { format!("{name}.flat_mut()") } else { format!("(&mut {name}[..])") }
    }
}

impl Generator {
    /// Chooses the palette, and gives the functions that declare its marked arrays.
    pub(super) fn choose_arrays(&mut self) -> String {
        let has_threads = self.style == Style::Threads;
        self.arrays.shared_of_four = if has_threads { 0 } else { self.random.pick(&[0, 0, 1, 3, 4]) };
        let mut text = String::new();
        for position in 0..1 + usize::from(has_threads || self.random.one_in(4)) {
            let is_tile = has_threads && position == 1;
            let element = if is_tile { self.int_type() } else { self.number_type() };
            let rank = if self.random.one_in(4) { 2 } else { 1 };
            let shapes: Vec<_> = (0..1 + self.random.below(2)).map(|_| self.shape(&element, rank, is_tile)).collect();
            let least_shape = (0..rank).filter_map(|axis| shapes.iter().map(|shape| shape[axis]).min()).collect();
            let array = Owned { element: Box::new(element), least_shape, is_tile, is_fixed: false };
            if self.arrays.kinds.iter().any(|kind| kind.array == array) {
                continue;
            }
            let spelling = |shape: &Vec<usize>| if rank == 1 { shape[0].to_string() } else { format!("{shape:?}") };
            let shapes: Vec<_> = shapes.iter().map(spelling).collect();
            let has_marks = is_tile || (self.style == Style::Owners && self.arrays.shared_of_four > 0);
            let marked = has_marks.then(|| self.fresh("marked"));
            text.extend(marked.iter().map(|name| {
                marked_functions(name, &array, &self.declaring_call("shared", &array.element, &shapes[0]))
            }));
            self.arrays.kinds.push(Kind { array, shapes, marked });
        }
        text
    }

    fn shape(&mut self, element: &Ty, rank: usize, is_tile: bool) -> Vec<usize> {
        let bits = match element {
            Ty::Int(int) => int.bits as usize,
            Ty::Float("f32") => 32,
            _ => 64,
        };
        let at_the_limit = MOST_COPIED_BYTES * 8 / bits;
        let len = match self.random.below(8) {
            // Each thread reads a whole tile, so those stay short.
            0 | 1 if is_tile => 36,
            0..=2 if !is_tile => at_the_limit + 2,
            3 if !is_tile => at_the_limit,
            _ if rank == 2 => self.random.pick(&[4, 6]),
            _ => 2 + self.random.below(4),
        };
        if rank == 1 { vec![len] } else { self.random.pick(&[vec![2, len / 2], vec![len / 2, 2]]) }
    }

    pub(super) fn mark_shared_arrays(&mut self) -> String {
        let mut text = String::new();
        for Kind { array, marked, .. } in &self.arrays.kinds {
            let Some(name) = marked else { continue };
            let fill = if array.is_tile { "stage" } else { "count_from" };
            let mark = |slot| {
                let (elements, element) = (array.elements(&format!("slot{slot}")), &array.element);
                format!("let mut slot{slot} = {name}_declared(); {fill}({elements}, {} as {element}); ", 20 * slot + 1)
            };
            text += &format!("{{ {}}}\n", (0..MARKED).map(mark).collect::<String>());
        }
        text
    }

    pub(super) fn owned_type(&mut self) -> Ty {
        let mut kinds = self.arrays.kinds.clone();
        kinds.retain(|kind| kind.array.is_tile == self.is_joint);
        Ty::Owned(self.random.pick(&kinds).array)
    }

    pub(super) fn new_array(&mut self, array: &Owned, depth: usize) -> String {
        let kind = self.arrays.kinds.iter().find(|kind| kind.array == *array).expect("it is of the palette").clone();
        let is_shared = array.is_tile || self.random.below(4) < self.arrays.shared_of_four;
        let (element, shape, name) = (&*array.element, self.random.pick(&kind.shapes), self.fresh("own"));
        let declaration = self.declaring_call(if is_shared { "shared" } else { "local" }, element, &shape);
        let filling = match kind.marked {
            Some(marked) if is_shared && !self.random.one_in(3) => return format!("{marked}()"),
            _ if array.is_tile => format!("stage({}, {});", array.elements(&name), self.private_value(element, depth)),
            _ if !is_shared && self.random.one_in(8) => return declaration,
            _ if !is_shared && !array.is_grid() && self.random.one_in(3) => {
                return format!("counting::<{element}>({shape}, {})", self.expr(element, Fixes, depth));
            }
            _ if is_shared || self.random.one_in(2) => {
                format!("count_from({}, {});", array.elements(&name), self.expr(element, Fixes, depth))
            }
            // Sets one element, and leaves the others zero. The value may read an earlier array of this declaration.
            _ => self.scoped(|this| {
                let value = this.expr(element, Fixes, depth);
                this.declare(Variable::new(&name, Ty::Owned(array.clone()), Access::Write));
                let place =
                    this.pinned(|this| this.place_in(this.variables.len() - 1, Access::Write, 0, &Ty::is_number));
                format!("{} += {value};", place.text)
            }),
        };
        format!("({{ let mut {name} = {declaration}; {filling} {name} }})")
    }

    /// The call that declares an array. One in three has a shape that only the launch can work out.
    fn declaring_call(&mut self, module: &str, element: &Ty, shape: &str) -> String {
        if !self.random.one_in(3) {
            return format!("{module}::array::<{element}>({shape})");
        }
        let extents = shape.trim_matches(['[', ']']).split(", ").map(|len| self.at_launch(len));
        let extents = extents.collect::<Vec<_>>().join(", ");
        let shape = if shape.starts_with('[') { format!("[{extents}]") } else { extents };
        format!("{module}::dynamic_array::<{element}>({shape})")
    }

    /// An expression for `len`. It uses the depth of the grid, which is 1 in every launch.
    fn at_launch(&mut self, len: &str) -> String {
        let one = "grid::dim().z";
        self.random.pick(&[
            len.to_string(),
            format!("{len} * {one}"),
            format!("({one} + {len}).saturating_sub({one}.pow(5))"),
            format!("(({len} as f32 - 0.5) * {one} as f32).ceil() as usize"),
            format!("if {one} > 1 {{ 1 / ({one} - 1) }} else {{ {len} / {one} }}"),
            format!("{one}.wrapping_sub(2).min({len})"),
        ])
    }

    /// Declares the first variables that own arrays, so that the program has some to move.
    pub(super) fn first_owners(&mut self) -> String {
        let mut text = String::from("let mut count = given.a.of_u32;\n");
        self.variables.push(Variable::new("count", U32, Access::Write));
        for _ in 0..2 {
            let (array, name) = (self.owned_type(), self.fresh("own"));
            let ty = self.type_around(array);
            text += &format!("let mut {name}: {ty} = {};\n", self.pinned(|this| this.expr(&ty, Fixes, 0)));
            self.declare(Variable::new(&name, ty, Access::Write));
        }
        text
    }
}

/// The functions that declare a marked array and give it out. The function `name` reads the array before writing it, so
/// that the run as plain Rust detects an array that was never marked.
fn marked_functions(name: &str, array: &Owned, declaration: &str) -> String {
    let ty = Ty::Owned(array.clone());
    let [first, second] = if array.is_grid() { ["[0, 0]", "[0, 1]"] } else { ["0", "1"] };
    let change = if array.is_tile { String::new() } else { format!("array[{second}] += mark; ") };
    format!(
        "#[device]\nfn {name}_declared() -> {ty} {{ {declaration} }}\n\
         #[device]\nfn {name}() -> {ty} {{ let mut array = {name}_declared(); let mark = array[{first}]; {change}array }}\n"
    )
}
