//! Types as messages show them.

use rustc_hash::FxHashMap;

use super::difference::Path;
use super::{Bounds, Class, Def, Head, List, Node, Types, Tys, class_of, compare_labels};
use crate::elab::FxIndexSet;
use crate::symbol::Symbol;
use crate::typed::{Ty, TyCon};

/// How many parts of one type are shown.
const PARTS_SHOWN: usize = 80;

/// Encloses the marked part of a type until its column is known. No name holds it.
const MARK: char = '\0';

/// How tightly the surroundings of a type bind.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Place {
    Free,
    LeftOfArrow,
    Operand,
}

/// Shows the types of one message, so that `'a` means the same variable in all of them.
pub struct Printer<'t> {
    types: &'t mut Types,
    vars: FxHashMap<Ty, String>,
    /// The names of the explicit type variables, which no other variable may take.
    reserved: Vec<&'static str>,
    next_name: usize,
    shown: FxIndexSet<TyCon>,
    budget: usize,
    /// The path to the part being shown, and to the part to mark.
    trail: Path,
    marked: Option<Path>,
}

impl<'t> Printer<'t> {
    /// `tys` are those that the message will show.
    pub fn new(types: &'t mut Types, tys: &[Ty]) -> Self {
        let mut reserved = Vec::new();
        types.start_walk();
        for &ty in tys {
            types.for_each_node(ty, 0, &mut |_, _, node| {
                if let Node::Rigid(name) = node {
                    reserved.push(name.as_str().trim_start_matches('\''));
                }
            });
        }
        let (vars, shown) = Default::default();
        Printer {
            types,
            vars,
            reserved,
            next_name: 0,
            shown,
            budget: 0,
            trail: Path::new(),
            marked: None,
        }
    }

    pub fn show(&mut self, ty: Ty) -> String {
        self.budget = PARTS_SHOWN;
        self.ty(ty, Place::Free)
    }

    /// A line that shows `ty` after `prefix`, and one that underlines the part at `path`.
    pub fn show_marked(&mut self, prefix: &str, ty: Ty, path: Path) -> String {
        self.marked = Some(path);
        let text = format!("{prefix}{}", self.show(ty));
        self.marked = None;
        let runs = text.split(MARK).zip([" ", "^"]);
        let underline: String = runs.map(|(run, sign)| sign.repeat(run.chars().count())).collect();
        format!("{}\n{underline}", text.replace(MARK, ""))
    }

    /// Two different types that were shown under one name.
    pub fn namesakes(&self) -> Option<(TyCon, TyCon)> {
        let mut by_name = FxHashMap::default();
        self.shown.iter().find_map(|&tycon| {
            let other = *by_name.entry(self.types.tycon_name(tycon)).or_insert(tycon);
            (self.types.root(other) != self.types.root(tycon)).then_some((other, tycon))
        })
    }

    /// Marks the innermost part on the way to the marked one that is shown.
    fn ty(&mut self, ty: Ty, place: Place) -> String {
        let is_on_the_way = self.marked.as_ref().is_some_and(|path| path.starts_with(&self.trail));
        self.trail.push(0);
        let text = self.unmarked(ty, place);
        self.trail.pop();
        if let Some(index) = self.trail.last_mut() {
            *index += 1;
        }
        if is_on_the_way && !text.contains(MARK) { format!("{MARK}{text}{MARK}") } else { text }
    }

    fn unmarked(&mut self, ty: Ty, place: Place) -> String {
        let Some(budget) = self.budget.checked_sub(1) else { return "...".into() };
        self.budget = budget;
        let ty = self.types.find(ty);
        let enclose = |text: String, from| if place >= from { format!("({text})") } else { text };
        match self.types.slots[ty].node {
            Node::Var(Bounds { class: Some(class), .. }) => {
                let default = self.types.default_of(class);
                self.ty(default, place)
            }
            Node::Var(bounds) | Node::Generic(bounds) => self.var(ty, bounds),
            Node::Rigid(name) => name.to_string(),
            Node::Error | Node::Link(_) => "_".into(),
            Node::Flex(flex) => {
                let mut fields: Vec<_> =
                    self.types.flexes[flex].fields.clone().into_iter().collect();
                fields.sort_by(|a, b| compare_labels(a.0, b.0));
                self.record(fields, true)
            }
            Node::App(Head::Func, parts) => {
                let param = self.ty(self.types.part(parts, 0), Place::LeftOfArrow);
                let result = self.ty(self.types.part(parts, 1), Place::Free);
                enclose(format!("{param} -> {result}"), Place::LeftOfArrow)
            }
            Node::App(Head::Record(labels), parts) => match parts.len() {
                0 => "unit".into(),
                2.. if self.types.label_sets[labels].is_tuple => {
                    enclose(self.several(parts, Place::Operand, " * "), Place::Operand)
                }
                _ => {
                    let labels = self.types.labels(labels).iter().copied();
                    self.record(
                        labels.zip(self.types.parts(parts).iter().copied()).collect(),
                        false,
                    )
                }
            },
            Node::App(Head::Con(tycon), args) => self.application(tycon, args),
        }
    }

    fn application(&mut self, mut tycon: TyCon, args: List) -> String {
        // The libraries have many names for `int`, and none that the user chose.
        if self.types.tycons[tycon].place.unit != 0 {
            tycon = self.types.root(tycon);
        }
        if tycon == TyCon::VECTOR {
            match self.types.view(self.types.part(args, 0)) {
                Node::App(Head::Con(TyCon::CHAR), _) => return "string".into(),
                Node::App(Head::Con(TyCon::WIDE_CHAR), _) => return "WideString.string".into(),
                _ => {}
            }
        } else if let info = &self.types.tycons[tycon]
            && let Def::Alias { body, .. } = info.def
            && info.place.unit != 0
            && self.types.is_string(body)
        {
            return "string".into();
        }
        self.shown.insert(tycon);
        let name = self.types.tycon_name(tycon);
        match args.len() {
            0 => name,
            1 => format!("{} {name}", self.ty(self.types.part(args, 0), Place::Operand)),
            _ => format!("({}) {name}", self.several(args, Place::Free, ", ")),
        }
    }

    fn several(&mut self, parts: List, place: Place, separator: &str) -> String {
        let parts: Tys = self.types.parts(parts).iter().copied().take(self.budget + 1).collect();
        parts.into_iter().map(|part| self.ty(part, place)).collect::<Vec<_>>().join(separator)
    }

    fn record(&mut self, fields: Vec<(Symbol, Ty)>, mut more: bool) -> String {
        let mut shown = Vec::new();
        for (label, ty) in fields {
            if self.budget == 0 {
                more = true;
                break;
            }
            shown.push(format!("{label}: {}", self.ty(ty, Place::Free)));
        }
        shown.extend(more.then(|| "...".into()));
        format!("{{{}}}", shown.join(", "))
    }

    fn var(&mut self, ty: Ty, bounds: Bounds) -> String {
        while !self.vars.contains_key(&ty) {
            let (round, letter) =
                (self.next_name / 26, (b'a' + (self.next_name % 26) as u8) as char);
            self.next_name += 1;
            let name = if round == 0 { letter.to_string() } else { format!("{letter}{round}") };
            if !self.reserved.contains(&name.as_str()) {
                self.vars.insert(ty, format!("{}{name}", if bounds.equality { "''" } else { "'" }));
            }
        }
        self.vars[&ty].clone()
    }
}

impl Types {
    pub fn show(&mut self, ty: Ty) -> String {
        Printer::new(self, &[ty]).show(ty)
    }

    pub fn is_string(&mut self, ty: Ty) -> bool {
        self.parts_of(ty, Head::Con(TyCon::VECTOR))
            .is_some_and(|args| self.parts_of(self.part(args, 0), Head::Con(TyCon::CHAR)).is_some())
    }

    pub fn tycon_name(&self, tycon: TyCon) -> String {
        match (tycon, class_of(tycon)) {
            _ if tycon == self.defaults.int => return "int".into(),
            _ if tycon == self.defaults.word => return "word".into(),
            _ if tycon == self.defaults.real => return "real".into(),
            (TyCon::INT_INF, _) => return "IntInf.int".into(),
            (TyCon::WIDE_CHAR, _) => return "WideChar.char".into(),
            (_, Some((Class::INT, Some(width)))) => return format!("Int{width}.int"),
            (_, Some((Class::WORD, Some(width)))) => return format!("Word{width}.word"),
            (_, Some((Class::REAL, Some(width)))) => return format!("Real{width}.real"),
            _ => {}
        }
        let origins = std::iter::successors(Some(tycon), |&tycon| self.tycons[tycon].origin);
        let paths = origins.filter_map(|tycon| self.tycons[tycon].place.path);
        let names: Vec<_> = paths.chain([self.tycons[tycon].name]).map(Symbol::as_str).collect();
        let name = names.join(".");
        // A library's private structure is named after the public one that shows its types.
        let is_library = self.tycons[tycon].place.unit != 0;
        name.strip_prefix("Weft").filter(|_| is_library).unwrap_or(&name).into()
    }

    /// The kinds of type that an overloaded variable may still be, if there are several.
    pub fn describe_class(&mut self, ty: Ty) -> Option<String> {
        let Node::Var(Bounds { class: Some(class), .. }) = self.view(ty) else { return None };
        let kinds = [
            (Class::INT, "integers"),
            (Class::WORD, "words"),
            (Class::REAL, "reals"),
            (Class::CHAR, "characters"),
            (Class::STRING, "strings"),
        ];
        let names: Vec<_> =
            kinds.iter().filter(|kind| class.meet(kind.0).is_some()).map(|kind| kind.1).collect();
        let (last, others) = names.split_last().filter(|(_, others)| !others.is_empty())?;
        Some(format!("{} and {last}", others.join(", ")))
    }
}
