//! A host thread's recent launches. Planning a repeated launch takes no lock and no allocation, and only compares
//! integers.

use super::argument::Argument;
use super::arrays;
use super::derived::DerivedWords;
use super::plan::Plan;
use super::prepare::Preparer;
use super::request::Request;
use crate::Result;
use crate::compile::ir::Passed;
use crate::host::backend::queue::Common;
use crate::host::cache::instance::{Instance, LaunchValues};
use crate::host::cache::precompiled::Target;
use crate::host::cache::variant::Variant;
use rustc_hash::FxHashMap;
use std::any::TypeId;
use std::cell::Cell;
use std::sync::Arc;

/// A thread that has seen this many different launches forgets them all.
const CAPACITY: usize = 256;

/// What a thread keeps between launches: its plans, and allocations to use again.
#[derive(Default)]
pub(in crate::host) struct Recent {
    pub plans: Plans,
    pub inputs: Vec<Passed>,
    pub preparer: Preparer,
}

impl Recent {
    /// Lends `work` the calling thread's `Recent`. A launch inside `work` gets an empty one.
    #[inline]
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static KEPT: Cell<Option<Box<Recent>>> = const { Cell::new(None) });
        let mut recent = KEPT.try_with(Cell::take).ok().flatten().unwrap_or_default();
        recent.inputs.clear();
        let result = work(&mut recent);
        // This fails only on a thread that is ending, which needs its plans no more.
        let _ = KEPT.try_with(|kept| kept.set(Some(recent)));
        result
    }
}

#[derive(Default)]
pub(in crate::host) struct Plans {
    positions: FxHashMap<Sizes, usize>,
    plans: Vec<KnownLaunch>,
    /// The sizes of the latest launch, kept so that the next look-up reuses their allocation.
    sizes: Sizes,
}

/// What a thread knows of launches with the same [`Sizes`].
pub(in crate::host) struct KnownLaunch {
    pub plan: Plan,
    pub last_variant: LastVariant,
    pub derived: DerivedWords,
}

/// All that a plan depends on. A proof depends on these and on the values of the other scalars.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Sizes {
    kernel: Option<TypeId>,
    words: Vec<usize>,
}

impl Sizes {
    /// Appends the scalars from which `plan` works out sizes, and says whether there are any.
    #[inline]
    fn add_scalars(&mut self, plan: &Plan, arguments: &[Argument]) -> bool {
        let scalars = &plan.instance.sizing_scalars;
        self.words.extend(scalars.iter().map(|&input| arrays::scalar(input, arguments) as usize));
        !scalars.is_empty()
    }
}

impl Plans {
    #[inline]
    pub fn get(
        &mut self,
        request: &Request,
        arguments: &[Argument],
        common: &Common,
        all_checks: bool,
    ) -> Result<&mut KnownLaunch> {
        let (device, settings) = (&common.properties, common.settings()?);
        let Sizes { kernel, words } = &mut self.sizes;
        *kernel = Some(request.kernel.id);
        words.clear();
        let (architecture, target) = (device.architecture() as usize, Target::of(device));
        words.extend([
            architecture,
            target.files,
            device.max_shared_bytes,
            device.max_parameter_bytes,
            usize::from(all_checks) << 1 | usize::from(settings.portable_tiles),
        ]);
        request.write_sizes(words);
        words.extend(arguments.iter().map(Argument::size));

        // Only an instance tells which scalars its sizes read, so the key without them leads to any plan of the kernel.
        let (short, mut known) = (words.len(), self.positions.get(&self.sizes).copied());
        if let Some(any) = known
            && self.sizes.add_scalars(&self.plans[any].plan, arguments)
        {
            known = self.positions.get(&self.sizes).copied();
        }
        if let Some(position) = known {
            return Ok(&mut self.plans[position]);
        }
        self.sizes.words.truncate(short);
        Ok(self.insert(Plan::new(request, arguments, device, settings)?, arguments, all_checks, target))
    }

    fn insert(&mut self, plan: Plan, arguments: &[Argument], all_checks: bool, target: Target) -> &mut KnownLaunch {
        if self.plans.len() == CAPACITY {
            self.positions.clear();
            self.plans.clear();
        }
        let position = self.plans.len();
        self.positions.insert(self.sizes.clone(), position);
        if self.sizes.add_scalars(&plan, arguments) {
            self.positions.insert(self.sizes.clone(), position);
        }
        let last_variant = LastVariant { all_checks, target, variant: None, is_final: false, scalars: Vec::new() };
        self.plans.push(KnownLaunch { plan, last_variant, derived: DerivedWords::default() });
        &mut self.plans[position]
    }
}

/// The variant that a plan was last launched with.
pub(in crate::host) struct LastVariant {
    all_checks: bool,
    target: Target,
    variant: Option<Arc<Variant>>,
    /// Whether the instance would choose `variant` again for the same `scalars`.
    is_final: bool,
    /// What a proof reads of the addresses and of the arguments passed by value, as `variant` was chosen for them.
    scalars: Vec<u8>,
}

impl LastVariant {
    /// A variant that is right for a launch of the plan. `key` is scratch space.
    #[inline]
    pub fn choose(
        &mut self,
        instance: &Instance,
        values: LaunchValues,
        insists: bool,
        key: &mut Vec<u8>,
    ) -> &Arc<Variant> {
        instance.write_scalars(values, key);
        let known = self.variant.take().filter(|_| self.is_final && key.iter().eq(&self.scalars));
        let variant = known.unwrap_or_else(|| {
            self.scalars.clone_from(key);
            let variant;
            (variant, self.is_final) = instance.variant(values, self.all_checks, insists, self.target, key);
            variant
        });
        self.variant.insert(variant)
    }
}
