//! What is wrong with a file, and where.

use std::fmt;

/// Past this many, a list of faults is noise, and collecting it only delays the refusal.
const MAX_FAULTS: usize = 100;

/// One thing that is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Fault {
    /// The file's name, as it was given.
    pub file: String,
    /// The line, from 1. It is 0 when the fault concerns the whole file.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The cause, and how to mend it where that is known.
    pub message: String,
}

impl Fault {
    /// A fault of a whole file, such as one that cannot be read.
    pub fn in_file(file: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self { file: file.to_string(), line: 0, column: 0, message: message.to_string() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}: {}", self.file, self.message),
            line => write!(f, "{}:{line}:{}: {}", self.file, self.column, self.message),
        }
    }
}

impl std::error::Error for Fault {}

/// The faults found in one go, in file order. It keeps the first hundred found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Faults(Vec<Fault>);

impl Faults {
    /// Adds a fault, unless it is there already.
    pub fn push(&mut self, fault: Fault) {
        if let Err(index) = self.0.binary_search(&fault)
            && !self.is_full()
        {
            self.0.insert(index, fault);
        }
    }

    /// Returns the value, or notes the fault so that reading can go on.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Faults>>) -> Option<T> {
        result.map_err(|faults| faults.into().0.into_iter().for_each(|fault| self.push(fault))).ok()
    }

    /// `Ok(value)` if there is no fault.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }

    /// Whether further faults would be dropped.
    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_FAULTS
    }
}

impl std::ops::Deref for Faults {
    type Target = [Fault];

    fn deref(&self) -> &[Fault] {
        &self.0
    }
}

impl From<Fault> for Faults {
    fn from(fault: Fault) -> Self {
        Self(vec![fault])
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<_> = self.iter().map(Fault::to_string).collect();
        f.write_str(&lines.join("\n"))?;
        if self.is_full() {
            write!(f, "\nstopped after {MAX_FAULTS} faults")?;
        }
        Ok(())
    }
}

impl std::error::Error for Faults {}

/// The end of a message about an unknown word: the nearest known one, or else a short list.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LONGEST_WORD: usize = 100;
    const LONGEST_LIST: usize = 8;
    /// Pairs of letters that one hint may compare. With more names than that allows, there is none.
    const MOST_WORK: usize = 500_000;
    let known: Vec<_> = known.into_iter().filter(|name| name.len() <= LONGEST_WORD).collect();
    let word: String = word.chars().take(LONGEST_WORD).collect::<String>().to_lowercase();
    if known.iter().map(|name| name.len() * word.len()).sum::<usize>() > MOST_WORK {
        return String::new();
    }
    let nearest = known
        .iter()
        .map(|name| (strsim::damerau_levenshtein(&word, &name.to_lowercase()), name))
        .filter(|(edits, name)| *edits <= name.len().div_ceil(3))
        .min();
    match nearest {
        Some((_, name)) => format!("; did you mean `{name}`?"),
        None if (1..=LONGEST_LIST).contains(&known.len()) => {
            format!("; expected one of `{}`", known.join("`, `"))
        }
        None => String::new(),
    }
}
