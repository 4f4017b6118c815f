//! Reads `forms.txt`, the grammar of generated programs.
//!
//! A form is `WEIGHT MARKS TYPE = TEMPLATE`, continued on indented lines. The marks are:
//!
//! - `leaf`: its holes have smaller types, so it can end an expression;
//! - `traced`: it writes to the trace, so it stays out of forks;
//! - `forks`, `captures`: a program has one of these kinds at most.
//!
//! In a template, `$x` is a fresh name, `%A` a type, `?N` a number, and `{{a|b}}` a choice.
//! `` `TYPE; CLAUSE; ...` `` is a hole for an expression, with these clauses:
//!
//! - `$x: TYPE`: it may use this variable;
//! - `*8`: it runs up to eight times;
//! - `alone`: it shares nothing that changes;
//! - `small`, `least`: it is small, or made of leaves alone.
//!
//! A type variable stands for an integer (`N`, `M`), a word (`W`, `V`), either (`I`), a real (`R`),
//! any of those (`S`), a type with no function (`D`), nor any cell (`E`), an equality type (`Q`), or any type.

use super::types::Type;
use std::sync::LazyLock;

pub static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let text = include_str!("forms.txt").replace("\n    ", "\r").leak();
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
        .map(Form::parse)
        .collect()
});

pub struct Form {
    pub weight: u32,
    marks: Vec<&'static str>,
    pub result: Type,
    pub pieces: Vec<Piece>,
}

pub enum Piece {
    Text(&'static str),
    Name(&'static str),
    Type(Type),
    Literal(Type),
    Choice(Vec<Vec<Piece>>),
    Hole(Hole),
}

pub struct Hole {
    pub ty: Type,
    pub variables: Vec<(&'static str, Type)>,
    pub repeats: u32,
    pub alone: bool,
    pub max_size: u32,
}

impl Form {
    fn parse(line: &'static str) -> Form {
        let (head, template) = line.split_once(" = ").expect("a form has a template");
        let words: Vec<&str> = head.split(' ').collect();
        let [weight, marks @ .., result] = &words[..] else { panic!("`{head}` lacks a type") };
        Form {
            weight: weight.parse().expect("a form starts with its weight"),
            marks: marks.to_vec(),
            result: Type::parse(result),
            pieces: pieces(template),
        }
    }

    pub fn is(&self, mark: &str) -> bool {
        self.marks.contains(&mark)
    }

    pub fn holes(&self) -> impl Iterator<Item = &Hole> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Hole(hole) => Some(hole),
            _ => None,
        })
    }
}

fn pieces(mut rest: &'static str) -> Vec<Piece> {
    let mut found = Vec::new();
    while let Some(start) =
        [rest.find(['$', '%', '?', '`', '\r']), rest.find("{{")].into_iter().flatten().min()
    {
        found.push(Piece::Text(&rest[..start]));
        let (sign, after) = rest[start..].split_at(1);
        let (word, after_word) = after
            .split_at(after.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(after.len()));
        let (piece, after_piece) = match sign {
            "$" => (Piece::Name(word), after_word),
            "%" => (Piece::Type(Type::parse(word)), after_word),
            "?" => (Piece::Literal(Type::parse(word)), after_word),
            "\r" => (Piece::Text("\n  "), after),
            "`" => {
                let (inside, after) = after.split_once('`').expect("a hole is closed");
                (Piece::Hole(Hole::parse(inside)), after)
            }
            _ => {
                let (inside, after) = after[1..].split_once("}}").expect("a choice is closed");
                (Piece::Choice(inside.split('|').map(pieces).collect()), after)
            }
        };
        found.push(piece);
        rest = after_piece;
    }
    found.push(Piece::Text(rest));
    found
}

impl Hole {
    fn parse(text: &'static str) -> Hole {
        let mut clauses = text.split("; ");
        let ty = Type::parse(clauses.next().expect("a hole has a type"));
        let mut hole =
            Hole { ty, variables: Vec::new(), repeats: 1, alone: false, max_size: u32::MAX };
        for clause in clauses {
            match (clause, clause.split_once(": ")) {
                (_, Some((name, ty))) => hole.variables.push((&name[1..], Type::parse(ty))),
                ("alone", _) => hole.alone = true,
                ("small", _) => hole.max_size = 1,
                ("least", _) => hole.max_size = 0,
                _ => hole.repeats = clause[1..].parse().expect("the clause is a count"),
            }
        }
        hole
    }
}
