//! Runs each thread of a block as a coroutine, until it has to wait for others.

use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use super::arrays::UNWRITTEN;

/// A barrier or a collective that a thread waits at: all threads that take part, and this thread's value.
struct Meeting {
    members: Vec<usize>,
    value: i128,
}

type Pause = Yielder<Vec<i128>, Meeting>;

thread_local! {
    static RUNNING: Cell<usize> = const { Cell::new(0) };
    static COUNT: Cell<usize> = const { Cell::new(0) };
    static PAUSE: Cell<*const Pause> = const { Cell::new(std::ptr::null()) };
}

pub fn running_thread() -> usize {
    RUNNING.get()
}

pub fn thread_count() -> usize {
    COUNT.get()
}

/// Waits until all `members` have called this with the same members, and gives the value of each.
pub fn meet(members: Vec<usize>, value: i128) -> Vec<i128> {
    let pause = PAUSE.get();
    // SAFETY: only programs call this, and each thread sets its yielder whenever it starts to run.
    let values = unsafe { pause.as_ref() }.expect("a thread is running").suspend(Meeting { members, value });
    PAUSE.set(pause);
    values
}

enum State {
    /// The thread can go on, with the values that its meeting gave.
    Ready(Vec<i128>),
    Waiting(Meeting),
    Ended,
}

/// Runs a block, and gives the result or the panic of each thread that ends. A thread that panics comes to no further
/// meeting, so the others stop at their next one.
pub fn run_block<T: 'static>(
    threads: Vec<impl FnOnce() -> T + 'static>,
) -> Vec<Option<Result<T, Box<dyn Any + Send>>>> {
    super::arrays::forget_shared_arrays();
    COUNT.set(threads.len());
    let (mut coroutines, mut states, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
    for work in threads {
        coroutines.push(Coroutine::new(move |pause: &Pause, _| {
            PAUSE.set(pause);
            work()
        }));
        states.push(State::Ready(Vec::new()));
        outcomes.push(None);
    }
    while let Some(thread) = states.iter().position(|state| matches!(state, State::Ready(_))) {
        let State::Ready(values) = std::mem::replace(&mut states[thread], State::Ended) else { continue };
        RUNNING.set(thread);
        match catch_unwind(AssertUnwindSafe(|| coroutines[thread].resume(values))) {
            Ok(CoroutineResult::Yield(meeting)) => {
                let members = meeting.members.clone();
                states[thread] = State::Waiting(meeting);
                release(&members, &mut states);
            }
            Ok(CoroutineResult::Return(result)) => outcomes[thread] = Some(Ok(result)),
            Err(panic) => outcomes[thread] = Some(Err(panic)),
        }
    }
    outcomes
}

/// Lets the members of a meeting go on, if all have come.
fn release(members: &[usize], states: &mut [State]) {
    let value_of = |&member: &usize| match &states[member] {
        State::Waiting(meeting) if meeting.members == members => Some(meeting.value),
        _ => None,
    };
    if let Some(values) = members.iter().map(value_of).collect::<Option<Vec<_>>>() {
        members.iter().for_each(|&member| states[member] = State::Ready(values.clone()));
    }
}
