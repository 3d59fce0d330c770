//! Local and shared arrays.

use super::collectives::Integer;
use std::any::Any;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::HashSet;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::panic::Location;
use std::rc::Rc;

/// The panic of a program that reads a shared array before anything has written it. Such a run has no right answer.
pub const UNWRITTEN: &str = "a shared array is read before it is written";

struct Memory<T> {
    elements: Box<UnsafeCell<[T]>>,
    is_written: Cell<bool>,
    /// The threads that own the array.
    owners: RefCell<HashSet<usize>>,
}

impl<T: Clone + Default> Memory<T> {
    fn new(len: usize, is_written: bool) -> Rc<Self> {
        let elements = Box::into_raw(vec![T::default(); len].into_boxed_slice());
        // SAFETY: an `UnsafeCell` has the layout of what it holds.
        let elements = unsafe { Box::from_raw(elements as *mut UnsafeCell<[T]>) };
        Rc::new(Self { elements, is_written: is_written.into(), owners: RefCell::default() })
    }
}

thread_local! {
    /// The shared arrays of the running block, each with its declaration, in the order in which they were made.
    static SHARED: RefCell<Vec<(&'static Location<'static>, Rc<dyn Any>)>> = RefCell::default();
}

pub(super) fn forget_shared_arrays() {
    SHARED.take();
}

pub struct Array1<T> {
    memory: Rc<Memory<T>>,
    owner: usize,
}

impl<T> Array1<T> {
    fn owned(memory: Rc<Memory<T>>) -> Self {
        let owner = super::thread::idx().x;
        memory.owners.borrow_mut().insert(owner);
        Self { memory, owner }
    }
}

impl<T> Drop for Array1<T> {
    fn drop(&mut self) {
        self.memory.owners.borrow_mut().remove(&self.owner);
    }
}

impl<T> Deref for Array1<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        assert!(self.memory.is_written.get(), "{UNWRITTEN}");
        // SAFETY: see `deref_mut`.
        unsafe { &*self.memory.elements.get() }
    }
}

impl<T> DerefMut for Array1<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.memory.is_written.set(true);
        // SAFETY: a thread has at most one `Array1` of this memory, and threads take turns on one host thread. Threads
        // that wait at a barrier may hold a slice of it too. Only an optimiser could exploit that aliasing, and
        // programs are compiled without optimisation.
        unsafe { &mut *self.memory.elements.get() }
    }
}

pub struct Array2<T> {
    flat: Array1<T>,
    shape: [usize; 2],
}

impl<T> Array2<T> {
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    pub fn flat(&self) -> &[T] {
        &self.flat
    }

    pub fn flat_mut(&mut self) -> &mut [T] {
        &mut self.flat
    }

    pub fn row(&self, row: usize) -> &[T] {
        &self.flat[self.start_of(row)..][..self.shape[1]]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        let start = self.start_of(row);
        &mut self.flat[start..][..self.shape[1]]
    }

    fn start_of(&self, row: usize) -> usize {
        let [rows, columns] = self.shape;
        assert!(row < rows, "index out of bounds: the len is {rows} but the index is {row}");
        row * columns
    }
}

impl<T> Index<[usize; 2]> for Array2<T> {
    type Output = T;

    fn index(&self, [row, column]: [usize; 2]) -> &T {
        &self.row(row)[column]
    }
}

impl<T> IndexMut<[usize; 2]> for Array2<T> {
    fn index_mut(&mut self, [row, column]: [usize; 2]) -> &mut T {
        &mut self.row_mut(row)[column]
    }
}

pub trait Shape: Copy {
    type Array<T>;

    fn count(self) -> usize;
    fn arrange<T>(self, flat: Array1<T>) -> Self::Array<T>;
}

impl Shape for usize {
    type Array<T> = Array1<T>;

    fn count(self) -> usize {
        self
    }

    fn arrange<T>(self, flat: Array1<T>) -> Array1<T> {
        flat
    }
}

impl Shape for [usize; 2] {
    type Array<T> = Array2<T>;

    fn count(self) -> usize {
        self[0] * self[1]
    }

    fn arrange<T>(self, flat: Array1<T>) -> Array2<T> {
        Array2 { flat, shape: self }
    }
}

pub mod local {
    use super::{Array1, Memory, Shape};

    pub fn array<T: Clone + Default, S: Shape>(shape: S) -> S::Array<T> {
        shape.arrange(Array1::owned(Memory::new(shape.count(), true)))
    }
}

pub mod shared {
    use super::{Array1, Location, Memory, Rc, SHARED, Shape};

    /// The first array of this declaration that the thread does not own.
    #[track_caller]
    pub fn array<T: Clone + Default + 'static, S: Shape>(shape: S) -> S::Array<T> {
        let (declaration, thread) = (Location::caller(), crate::plain::thread::idx().x);
        let memory = SHARED.with_borrow_mut(|arrays| {
            let earlier = arrays.iter().filter(|(known, _)| *known == declaration);
            let mut earlier = earlier.filter_map(|(_, memory)| Rc::clone(memory).downcast::<Memory<T>>().ok());
            earlier.find(|memory| !memory.owners.borrow().contains(&thread)).unwrap_or_else(|| {
                let memory = Memory::new(shape.count(), false);
                arrays.push((declaration, memory.clone()));
                memory
            })
        });
        shape.arrange(Array1::owned(memory))
    }
}

macro_rules! atomics {
    ($($name:ident: |$old:ident, $value:ident| $new:expr,)*) => {
        /// Threads take turns, so every update is atomic.
        pub trait Atomics<T> {
            $(fn $name(&mut self, index: usize, value: T);)*
        }

        impl<T: Integer> Atomics<T> for [T] {
            $(fn $name(&mut self, index: usize, value: T) {
                let ($old, $value) = (self[index].widened(), value.widened());
                self[index] = T::wrapped($new);
            })*
        }
    };
}

atomics! {
    atomic_add: |old, value| old + value,
    atomic_sub: |old, value| old - value,
    atomic_min: |old, value| old.min(value),
    atomic_max: |old, value| old.max(value),
    atomic_and: |old, value| old & value,
    atomic_or: |old, value| old | value,
    atomic_xor: |old, value| old ^ value,
}
