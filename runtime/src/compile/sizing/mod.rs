//! The sizes that a launch works out, for `shared::dynamic_array` and `local::dynamic_array`.
//!
//! Once for each instance, [`follow`] finds the *formula* of each extent: how it follows from the launch's numbers.
//! The kernel then takes the extent as a parameter, so its checks and its memory rest on one and the same number, and
//! the prover knows that number. At a launch, [`evaluate`] computes the formulas.

mod cancel;
mod evaluate;
mod follow;
mod formula;

pub use evaluate::{Failure, Sizes};
pub use formula::Input;

use super::ir::{
    Expr, ExprId, Kernel, Location, ParameterSource, Scalar, SharedLength, SiteId, Type, VarId, extent_names, walk,
};
use super::placement::{ArrayDeclaration, Arrays, Conflict};
use formula::{FormulaId, Formulas, Node};
use rustc_hash::{FxHashMap, FxHashSet};
use warpsmith_syntax::HoleId;

/// What lowering tells of the `dynamic_array`s that it met.
#[derive(Default)]
pub struct Requests {
    pub runs: Vec<SizedRun>,
    /// The number method that gave each of these nodes.
    pub methods: FxHashMap<ExprId, MethodResult>,
    /// The checks that the user wrote, with `assert!` and its kin.
    pub assertions: FxHashSet<SiteId>,
}

/// One `Let` of a `dynamic_array`.
pub struct SizedRun {
    /// The array. Its type has one element so far, unless the whole shape is constant.
    pub var: VarId,
    pub site: Site,
    /// For each axis, a constant, or a variable that only this array reads.
    pub shape: Vec<Expr>,
    /// Where the functions around the declaration were called, outermost first.
    pub calls: Vec<Location>,
}

/// A `dynamic_array` in the source.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub name: &'static str,
    pub at: Location,
    pub hole: HoleId,
    /// Tells sites apart, and one site's sets of generics and specialised values.
    pub number: usize,
    pub is_shared: bool,
}

/// One scalar of a number method's result. The launch calls the method, since its C may overflow on purpose.
pub struct MethodResult {
    pub name: String,
    pub owner: Scalar,
    pub arguments: Vec<Expr>,
    pub part: usize,
}

/// How a launch works out the sizes of an instance.
#[derive(Debug, Default)]
pub struct LaunchSizes {
    pub arrays: Vec<SizedArray>,
    /// The formulas that the sizes need, each after its operands.
    steps: Vec<(FormulaId, Node)>,
    /// What each [`ParameterSource::Computed`] holds.
    words: Vec<Word>,
}

/// A site with one formula for its shape. With another formula, the same site makes another array.
#[derive(Debug)]
pub struct SizedArray {
    pub site: Site,
    pub element_size: usize,
    /// The `calls` of each of its runs.
    pub calls: Vec<Vec<Location>>,
    /// How many elements the instance has room for, if this is a local array whose length is no constant.
    pub capacity: Option<usize>,
    shape: Vec<FormulaId>,
    /// False in a launch in which no thread can get to the declaration, or `None` if the shape is constant.
    is_reached: Option<FormulaId>,
}

#[derive(Clone, Copy, Debug)]
enum Word {
    Extent {
        array: usize,
        axis: usize,
    },
    /// An integer or a `bool` that comes from floats and feeds a size. A GPU's fused or approximate arithmetic could
    /// give the kernel another value than the size was made for.
    FromFloats(FormulaId),
}

/// Makes each extent that is no constant a parameter of `kernel`, and adds the declarations to `arrays`. A local array
/// gets the capacity at its position in `capacities`, or else room for one element.
pub fn resolve(
    kernel: &mut Kernel,
    requests: &Requests,
    capacities: &[usize],
    arrays: &mut Arrays,
) -> Result<LaunchSizes, Conflict> {
    if requests.runs.is_empty() {
        return Ok(LaunchSizes::default());
    }
    let follow::Followed { formulas, shapes, from_floats } = follow::follow(kernel, requests);
    let mut resolver =
        Resolver { kernel, formulas, capacities, sizes: LaunchSizes::default(), places: Default::default() };
    let mut known: FxHashMap<(usize, &[FormulaId]), Made> = FxHashMap::default();
    for run in &requests.runs {
        let follow::Shape { extents, is_reached } = &shapes[&run.var];
        resolver.check_is_known(run, extents)?;
        let made = known.entry((run.site.number, extents)).or_insert_with(|| resolver.add_array(run, extents, arrays));
        resolver.add_run(run, made, *is_reached, arrays);
    }
    Ok(resolver.finish(&from_floats))
}

/// What the runs of one [`SizedArray`] have in common.
struct Made {
    array: usize,
    /// The constant or the parameter for each axis.
    extents: Vec<Expr>,
    /// The position of the declaration, if the array is a shared one. Each run of a local array has its own.
    declaration: Option<usize>,
    /// The type of each run of a local array. One run's shape may have folded to a constant while another's has not.
    local_type: Option<Type>,
}

struct Resolver<'a> {
    kernel: &'a mut Kernel,
    formulas: Formulas,
    capacities: &'a [usize],
    sizes: LaunchSizes,
    /// What takes the place of the extents' variables, and of the local arrays that got another type.
    places: FxHashMap<VarId, Expr>,
}

impl Resolver<'_> {
    fn check_is_known(&self, run: &SizedRun, extents: &[FormulaId]) -> Result<(), Conflict> {
        let Some(cause) = extents.iter().find_map(|extent| self.formulas[*extent].unknown) else { return Ok(()) };
        let mut message = format!("the size of `{}` must be known at launch, but it depends on {cause}", run.site.name);
        message.extend(run.calls.iter().rev().map(|call| format!("\nnote: in the call at {call}")));
        message += "\nhelp: declare the largest size that any thread needs, and use a sub-slice of the array";
        Err(Conflict { at: run.site.at, message })
    }

    fn add_word(&mut self, name: String, ty: Scalar, word: Word) -> Expr {
        let var = self.kernel.add_parameter(name, ty.into(), ParameterSource::Computed(self.sizes.words.len()));
        self.sizes.words.push(word);
        self.kernel.place(var)
    }

    fn add_array(&mut self, run: &SizedRun, shape: &[FormulaId], arrays: &mut Arrays) -> Made {
        let (array, site) = (self.sizes.arrays.len(), run.site);
        let Type::Array(element, len) = self.kernel.variable(run.var).ty.clone() else {
            unreachable!("a run declares an array")
        };
        let is_constant = run.shape.iter().all(|extent| extent.as_word().is_some());
        let names = extent_names(site.name, shape.len());
        let extent = |((axis, extent), name): ((usize, &Expr), String)| match extent.as_word() {
            Some(_) => extent.clone(),
            None => self.add_word(name, Scalar::U64, Word::Extent { array, axis }),
        };
        let extents = run.shape.iter().enumerate().zip(names).map(extent).collect();
        let declaration = site.is_shared.then(|| {
            let length = if is_constant { SharedLength::Constant(len) } else { SharedLength::Computed(array) };
            arrays.declarations.push(ArrayDeclaration { at: site.at, shared: Some(length), runs: Vec::new() });
            arrays.declarations.len() - 1
        });
        let capacity = (!site.is_shared && !is_constant).then(|| self.capacities.get(array).copied().unwrap_or(1));
        self.sizes.arrays.push(SizedArray {
            site,
            element_size: element.size(),
            calls: Vec::new(),
            capacity,
            shape: shape.to_vec(),
            is_reached: (!is_constant).then(|| self.formulas.flag(false)),
        });
        let local_type = (!site.is_shared).then(|| Type::Array(element, capacity.unwrap_or(len)));
        Made { array, extents, declaration, local_type }
    }

    fn add_run(&mut self, run: &SizedRun, made: &Made, is_reached: FormulaId, arrays: &mut Arrays) {
        let array = &mut self.sizes.arrays[made.array];
        array.calls.push(run.calls.clone());
        array.is_reached = array.is_reached.map(|elsewhere| self.formulas.or(elsewhere, is_reached));
        let variables =
            run.shape.iter().zip(&made.extents).filter_map(|(own, made)| Some((own.as_var()?, made.clone())));
        self.places.extend(variables);
        if let Some(ty) = &made.local_type {
            self.kernel.variables[run.var.0].ty = ty.clone();
            self.places.insert(run.var, self.kernel.place(run.var));
        }
        match made.declaration {
            Some(declaration) => arrays.declarations[declaration].runs.push(run.var),
            None => arrays.declarations.push(ArrayDeclaration { at: run.site.at, shared: None, runs: vec![run.var] }),
        }
    }

    /// Puts the parameters into the kernel. `from_floats` has the nodes that make an integer or a `bool` of floats.
    fn finish(mut self, from_floats: &FxHashMap<ExprId, Option<FormulaId>>) -> LaunchSizes {
        let wanted = self.sizes.arrays.iter().flat_map(|array| array.shape.iter().chain(&array.is_reached));
        self.sizes.steps = self.formulas.needed_for(wanted.copied());
        let (mut body, mut parameters) = (std::mem::take(&mut self.kernel.body), FxHashMap::default());
        walk::replace_expressions(&mut body, &mut |expr| {
            if let Some(var) = expr.as_var() {
                return self.places.get(&var).cloned();
            }
            let formula = (*from_floats.get(&expr.id())?)?;
            self.sizes.steps.binary_search_by_key(&formula, |(id, _)| *id).ok()?;
            let add = || self.add_word("from_launch".into(), expr.scalar(), Word::FromFloats(formula));
            Some(parameters.entry(formula).or_insert_with(add).clone())
        });
        self.kernel.body = body;
        self.sizes
    }
}
