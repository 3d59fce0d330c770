//! The range of the elements of an array that is filled with constants alone: a `const`, or a literal such as
//! `[(-1, 0), (1, 0)]`.

use crate::compile::ir::{ConstantContents, Expr, ExprKind, Init, Kernel, Space, Stmt, Type, VarId, walk};
use crate::compile::prove::numeric::Range;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// Through how many copies the contents of an array are followed.
const COPIES: u32 = 4;

/// The position of each element or field on the way from a variable to a part of it. `None` stands for any position.
type ElementPath = Vec<Option<usize>>;

/// A value that is stored in a part of a variable.
enum Filling<'a> {
    Words(&'a [u64]),
    Zero,
    Value(&'a Expr),
    Unknown,
}

/// Everything that is ever stored in one variable, grouped by the first position of its path. The key `None` has the
/// stores at an unknown position and those to the whole variable.
#[derive(Default)]
struct Fillings<'a>(BTreeMap<Option<usize>, Vec<(ElementPath, Filling<'a>)>>);

impl<'a> Fillings<'a> {
    fn add(&mut self, path: ElementPath, filling: Filling<'a>) {
        self.0.entry(path.first().copied().flatten()).or_default().push((path, filling));
    }

    /// The fillings that may write the part at `path`.
    fn reaching(&self, path: &[Option<usize>]) -> impl Iterator<Item = &(ElementPath, Filling<'a>)> {
        let groups: Vec<_> = match path.first().copied().flatten() {
            Some(first) => [None, Some(first)].iter().filter_map(|key| self.0.get(key)).collect(),
            None => self.0.values().collect(),
        };
        let may_meet =
            move |filled: &ElementPath| filled.iter().zip(path).all(|(a, b)| a.is_none() || b.is_none() || a == b);
        groups.into_iter().flatten().filter(move |(filled, _)| may_meet(filled))
    }
}

/// An integer in a variable, and through how many more copies its values are followed.
#[derive(PartialEq, Eq, Hash)]
struct Lookup {
    var: VarId,
    path: ElementPath,
    copies: u32,
}

pub struct Tables<'a> {
    kernel: &'a Kernel,
    /// The fillings of each `const`, and of each of the thread's own arrays and structs.
    fillings: FxHashMap<VarId, Fillings<'a>>,
    /// The ranges found so far. Each copy would otherwise multiply the work by the number of fillings.
    ranges: RefCell<FxHashMap<Lookup, Option<Range>>>,
}

impl<'a> Tables<'a> {
    pub fn of(kernel: &'a Kernel) -> Self {
        let mut fillings: FxHashMap<VarId, Fillings> = FxHashMap::default();
        for data in &kernel.constants {
            if let ConstantContents::Table(words) = &data.contents {
                fillings.entry(data.var).or_default().add(ElementPath::new(), Filling::Words(words));
            }
        }
        let mut fill = |place: &Expr, filling| {
            if let Some((var, path)) = path_to(place).filter(|_| place.space() == Space::Local) {
                fillings.entry(var).or_default().add(path, filling);
            }
        };
        walk::statements(&kernel.body, &mut |stmt| match stmt {
            Stmt::Let(var, Init::Zero) => fill(&kernel.place(*var), Filling::Zero),
            Stmt::Let(var, Init::Value(value)) => fill(&kernel.place(*var), Filling::Value(value)),
            Stmt::Let(var, Init::List(values)) => values.iter().enumerate().for_each(|(at, value)| {
                fill(&kernel.place(*var).index(&Expr::usize(at)), Filling::Value(value));
            }),
            Stmt::Assign { place, value } => fill(place, Filling::Value(value)),
            _ => {}
        });
        let mut lists = vec![&kernel.body];
        walk::statements(&kernel.body, &mut |stmt| lists.extend(stmt.bodies()));
        lists.into_iter().flat_map(|list| partly_filled(kernel, list)).for_each(|it| fill(&it, Filling::Unknown));
        walk::expressions(&kernel.body, &mut |expr| {
            if let (ExprKind::Address(_), Some(root)) = (expr.kind(), expr.root()) {
                fill(&kernel.place(root), Filling::Unknown);
            }
        });
        Self { kernel, fillings, ranges: RefCell::default() }
    }

    /// A range that holds every value which the integer at `place` can have.
    pub fn range(&self, place: &Expr) -> Option<Range> {
        self.range_within(place, &[], COPIES).filter(|range| !range.is_empty())
    }

    /// A range that holds every value of the integer that the path `rest` leads to from `value`.
    fn range_within(&self, value: &Expr, rest: &[Option<usize>], copies: u32) -> Option<Range> {
        if let Some(constant) = value.as_int() {
            return Some(Range::only(constant));
        }
        let (var, path) = path_to(value).filter(|_| copies > 0)?;
        let lookup = Lookup { var, path: [&path, rest].concat(), copies };
        if let Some(known) = self.ranges.borrow().get(&lookup) {
            return *known;
        }
        let range = self.range_of_fillings(&lookup);
        self.ranges.borrow_mut().insert(lookup, range);
        range
    }

    fn range_of_fillings(&self, Lookup { var, path, copies }: &Lookup) -> Option<Range> {
        self.fillings.get(var)?.reaching(path).try_fold(Range::EMPTY, |all, (filled, filling)| {
            Some(all.join(match filling {
                Filling::Words(words) => range_of_words(&self.kernel.variable(*var).ty, words, path),
                Filling::Zero => Range::only(0),
                Filling::Value(value) => self.range_within(value, &path[filled.len()..], copies - 1)?,
                Filling::Unknown => return None,
            }))
        })
    }
}

/// The aggregates that `list` declares and does not fill unconditionally. Their contents are unknown, since a faulted
/// thread skips a guarded copy and then reads the aggregate.
fn partly_filled(kernel: &Kernel, list: &[Stmt]) -> Vec<Expr> {
    fn is_filled(ty: &Type, var: VarId, path: ElementPath, filled: &FxHashSet<(VarId, ElementPath)>) -> bool {
        let is_part_filled = |(at, part)| is_filled(part, var, [&path[..], &[Some(at)]].concat(), filled);
        filled.contains(&(var, path.clone())) || (ty.as_scalar().is_none() && parts(ty).enumerate().all(is_part_filled))
    }
    let (mut declared, mut filled) = (Vec::new(), FxHashSet::default());
    for stmt in list {
        match stmt {
            Stmt::Let(var, Init::Later) => declared.push(*var),
            Stmt::Assign { place, .. } => filled.extend(path_to(place)),
            _ => {}
        }
    }
    declared.retain(|var| !is_filled(&kernel.variable(*var).ty, *var, ElementPath::new(), &filled));
    declared.into_iter().map(|var| kernel.place(var)).collect()
}

/// The types of the elements or the fields.
fn parts(ty: &Type) -> Box<dyn Iterator<Item = &Type> + '_> {
    match ty {
        Type::Array(element, len) => Box::new(std::iter::repeat_n(&**element, *len)),
        Type::Struct(layout) => Box::new(layout.fields.iter().map(|field| &field.ty)),
        _ => Box::new(std::iter::empty()),
    }
}

/// The array or struct variable that `place` is a part of, and the way there.
fn path_to(place: &Expr) -> Option<(VarId, ElementPath)> {
    let (outer, position) = match place.kind() {
        ExprKind::Var(var, _) => {
            return matches!(place.ty(), Type::Array(..) | Type::Struct(_)).then(|| (*var, ElementPath::new()));
        }
        ExprKind::Index { base: outer, index } if matches!(outer.ty(), Type::Array(..)) => {
            (outer, index.as_word().map(|at| at as usize))
        }
        ExprKind::Field { base: outer, position } => (outer, Some(*position)),
        _ => return None,
    };
    let (var, mut path) = path_to(outer)?;
    path.push(position);
    Some((var, path))
}

fn range_of_words(ty: &Type, words: &[u64], path: &[Option<usize>]) -> Range {
    if let Some(ty) = ty.as_scalar() {
        return Range::only(ty.integer(words[0]));
    }
    let (mut all, mut start) = (Range::EMPTY, 0);
    for (position, part) in parts(ty).enumerate() {
        if path[0].is_none_or(|wanted| wanted == position) {
            all = all.join(range_of_words(part, &words[start..], &path[1..]));
        }
        start += part.word_count();
    }
    all
}
