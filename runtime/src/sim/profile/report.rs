//! What `.profile(&sim)` returns.

use crate::sim::Location;
use std::fmt;

/// How a launch used shared and global memory, by source line. Its `Display` is a table.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The lines, sorted by `ProfileLine::key`.
    lines: Vec<ProfileLine>,
}

/// The loads, or the stores, of one array on one line.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProfileLine {
    /// The source file, as `file!()` gives it.
    pub file: String,
    /// The line in that file, counted from 1.
    pub line: u32,
    /// The name of the shared array or of the kernel's parameter.
    pub array: String,
    /// Whether the array is in shared memory, and not in global memory.
    pub shared: bool,
    /// Whether these are stores, and not loads.
    pub store: bool,
    /// How many times a warp ran one of these loads or stores.
    pub requests: u64,
    /// The wavefronts of shared memory, or the 32-byte sectors of global memory, that the requests took.
    pub transactions: u64,
    /// How many transactions the requests would take with no bank conflicts, or if fully coalesced.
    pub ideal_transactions: u64,
    /// How many times its ideal the worst request took, rounded down: 32 for a 32-way bank conflict.
    pub worst_factor: u64,
}

/// What one request takes.
pub(super) struct Cost {
    pub transactions: u64,
    pub ideal: u64,
    pub factor: u64,
}

impl ProfileLine {
    fn key(&self) -> impl Ord {
        (&self.file, self.line, self.store, self.shared, &self.array)
    }

    pub(super) fn add(&mut self, cost: Cost) {
        self.requests += 1;
        self.transactions += cost.transactions;
        self.ideal_transactions += cost.ideal;
        self.worst_factor = self.worst_factor.max(cost.factor);
    }

    fn excess(&self) -> u64 {
        self.transactions - self.ideal_transactions
    }

    fn verdict(&self) -> String {
        let ratio = self.transactions as f64 / self.ideal_transactions as f64;
        match (self.shared, self.excess()) {
            (_, 0) => "ok".into(),
            (true, _) => format!("{}-way bank conflict", self.worst_factor),
            (false, _) if self.worst_factor < 2 => format!("not aligned to sectors: {ratio:.2}x the traffic"),
            (false, _) => format!("uncoalesced: {ratio:.1}x the traffic"),
        }
    }
}

impl Profile {
    /// The counts, in order of file and line.
    #[must_use]
    pub fn lines(&self) -> &[ProfileLine] {
        &self.lines
    }

    /// The wavefronts of shared memory that bank conflicts added.
    #[must_use]
    pub fn bank_conflicts(&self) -> u64 {
        self.lines.iter().filter(|line| line.shared).map(ProfileLine::excess).sum()
    }

    /// The sectors of global memory beyond those that fully coalesced accesses would take.
    #[must_use]
    pub fn excess_sectors(&self) -> u64 {
        self.lines.iter().filter(|line| !line.shared).map(ProfileLine::excess).sum()
    }

    pub(super) fn line(&mut self, at: Location, array: String, shared: bool, store: bool) -> &mut ProfileLine {
        let new =
            ProfileLine { file: at.file().into(), line: at.line(), array, shared, store, ..ProfileLine::default() };
        let position = self.lines.partition_point(|line| line.key() < new.key());
        if self.lines.get(position).is_none_or(|line| line.key() != new.key()) {
            self.lines.insert(position, new);
        }
        &mut self.lines[position]
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![["line", "access", "requests", "transactions", "ideal", "verdict"].map(String::from)];
        for line in &self.lines {
            let (space, way) =
                (if line.shared { "shared" } else { "global" }, if line.store { "store" } else { "load" });
            let [requests, taken, ideal] =
                [line.requests, line.transactions, line.ideal_transactions].map(|count| count.to_string());
            let (at, access) = (format!("{}:{}", line.file, line.line), format!("{space} {way} `{}`", line.array));
            rows.push([at, access, requests, taken, ideal, line.verdict()]);
        }
        let [a, b, c, d, e] =
            std::array::from_fn(|column| rows.iter().fold(0, |most, row| row[column].len().max(most)));
        for [at, access, requests, taken, ideal, verdict] in &rows {
            writeln!(f, "{at:a$}  {access:b$}  {requests:>c$}  {taken:>d$}  {ideal:>e$}  {verdict}")?;
        }
        Ok(())
    }
}
