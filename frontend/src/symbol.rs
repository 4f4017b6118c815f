//! Interned identifiers.

use std::cmp::Ordering;
use std::fmt;
use std::sync::{LazyLock, Mutex, OnceLock};

use rustc_hash::FxHashMap;

/// A name, compared and hashed in constant time.
///
/// Files are parsed in parallel, so [`Symbol::index`] differs from run to run. Nothing that is
/// written out may depend on it, or on the order of a hash map keyed by symbols. `Ord` compares
/// the text and is safe to sort by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

macro_rules! known_symbols {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }
        impl Symbol { $(pub const $name: Symbol = Symbol(Known::$name as u32);)* }
        const KNOWN: &[&str] = &[$($text),*];
    };
}

known_symbols! {
    TRUE = "true",
    FALSE = "false",
    NIL = "nil",
    CONS = "::",
    REF = "ref",
    IT = "it",
    EQUAL = "=",
    STAR = "*",
    MINUS = "-",
    BANG = "!",
}

/// Chunk `k` holds the texts of the symbols whose index plus one has `k + 1` bits. Chunks never
/// move, so reading takes no lock.
static TEXTS: [OnceLock<Box<[OnceLock<&str>]>>; 32] = [const { OnceLock::new() }; 32];

static TABLE: LazyLock<Mutex<FxHashMap<&str, Symbol>>> =
    LazyLock::new(|| Mutex::new(KNOWN.iter().copied().zip((0..).map(Symbol)).collect()));

impl Symbol {
    pub fn new(text: &str) -> Symbol {
        let mut table = TABLE.lock().expect("interning does not panic");
        if let Some(&symbol) = table.get(text) {
            return symbol;
        }
        let symbol = Symbol(table.len() as u32);
        let text = *symbol.slot().get_or_init(|| Box::leak(Box::from(text)));
        table.insert(text, symbol);
        symbol
    }

    pub fn as_str(self) -> &'static str {
        match KNOWN.get(self.index()) {
            Some(text) => text,
            None => self.slot().get().expect("a symbol's text is stored when it is made"),
        }
    }

    /// A small, dense number for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    fn slot(self) -> &'static OnceLock<&'static str> {
        let place = self.index() + 1;
        let chunk = place.ilog2() as usize;
        let slots = TEXTS[chunk].get_or_init(|| vec![OnceLock::new(); 1 << chunk].into());
        &slots[place - (1 << chunk)]
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
