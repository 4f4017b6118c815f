//! The types and values that no library file declares.

use std::rc::Rc;

use super::FxIndexMap;
use super::env::{Item, Status, Target, TypeEntry, Value};
use super::types::{Bounds, Class, Types};
use crate::ast::Namespace;
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::{Con, Intrinsic, Program, Ty, TyCon};

pub struct Builtin {
    pub item: Item,
    /// Only the libraries' own files see it.
    pub internal: bool,
}

pub type Builtins = FxIndexMap<(Namespace, Symbol), Builtin>;

pub fn builtins(types: &mut Types, program: &Program) -> Builtins {
    let mut builder = Builder { types, program, all: Builtins::default() };
    builder.plain_types();
    builder.constructors();
    builder.operators();
    builder.all
}

/// What Manticore's `div` or `mod` is called among the built-ins. No program can write it.
pub fn truncating(name: Symbol) -> Symbol {
    Symbol::new(&format!("truncating {name}"))
}

struct Builder<'b> {
    types: &'b mut Types,
    program: &'b Program,
    all: Builtins,
}

impl Builder<'_> {
    fn add(&mut self, name: Symbol, item: Item, internal: bool) {
        self.all.insert((item.namespace(), name), Builtin { item, internal });
    }

    fn add_type(&mut self, name: Symbol, tycon: TyCon, internal: bool) {
        self.add(
            name,
            Item::Type(TypeEntry { tycon, constructors: None, span: Span::NONE }),
            internal,
        );
    }

    fn add_value(&mut self, name: Symbol, scheme: Ty, status: Status, target: Target) {
        self.add(name, Item::Value(Value { scheme, status, target, span: Span::NONE }), false);
    }

    fn plain_types(&mut self) {
        for (tycon, data) in &self.program.tycons {
            let public = matches!(tycon, TyCon::ARRAY | TyCon::VECTOR | TyCon::EXN | TyCon::CHAR);
            self.add_type(data.name, tycon, !public);
        }
        let defaults = self.types.defaults;
        for (name, tycon) in
            [("int", defaults.int), ("word", defaults.word), ("real", defaults.real)]
        {
            self.add_type(Symbol::new(name), tycon, false);
        }
        for (name, body) in [("unit", self.types.unit), ("string", self.types.string)] {
            let name = Symbol::new(name);
            let tycon = self.types.new_alias(name, Span::NONE, &[], body);
            self.add_type(name, tycon, false);
        }
    }

    fn constructors(&mut self) {
        let types = &mut *self.types;
        let element = types.generic(Bounds::default());
        let (list, cell) = (types.con(TyCon::LIST, &[element]), types.con(TyCon::REF, &[element]));
        let pair = types.tuple(&[element, list]);
        let (cons, make_cell, bool) =
            (types.func(pair, list), types.func(element, cell), types.bool);
        self.datatype(TyCon::BOOL, &[(Con::FALSE, bool), (Con::TRUE, bool)]);
        self.datatype(TyCon::LIST, &[(Con::NIL, list), (Con::CONS, cons)]);
        self.datatype(TyCon::REF, &[(Con::REF, make_cell)]);
        for con in [Con::MATCH, Con::BIND, Con::OVERFLOW, Con::DIV] {
            let name = self.program.cons[con].name;
            self.add_value(name, self.types.exn, Status::Exception, Target::Con(con));
        }
    }

    fn datatype(&mut self, tycon: TyCon, cons: &[(Con, Ty)]) {
        let program = self.program;
        let name = |con: Con| program.cons[con].name;
        for &(con, scheme) in cons {
            self.add_value(name(con), scheme, Status::Constructor, Target::Con(con));
        }
        let by_name = cons.iter().map(|&(con, _)| (name(con), con)).collect();
        self.types.tycons[tycon].constructors = Some(Rc::new(by_name));
        let constructors = Some(cons.iter().map(|&(con, scheme)| (name(con), scheme)).collect());
        let entry = TypeEntry { tycon, constructors, span: Span::NONE };
        self.add(program.tycons[tycon].name, Item::Type(entry), false);
    }

    fn operators(&mut self) {
        use Intrinsic::*;
        let equality = Bounds { equality: true, ..Bounds::default() };
        let [number, whole, real, signed, ordered] =
            [Class::NUMBER, Class::WORD_INT, Class::REAL, Class::REAL_INT, Class::ORDERED]
                .map(Bounds::of_class);
        let operators = [
            ("=", Equal, equality),
            ("<>", NotEqual, equality),
            ("+", Add, number),
            ("-", Sub, number),
            ("*", Mul, number),
            ("/", Fdiv, real),
            ("div", Div, whole),
            ("mod", Mod, whole),
            ("~", Neg, number),
            ("abs", Abs, signed),
            ("<", Lt, ordered),
            ("<=", Le, ordered),
            (">", Gt, ordered),
            (">=", Ge, ordered),
        ];
        for (name, intrinsic, bounds) in operators {
            let operand = self.types.generic(bounds);
            let (param, result) = match intrinsic {
                Neg | Abs => (operand, operand),
                Add | Sub | Mul | Fdiv | Div | Mod => (self.types.tuple(&[operand; 2]), operand),
                _ => (self.types.tuple(&[operand; 2]), self.types.bool),
            };
            let scheme = self.types.func(param, result);
            let (name, status) = (Symbol::new(name), Status::Variable);
            self.add_value(name, scheme, status, Target::Intrinsic(intrinsic));
            if let Div | Mod = intrinsic {
                let target = Target::Intrinsic(if matches!(intrinsic, Div) { Quot } else { Rem });
                let value = Value { scheme, status, target, span: Span::NONE };
                self.add(truncating(name), Item::Value(value), true);
            }
        }
    }
}
