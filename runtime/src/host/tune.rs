//! Chooses the fastest of several ways to do some work, by timing each.

use super::Device;
use super::backend::queue::Backend;
use super::memory::trial::{OpenTrial, Trial};
use crate::lock::lock;
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::fmt::{Debug, Write};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

/// In a *round*, each candidate that is still in the race has one trial. So a change in the card's clock affects all alike.
const MOST_ROUNDS: usize = 41;
/// On a GPU no candidate is dropped, and the race does not end, before this many rounds.
const LEAST_ROUNDS: usize = 3;
/// No further round begins once the rounds have taken this long.
const PATIENCE: Duration = Duration::from_secs(1);
/// A candidate leaves the race when even its best time is this many times the leader's usual one.
const HOPELESS: f64 = 1.25;

/// Past this many choices, the half that was used longest ago is forgotten.
const MOST_CHOICES: usize = 16_384;

static CHOICES: LazyLock<Mutex<Choices>> = LazyLock::new(Mutex::default);

impl Device {
    /// Times the launches and copies that `work` makes for each candidate, and gives the fastest candidate.
    ///
    /// `work` is called many times, and must use the device that it is given. All buffers that it writes there are
    /// restored before each trial and at the end. A candidate whose launch is refused is skipped, and a fault ends the
    /// tuning.
    ///
    /// The process remembers the choice for this key, these candidates and this kind of card, and tells keys and
    /// candidates apart by their `Debug`. So put in the key all that the choice depends on, such as the sizes.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// #[kernel]
    /// fn increment(x: &mut [u32]) {
    ///     let i = thread::global_idx().x;
    ///     if i < x.len() {
    ///         x[i] += 1;
    ///     }
    /// }
    ///
    /// let (dev, len) = (Device::auto()?, 1000);
    /// let mut x = dev.zeros(len)?;
    /// let block = dev.tune(("increment", len), [64, 256, 4096], |dev, block| {
    ///     increment(&mut x).threads(len).block(block).launch(dev)
    /// })?;
    /// assert!(block == 64 || block == 256); // no block has 4,096 threads
    /// assert_eq!(x.to_vec()?, [0; 1000]);
    /// # Ok::<(), warpsmith::Error>(())
    /// ```
    pub fn tune<C: Clone + Debug>(
        &self,
        key: impl Debug,
        candidates: impl IntoIterator<Item = C>,
        mut work: impl FnMut(&Self, C) -> Result<()>,
    ) -> Result<C> {
        let mut candidates = Vec::from_iter(candidates);
        let names = Vec::from_iter(candidates.iter().map(|candidate| format!("{candidate:?}")));
        let chosen = self.choose(&format!("{key:?}"), names, &mut |device, it| work(device, candidates[it].clone()))?;
        Ok(candidates.swap_remove(chosen))
    }

    /// As [`Self::tune`], with the candidates' positions in place of them.
    fn choose(&self, key: &str, names: Vec<String>, work: Work) -> Result<usize> {
        if names.is_empty() {
            return Err(Error::argument(format!("`tune` has no candidates for {key}")));
        }
        let question = Question { card: self.kind_of_card(), key: key.into(), candidates: names };
        if let Some(chosen) = lock(&CHOICES).get(&question) {
            return Ok(chosen);
        }
        self.refuse_recording(&format!("the first `tune` for {key}"))?;
        // A fault of earlier work must not count against a candidate.
        self.sync()?;
        let (trial, device) = OpenTrial::begin(self);
        let chosen = Race { question: &question, trial: &trial.0, device, work }.run()?;
        log::info!("tuned {key}: {} is the fastest", question.candidates[chosen]);
        Ok(lock(&CHOICES).insert(question, chosen))
    }

    /// All of the device that the times depend on.
    fn kind_of_card(&self) -> String {
        let settings = self.queue.common.settings().ok();
        let all_checks = self.all_checks || settings.is_some_and(|it| it.all_checks);
        let portable_tiles = settings.is_some_and(|it| it.portable_tiles);
        let simulator = match &self.queue.backend {
            Backend::Simulator(stream) => Some((&stream.options, stream.executor().is_some())),
            Backend::Gpu(_) => None,
        };
        // A precompiler's device must see every candidate, so no earlier choice counts for it.
        let collector = self.queue.common.collector.get().map(|collector| collector.id);
        format!("{:?} {all_checks} {portable_tiles} {simulator:?} {collector:?}", self.properties())
    }
}

type Work<'a> = &'a mut dyn FnMut(&Device, usize) -> Result<()>;

struct Race<'a> {
    question: &'a Question,
    trial: &'a Trial,
    device: Device,
    work: Work<'a>,
}

struct Runner {
    candidate: usize,
    /// The times of its trials, the least first.
    times: Vec<Duration>,
}

impl Runner {
    fn median(&self) -> Duration {
        self.times.get(self.times.len() / 2).copied().unwrap_or_default()
    }
}

impl Race<'_> {
    fn run(mut self) -> Result<usize> {
        let mut runners = self.warm_up()?;
        // A precompiled file must not depend on times, and the launches after `tune` may depend on its choice.
        if self.device.queue.common.collector.get().is_some() {
            return Ok(runners[0].candidate);
        }
        // A simulator's times say nothing of a GPU, so they are not worth more rounds.
        let most_rounds = if self.device.is_simulator() { 1 } else { MOST_ROUNDS };
        let start = Instant::now();
        for round in 0..most_rounds {
            if round >= LEAST_ROUNDS {
                let limit = runners.iter().map(Runner::median).min().unwrap_or_default().mul_f64(HOPELESS);
                runners.retain(|runner| runner.times[0] <= limit);
            }
            if runners.len() == 1 || (round >= LEAST_ROUNDS && start.elapsed() > PATIENCE) {
                break;
            }
            for turn in 0..runners.len() {
                let position = (turn + round) % runners.len();
                let Runner { candidate, times } = &mut runners[position];
                let time = self.time(*candidate)?.unwrap_or_default();
                times.insert(times.partition_point(|known| *known < time), time);
            }
        }
        Ok(runners.iter().min_by_key(|runner| runner.median()).expect("the leader stays in the race").candidate)
    }

    /// Gives each candidate a trial that does not count, since it compiles, and gives those that are not refused.
    fn warm_up(&mut self) -> Result<Vec<Runner>> {
        let (mut runners, mut refusals, mut has_work) = (Vec::new(), Vec::new(), false);
        let Question { key, candidates, .. } = self.question;
        for (candidate, name) in candidates.iter().enumerate() {
            match self.time(candidate) {
                Ok(time) => {
                    has_work |= time.is_some();
                    runners.push(Runner { candidate, times: Vec::new() });
                }
                Err(mut error) => {
                    let Some(message) = refusal(&mut error) else { return Err(error) };
                    log::info!("tuning {key} skips {name}: {message}");
                    refusals.push(error);
                }
            }
        }
        if runners.is_empty() {
            let mut text = format!("`tune` refused every candidate for {key}");
            candidates.iter().zip(&refusals).for_each(|(name, error)| _ = write!(text, "\n{name}: {error}"));
            let mut first = refusals.swap_remove(0);
            refusal(&mut first).into_iter().for_each(|message| message.clone_from(&text));
            return Err(first);
        }
        if !has_work {
            crate::error::warn(format_args!(
                "`tune` had nothing to time for {key}: use the device that it passes to its closure, also to record a graph"
            ));
        }
        Ok(runners)
    }

    /// Makes one trial and restores the outputs. It gives `None` if the candidate had no work.
    fn time(&mut self, candidate: usize) -> Result<Option<Duration>> {
        let outcome = (self.work)(&self.device, candidate);
        let time = self.trial.stopwatch.take();
        self.trial.restore()?;
        outcome.and(time)
    }
}

/// The message of an error that rules out one candidate, and says nothing of the others.
fn refusal(error: &mut Error) -> Option<&mut String> {
    match error {
        Error::Limit { message }
        | Error::Argument { message }
        | Error::Compile { message }
        | Error::OutOfMemory { message } => Some(message),
        _ => None,
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Question {
    card: String,
    key: String,
    candidates: Vec<String>,
}

#[derive(Default)]
struct Choices {
    answers: FxHashMap<Question, Answer>,
    /// A clock for `last_used`, which advances at each use of an answer.
    time: u64,
}

struct Answer {
    candidate: usize,
    last_used: u64,
}

impl Choices {
    fn get(&mut self, question: &Question) -> Option<usize> {
        let answer = self.answers.get_mut(question)?;
        self.time += 1;
        answer.last_used = self.time;
        Some(answer.candidate)
    }

    /// Gives the answer that holds from now on, which is another thread's if that was first.
    fn insert(&mut self, question: Question, candidate: usize) -> usize {
        if self.answers.len() >= MOST_CHOICES {
            let mut times = Vec::from_iter(self.answers.values().map(|answer| answer.last_used));
            let middle = *times.select_nth_unstable(MOST_CHOICES / 2).1;
            self.answers.retain(|_, answer| answer.last_used >= middle);
        }
        self.time += 1;
        self.answers.entry(question).or_insert(Answer { candidate, last_used: self.time }).candidate
    }
}

#[test]
fn the_choices_are_bounded_and_those_in_use_stay() {
    let question = |key: usize| Question { card: String::new(), key: key.to_string(), candidates: Vec::new() };
    let mut choices = Choices::default();
    for key in 0..2 * MOST_CHOICES {
        assert_eq!(choices.insert(question(key), key), key);
        assert_eq!(choices.get(&question(0)), Some(0));
        assert!(choices.answers.len() <= MOST_CHOICES);
    }
    assert_eq!(choices.get(&question(1)), None);
}
