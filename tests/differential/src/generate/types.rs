//! The types of generated expressions, and the patterns over them that forms are written with.

use fastrand::Rng;
use std::collections::BTreeMap;
use std::fmt;

/// A type constructor of the prelude and its arguments. A name of one letter is a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub name: &'static str,
    args: Vec<Type>,
}

pub type Bindings = BTreeMap<&'static str, Type>;

const INTS: &[&str] = &["Int64", "Int64", "Int32", "Int16", "Int8"];
const WORDS: &[&str] = &["Word64", "Word32", "Word16", "Word8"];
const REALS: &[&str] = &["Real64", "Real64", "Real32"];
const OTHERS: &[&str] = &["unit", "bool", "bool", "colour", "string", "exn", "IntInf"];
const CONSTRUCTORS: &[(&str, usize)] = &[
    ("arrow", 2),
    ("arrow", 2),
    ("pair", 2),
    ("pair", 2),
    ("triple", 3),
    ("wide", 3),
    ("record", 2),
    ("box", 1),
    ("both", 2),
    ("option", 1),
    ("option", 1),
    ("either", 2),
    ("shape", 2),
    ("many", 1),
    ("list", 1),
    ("list", 1),
    ("tree", 1),
    ("ref", 1),
    ("array", 1),
    ("vector", 1),
];

impl Type {
    /// Reads `name` or `name(type,...)`.
    pub fn parse(text: &'static str) -> Type {
        let Some((name, inside)) = text.trim().split_once('(') else {
            return Type { name: text.trim(), args: Vec::new() };
        };
        let mut depth = 0;
        let args = inside[..inside.len() - 1].split(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ',' && depth == 0
        });
        Type { name, args: args.map(Type::parse).collect() }
    }

    fn random(rng: &mut Rng, depth: u32) -> Type {
        if depth == 0 || rng.u32(..5) < 2 {
            let names = [INTS, INTS, WORDS, WORDS, REALS, OTHERS, OTHERS][rng.usize(..7)];
            return Type::parse(names[rng.usize(..names.len())]);
        }
        let (name, arity) = CONSTRUCTORS[rng.usize(..CONSTRUCTORS.len())];
        Type { name, args: (0..arity).map(|_| Type::random(rng, depth - 1)).collect() }
    }

    pub fn mentions(&self, names: &[&str]) -> bool {
        names.contains(&self.name) || self.args.iter().any(|arg| arg.mentions(names))
    }

    /// Whether a value may hold a cell, as a function may.
    pub fn may_change(&self) -> bool {
        self.mentions(&["arrow", "ref", "array", "many"])
    }

    /// Whether the variable may stand for this type.
    fn suits(&self, variable: &str) -> bool {
        let is_in = |classes: &[&[&str]]| classes.iter().any(|names| names.contains(&self.name));
        match variable {
            "N" | "M" => is_in(&[INTS]),
            "W" | "V" => is_in(&[WORDS]),
            "R" => is_in(&[REALS]),
            "I" => is_in(&[INTS, WORDS]),
            "S" => is_in(&[INTS, WORDS, REALS]),
            "D" => !self.mentions(&["arrow", "hash", "case"]),
            "E" => !self.may_change(),
            "Q" => !self.mentions(&["arrow", "exn", "wide", "many", "Real32", "Real64"]),
            _ => !self.mentions(&["hash", "case"]),
        }
    }

    /// Extends `bindings` so that this pattern becomes `ty`, if it can.
    pub fn matches(&self, ty: &Type, bindings: &mut Bindings) -> bool {
        if self.name.len() == 1 {
            return ty.suits(self.name) && bindings.entry(self.name).or_insert(ty.clone()) == ty;
        }
        self.name == ty.name
            && self.args.iter().zip(&ty.args).all(|(pattern, arg)| pattern.matches(arg, bindings))
    }

    /// Replaces the variables, choosing at random those that are not bound yet.
    pub fn instantiate(&self, bindings: &mut Bindings, rng: &mut Rng) -> Type {
        if self.name.len() > 1 {
            let args = self.args.iter().map(|arg| arg.instantiate(bindings, rng)).collect();
            return Type { name: self.name, args };
        }
        let mut candidates = std::iter::repeat_with(|| {
            let depth = [1, 1, 1, 2, 2, 3][rng.usize(..6)];
            Type::random(rng, depth)
        });
        let choose = || candidates.find(|ty| ty.suits(self.name)).expect("there is no end to them");
        bindings.entry(self.name).or_insert_with(choose).clone()
    }

    /// A number of this type, most often small or next to a power of two.
    pub fn literal(&self, rng: &mut Rng) -> String {
        let digits = self.name.trim_start_matches(char::is_alphabetic);
        let width: u32 = digits.parse().unwrap_or(100);
        let power = [width, width - 1, width - 1, width / 2, 62, 63, rng.u32(..width)];
        let number = match rng.u32(..8) {
            0..3 => rng.i128(-2..10),
            3 => rng.i128(..),
            _ => (1 << power[rng.usize(..power.len())]) * [1, -1][rng.usize(..2)] + rng.i128(-2..3),
        };
        let spare = 128 - width;
        let text = if REALS.contains(&self.name) {
            let reals =
                ["0.0", "-0.0", "1.0", "-1.5", "0.1", "2.5", "1E30", "-1E-30", "16777217.0"];
            reals[rng.usize(..reals.len())].to_owned()
        } else if WORDS.contains(&self.name) {
            format!("0w{}", (number as u128) << spare >> spare)
        } else {
            (number << spare >> spare).to_string()
        };
        format!("({} : {self})", text.replace('-', "~"))
    }
}

/// As SML writes it. The name of a number's type is also that of its structure.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.args.is_empty() {
            let args: Vec<String> = self.args.iter().map(Type::to_string).collect();
            write!(f, "({}) ", args.join(", "))?;
        }
        f.write_str(self.name)
    }
}
