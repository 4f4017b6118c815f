//! Finds the values that a set of tests leaves out, and writes them as patterns.

use super::rows::{Key, Path, Place, Places};
use crate::typed::*;
use dashu_int::IBig;
use rustc_hash::{FxHashMap, FxHashSet};

/// Parts of an example deeper than this are shown as `_`.
const DEPTH_SHOWN: usize = 24;

#[derive(Clone)]
pub enum Fact<'a> {
    Con(Con),
    Length(usize),
    /// A literal, with its type.
    Equals(&'a Literal, Ty),
    /// A pattern that matches none of the keys tested.
    Other(String),
}

/// Up to `limit` values that are none of `keys`, at the type of `sample`. None if the keys cover it.
pub fn others<'a>(program: &Program, sample: Pat, keys: &[Key], limit: usize) -> Vec<Fact<'a>> {
    let tested: FxHashSet<Key> = keys.iter().copied().collect();
    let is_free = |literal: Literal| !tested.contains(&Key::Literal(&literal));
    let ty = program.pats[sample].ty;
    let example = match keys[0] {
        Key::Con(con) if program.cons[con].tycon == TyCon::EXN => "_".to_owned(),
        Key::Con(con) => {
            let all = program.siblings(con).iter().copied();
            let free = all.filter(|&con| !tested.contains(&Key::Con(con)));
            return free.take(limit).map(Fact::Con).collect();
        }
        Key::Length(_) => {
            let free = (0..).filter(|&length| !tested.contains(&Key::Length(length)));
            return free.take(1).map(Fact::Length).collect();
        }
        Key::Literal(Literal::Int(_)) => {
            let def = program.head_def(ty);
            let (first, count) = match def {
                Some(&TyConDef::Int(bits)) => (0, 1_i128 << bits),
                Some(&TyConDef::Word(bits)) => (0, 1 << bits),
                Some(&TyConDef::Char(bits)) => (i128::from(b'a'), 1 << bits),
                _ => (0, i128::MAX),
            };
            let is_signed = matches!(def, Some(TyConDef::Int(_)));
            let values = (0..count).map(|n| (n + first) % count);
            let mut values =
                values.map(|n| if is_signed && n >= count / 2 { n - count } else { n });
            let Some(free) = values.find(|&n| is_free(Literal::Int(IBig::from(n)))) else {
                return Vec::new();
            };
            program.show_literal(&Literal::Int(free.into()), ty)
        }
        Key::Literal(Literal::Real(_)) => "_".to_owned(),
        Key::Literal(_) => {
            let mut texts = (0..).map(|length| Literal::Text(vec![u32::from(b'a'); length].into()));
            let free = texts.find(|text| is_free(text.clone()));
            program.show_literal(&free.expect("there are more strings than rules"), ty)
        }
    };
    vec![Fact::Other(example)]
}

/// The patterns, one per root, that say what `facts` do. `samples` are the patterns of some rule.
pub fn show(
    program: &Program,
    places: &Places,
    facts: &[(Place, Fact)],
    samples: &[Pat],
) -> String {
    let mut example = Example { program, facts: FxHashMap::default(), below: FxHashMap::default() };
    let mut roots = vec![None; samples.len()];
    let mut seen = FxHashSet::default();
    for (place, fact) in facts {
        example.facts.insert(*place, fact);
        let mut place = *place;
        while seen.insert(place) {
            let path = places.path(place);
            match path {
                Path::Root(index) => roots[index] = Some(place),
                Path::Field(parent, _) | Path::Arg(parent, _) | Path::Element(parent, _) => {
                    example.below.entry(parent).or_default().push((path, place));
                    place = parent;
                }
            }
        }
    }
    let context = if samples.len() > 1 { Context::Argument } else { Context::Free };
    let show = |root| example.show(places, root, context, 0);
    roots.into_iter().map(show).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Context {
    Free,
    LeftOfCons,
    Argument,
}

struct Example<'a> {
    program: &'a Program,
    facts: FxHashMap<Place, &'a Fact<'a>>,
    /// The parts of each place that lead to a fact.
    below: FxHashMap<Place, Vec<(Path, Place)>>,
}

impl Example<'_> {
    fn parts(&self, place: Place) -> &[(Path, Place)] {
        self.below.get(&place).map_or(&[], |parts| parts)
    }

    fn part(&self, place: Place, path: Path) -> Option<Place> {
        self.parts(place).iter().find(|part| part.0 == path).map(|part| part.1)
    }

    fn show(&self, places: &Places, at: Option<Place>, context: Context, depth: usize) -> String {
        let Some(place) = at.filter(|_| depth < DEPTH_SHOWN) else { return "_".to_owned() };
        let show = |at, context| self.show(places, at, context, depth + 1);
        let field = |of: Place, index| self.part(of, Path::Field(of, Label::Index(index)));
        let wrap = |text: String, from| if context >= from { format!("({text})") } else { text };
        let con = match (self.facts.get(&place), self.parts(place).first()) {
            (Some(Fact::Other(text)), _) => return text.clone(),
            (Some(Fact::Equals(literal, ty)), _) => return self.program.show_literal(literal, *ty),
            (Some(Fact::Length(length)), _) => {
                let item = |n| show(self.part(place, Path::Element(place, n)), Context::Free);
                return format!("#[{}]", (0..*length).map(item).collect::<Vec<_>>().join(", "));
            }
            (Some(Fact::Con(con)), _) | (None, Some((Path::Arg(_, con), _))) => *con,
            (None, _) => {
                if let Some(width) = places.tuple_width(place) {
                    let fields = (0..width).map(|n| show(field(place, n), Context::Free));
                    return format!("({})", fields.collect::<Vec<_>>().join(", "));
                }
                let fields = self.parts(place).iter().filter_map(|&(path, part)| match path {
                    Path::Field(_, label) => {
                        Some(format!("{label} = {}, ", show(Some(part), Context::Free)))
                    }
                    _ => None,
                });
                return format!("{{{}...}}", fields.collect::<String>());
            }
        };
        let (name, arg) = (self.program.cons[con].name, self.part(place, Path::Arg(place, con)));
        if con == Con::CONS {
            let head = show(arg.and_then(|cell| field(cell, 0)), Context::LeftOfCons);
            let tail = show(arg.and_then(|cell| field(cell, 1)), Context::Free);
            wrap(format!("{head} :: {tail}"), Context::LeftOfCons)
        } else if self.program.takes_argument(con) {
            wrap(format!("{name} {}", show(arg, Context::Argument)), Context::Argument)
        } else {
            name.to_string()
        }
    }
}
