//! Prints programs, types and constants. Everything is named and declared in order of first mention,
//! so the text does not depend on ids, and holds only what is reachable.

use super::names::{Namespace, quote};
use super::words::{TYPES, word};
use super::{DEFAULT_EXN, DEFAULT_ON_EXHAUSTED, VERSION};
use crate::eval::{real_value, sign_extend, truncate};
use crate::ir::*;
use crate::verify::Place;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::fmt;

/// A type or constant with a longer text gets a name, which also keeps shared parts from multiplying.
const LONGEST_INLINE: usize = 60;

/// How many lines an excerpt shows on each side of its place.
const EXCERPT_RADIUS: usize = 60;

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::new(self);
        let settings = [
            ("main", printer.func_name(self.main)),
            ("on_exhausted", printer.func_name(self.on_exhausted)),
            ("exn", printer.ty(self.exn)),
        ];
        let on_call = self.on_call.map(|func| printer.func_name(func));
        let funcs = printer.reachable_funcs();
        let datas = printer.reachable_datas();
        writeln!(f, "cps {VERSION}")?;
        for (index, Source { path, function, line }) in self.sources.iter().enumerate() {
            let texts =
                std::iter::once(path).chain(function).map(|text| quote(text.as_bytes(), '"'));
            let texts = texts.chain((*line != 0).then(|| line.to_string()));
            writeln!(f, "file {index} {}", texts.collect::<Vec<_>>().join(" "))?;
        }
        for (setting, name) in settings.iter().filter(|(setting, name)| setting != name) {
            writeln!(f, "set {setting} = {name}")?;
        }
        on_call.iter().try_for_each(|name| writeln!(f, "set on_call = {name}"))?;
        datas.iter().filter(|&text| text != DEFAULT_EXN).try_for_each(|text| f.write_str(text))?;
        f.write_str(&printer.abbreviations())?;
        for (name, ty) in printer.globals.values() {
            writeln!(f, "global {name}: {ty}")?;
        }
        let mut funcs = funcs.iter().filter(|&text| text != DEFAULT_ON_EXHAUSTED);
        funcs.try_for_each(|text| write!(f, "\n{text}"))
    }
}

/// One function, after the long types and constants that it names.
pub fn show_func(program: &Program, func: FuncId) -> String {
    let mut printer = Printer::new(program);
    let text = printer.func(func);
    printer.abbreviations() + &text
}

/// The reachable functions whose names pass the test, spelt as in the whole program's text.
pub fn show_funcs(program: &Program, wanted: impl Fn(&str) -> bool) -> String {
    let mut printer = Printer::new(program);
    program.roots().into_iter().for_each(|root| _ = printer.func_name(root));
    let texts = printer.reachable_funcs();
    let funcs = printer.funcs.keys().zip(texts);
    let chosen = funcs.filter(|(func, _)| wanted(&program.funcs[**func].name));
    chosen.map(|(_, text)| text).collect::<Vec<_>>().join("\n")
}

pub(crate) fn show_types(program: &Program, types: &[Type]) -> String {
    let mut printer = Printer::new(program);
    let text = printer.type_list(types);
    let legend = printer.type_definitions.iter().rev().take(4);
    legend.fold(text, |text, definition| format!("{text} [{}]", definition.trim_end()))
}

/// Says where `place` is, and gives the lines around it.
pub(crate) fn describe(program: &Program, place: Place) -> (String, String) {
    let mut printer = Printer::new(program);
    let text = printer.func(place.func);
    let lines: Vec<_> = text.lines().collect();
    let func = &program.funcs[place.func];
    let order = func.reverse_postorder();
    let rank = order.iter().position(|&cont| cont == place.cont).unwrap_or(0);
    let before: usize = order[..rank].iter().map(|&cont| func.conts[cont].stmts.len() + 2).sum();
    let line = before + place.term.map_or(0, |term| term + 1);
    let (name, term) = (&func.name, lines[line].trim());
    let ids = format!("{} {}", place.func, place.cont);
    let excerpt =
        &lines[line.saturating_sub(EXCERPT_RADIUS)..lines.len().min(line + EXCERPT_RADIUS)];
    (format!("in `{name}`, k{rank} (ids {ids}), at `{term}`"), excerpt.join("\n"))
}

pub(super) struct Printer<'a> {
    pub program: &'a Program,
    funcs: IndexMap<FuncId, String, FxBuildHasher>,
    func_names: Namespace<'a>,
    datas: IndexMap<DataId, String, FxBuildHasher>,
    data_names: Namespace<'a>,
    cons: FxHashMap<Con, String>,
    con_names: Namespace<'a>,
    /// Each one's name and type.
    globals: IndexMap<Global, (String, String), FxBuildHasher>,
    types: FxHashMap<Type, String>,
    type_definitions: Vec<String>,
    consts: FxHashMap<Const, String>,
    const_definitions: Vec<String>,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program) -> Self {
        Printer {
            program,
            funcs: IndexMap::default(),
            func_names: Namespace::default(),
            datas: IndexMap::default(),
            data_names: Namespace::default(),
            cons: [(Con::FALSE, "false".into()), (Con::TRUE, "true".into())].into_iter().collect(),
            con_names: Namespace::default(),
            globals: IndexMap::default(),
            types: TYPES.iter().map(|&(name, ty)| (ty, name.to_owned())).collect(),
            type_definitions: Vec::new(),
            consts: FxHashMap::default(),
            const_definitions: Vec::new(),
        }
    }

    fn reachable_funcs(&mut self) -> Vec<String> {
        let mut texts = Vec::new();
        while let Some((&func, _)) = self.funcs.get_index(texts.len()) {
            texts.push(self.func(func));
        }
        texts
    }

    fn reachable_datas(&mut self) -> Vec<String> {
        let types = &self.program.types;
        let mut texts = Vec::new();
        while let Some((&data, name)) = self.datas.get_index(texts.len()) {
            let name = name.clone();
            let cons = joined(&types.datas[data].cons, |&con| match &types.cons[con].fields[..] {
                [] => self.con(con),
                fields => self.con(con) + &self.type_list(fields),
            });
            texts.push(format!("data {name} {}\n", braced(&cons)));
        }
        texts
    }

    fn abbreviations(&self) -> String {
        self.type_definitions.concat() + &self.const_definitions.concat()
    }

    pub fn func_name(&mut self, func: FuncId) -> String {
        let Some(Func { name, .. }) = self.program.funcs.get(func) else {
            return format!("<{func}>");
        };
        self.funcs.entry(func).or_insert_with(|| self.func_names.spell(name)).clone()
    }

    pub fn con(&mut self, con: Con) -> String {
        let ConDef { name, ty, .. } = &self.program.types.cons[con];
        self.ty(*ty);
        self.cons.entry(con).or_insert_with(|| self.con_names.spell(name)).clone()
    }

    pub fn global(&mut self, global: Global) -> String {
        let declaration =
            (format!("g{}", self.globals.len()), self.ty(self.program.globals[global]));
        self.globals.entry(global).or_insert(declaration).0.clone()
    }

    pub fn type_list(&mut self, types: &[Type]) -> String {
        format!("({})", joined(types, |&ty| self.ty(ty)))
    }

    pub fn ty(&mut self, ty: Type) -> String {
        if let Some(text) = self.types.get(&ty) {
            return text.clone();
        }
        let mut text = with_stack(|| self.type_in_full(ty));
        if text.len() > LONGEST_INLINE && !matches!(self.program.types[ty], TypeKind::Data(_)) {
            text = abbreviate(&mut self.type_definitions, "type", 't', &text);
        }
        self.types.insert(ty, text.clone());
        text
    }

    fn type_in_full(&mut self, ty: Type) -> String {
        let types = &self.program.types;
        let former = match &types[ty] {
            TypeKind::Data(data) => {
                let name = self.data_names.spell(&types.datas[*data].name);
                self.datas.insert(*data, name.clone());
                return name;
            }
            TypeKind::Func { params, results } => {
                return format!("fn{} -> {}", self.type_list(params), self.type_list(results));
            }
            TypeKind::Tuple(_) => "",
            TypeKind::Ref(_) => "ref",
            TypeKind::Seq { mutable: true, .. } => "array",
            TypeKind::Seq { mutable: false, .. } => "vector",
            TypeKind::Cont(_) => "cont",
            other => return word(TYPES, ty).map_or_else(|| format!("<{other:?}>"), str::to_owned),
        };
        former.to_owned() + &self.type_list(types.fields(ty))
    }

    pub fn constant(&mut self, constant: Const) -> String {
        if let Some(text) = self.consts.get(&constant) {
            return text.clone();
        }
        let mut text = with_stack(|| self.constant_in_full(constant));
        if text.len() > LONGEST_INLINE {
            text = abbreviate(&mut self.const_definitions, "const", 'c', &text);
        }
        self.consts.insert(constant, text.clone());
        text
    }

    fn constant_in_full(&mut self, constant: Const) -> String {
        let Program { consts, types, .. } = self.program;
        let ty = consts.ty(constant);
        let (literal, usual_type) = match (&consts[constant], &types[ty]) {
            (ConstKind::Tuple(parts), _) => return self.constant_list(parts),
            (ConstKind::Construct(con, parts), _) if parts.is_empty() => return self.con(*con),
            (ConstKind::Construct(con, parts), _) => {
                return self.con(*con) + &self.constant_list(parts);
            }
            (ConstKind::Closure(func, parts), _) => {
                return format!("&{}{}", self.func_name(*func), self.constant_list(parts));
            }
            (&ConstKind::Bits(bits), &TypeKind::Real(width)) => match real_value(bits, width) {
                real if !real.is_finite() => (format!("{bits:#x}"), None),
                real if width == 32 => (format!("{:?}", real as f32), None),
                real => (format!("{real:?}"), Some(Type::F64)),
            },
            (&ConstKind::Bits(bits), &TypeKind::Int(width)) if truncate(bits, width) == bits => {
                (sign_extend(bits, width).to_string(), Some(Type::I64))
            }
            (ConstKind::Bits(bits), _) => (format!("{bits:#x}"), None),
            (ConstKind::IntInf(number), _) => (number.to_string(), None),
            (ConstKind::Bytes(bytes), _) => (quote(bytes, '"'), Some(Type::STRING)),
            (ConstKind::Undefined, _) => ("undefined".to_owned(), None),
        };
        if usual_type == Some(ty) { literal } else { format!("{literal}:{}", self.ty(ty)) }
    }

    fn constant_list(&mut self, parts: &[Const]) -> String {
        format!("({})", joined(parts, |&part| self.constant(part)))
    }
}

fn abbreviate(definitions: &mut Vec<String>, keyword: &str, prefix: char, text: &str) -> String {
    let name = format!("{prefix}{}", definitions.len());
    definitions.push(format!("{keyword} {name} = {text}\n"));
    name
}

/// A constant list is nested as deep as it is long.
fn with_stack(print: impl FnOnce() -> String) -> String {
    stacker::maybe_grow(64 << 10, 1 << 20, print)
}

pub(super) fn joined<T>(
    items: impl IntoIterator<Item = T>,
    show: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

pub(super) fn braced(text: &str) -> String {
    if text.is_empty() { "{}".to_owned() } else { format!("{{ {text} }}") }
}
