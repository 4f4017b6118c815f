//! Parses declarations, one kind at a time, so that most may come in any order.

use super::lex::{BRACES, Cursor, Kind, PARENS, Parsed, Token, tokenise};
use super::parse_body::{Locals, position};
use super::words::{KEYWORDS, TYPES};
use super::{DEFAULT_EXN, DEFAULT_ON_EXHAUSTED, VERSION};
use crate::ir::*;
use crate::verify::{Place, verify};
use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

const DEFAULT_MAIN: &str = r#"fun main() { import "weft_exit" (0:i32) unreachable }"#;

/// Reads a program and verifies it.
pub fn parse(source: &str) -> Parsed<Program> {
    read(source, true)
}

/// Reads a program that may be ill-typed.
pub fn parse_unverified(source: &str) -> Parsed<Program> {
    read(source, false)
}

fn read(source: &str, checked: bool) -> Parsed<Program> {
    let tokens = tokenise(source)?;
    let default_source = [DEFAULT_EXN, DEFAULT_ON_EXHAUSTED, DEFAULT_MAIN].concat();
    let default_tokens = tokenise(&default_source)?;
    let mut items = split(&tokens)?;
    let mut has_main = true;
    for default in split(&default_tokens)? {
        let [keyword, name] = [0, 1].map(|index| default.ahead(index).text);
        let supplies = |item: &Cursor| {
            item.ahead(1).text == name && [keyword, "set"].contains(&item.peek().text)
        };
        if !items.iter().any(supplies) {
            has_main &= name != "main";
            items.push(default);
        }
    }
    let mut parser = Parser::new();
    parser.declarations(&items)?;
    if !has_main {
        keep_all_functions(&mut parser.program);
    }
    if checked && let Err(error) = verify(&parser.program) {
        return Err(parser.places.get(&error.place).unwrap_or(&tokens[0]).error(error.message));
    }
    Ok(parser.program)
}

/// Checks the version, and gives a cursor for each declaration.
fn split<'a>(tokens: &'a [Token<'a>]) -> Parsed<Vec<Cursor<'a>>> {
    let starts = |token: &Token| token.depth == 0 && KEYWORDS.contains(&token.text);
    let mut cursor = Cursor(tokens);
    if cursor.eat("cps") && !cursor.eat(VERSION) {
        return cursor.expected(&format!("version {VERSION}, the one that this weft reads"));
    }
    if !starts(&cursor.peek()) {
        cursor.finish()?;
    }
    let last = tokens.len() - 1;
    let bounds: Vec<_> = (0..=last).filter(|&at| at == last || starts(&tokens[at])).collect();
    Ok(bounds.windows(2).map(|pair| Cursor(&tokens[pair[0]..=pair[1]])).collect())
}

/// Makes `main` touch a closure of every function, as if unknown code called them.
fn keep_all_functions(program: &mut Program) {
    let roots = program.roots();
    let kept = program.funcs.iter().filter(|(id, func)| !roots.contains(id) && !func.top_level);
    let mut touches = Vec::new();
    for (id, func) in kept {
        let ty = program.types.intern(closure_kind(func, 0));
        let closure = program.consts.intern(ty, ConstKind::Closure(id, Box::default()));
        let args = Values::from_slice(&[closure.into()]);
        touches.push(Stmt { var: None, op: Op::Prim(Prim::Touch), args });
    }
    program.funcs[program.main].conts[Cont::ENTRY].stmts.splice(..0, touches);
}

pub(super) fn closure_kind(func: &Func, captures: usize) -> TypeKind {
    let params = func.params().iter().skip(captures).map(|&var| func.vars[var]).collect();
    TypeKind::Func { params, results: func.results.clone() }
}

/// The declared names of one kind.
pub(super) struct Scope<'a, T> {
    what: &'static str,
    pub names: FxHashMap<&'a str, T>,
}

impl<'a, T: Copy> Scope<'a, T> {
    fn new(what: &'static str, built_in: &[(&'a str, T)]) -> Self {
        Scope { what, names: built_in.iter().copied().collect() }
    }

    fn declare(&mut self, name: Token<'a>, meaning: T) -> Parsed<()> {
        match self.names.insert(name.text, meaning) {
            None => Ok(()),
            Some(_) => Err(name.error(format!("there is already a {} `{}`", self.what, name.text))),
        }
    }

    pub fn read(&self, cursor: &mut Cursor) -> Parsed<T> {
        if cursor.peek().kind != Kind::Name {
            return cursor.expected(&format!("a {}", self.what));
        }
        let name = cursor.advance();
        let unknown = || name.error(format!("there is no {} `{}`", self.what, name.text));
        self.names.get(name.text).copied().ok_or_else(unknown)
    }
}

pub(super) struct Parser<'a> {
    pub program: Program,
    pub types: Scope<'a, Type>,
    pub cons: Scope<'a, Con>,
    pub consts: Scope<'a, Const>,
    pub globals: Scope<'a, Global>,
    pub funcs: Scope<'a, FuncId>,
    pub imports: FxHashMap<Import, ImportId>,
    /// Where each term starts, for the verifier's errors.
    pub places: FxHashMap<Place, Token<'a>>,
}

impl<'a> Parser<'a> {
    fn new() -> Self {
        let program = Program {
            types: Types::default(),
            consts: Consts::default(),
            funcs: PrimaryMap::new(),
            globals: PrimaryMap::new(),
            imports: PrimaryMap::new(),
            exn: Type::UNIT,
            main: FuncId::new(0),
            on_exhausted: FuncId::new(0),
            on_call: None,
            sources: Vec::new(),
        };
        Parser {
            program,
            types: Scope::new("type", TYPES),
            cons: Scope::new("constructor", &[("false", Con::FALSE), ("true", Con::TRUE)]),
            consts: Scope::new("constant", &[]),
            globals: Scope::new("global", &[]),
            funcs: Scope::new("function", &[]),
            imports: FxHashMap::default(),
            places: FxHashMap::default(),
        }
    }

    fn declarations(&mut self, items: &[Cursor<'a>]) -> Parsed<()> {
        let all = |keyword: &'static str| {
            items.iter().copied().filter_map(move |mut item| item.eat(keyword).then_some(item))
        };
        for mut item in all("data") {
            let name = item.take(Kind::Name, "a name")?;
            self.types.declare(name, self.program.types.add_data(&name.name()?))?;
        }
        for keyword in ["file", "type", "data", "global"] {
            all(keyword).try_for_each(|item| self.declaration(keyword, item))?;
        }
        let headers: Vec<_> = all("fun").map(|item| self.header(item)).collect::<Parsed<_>>()?;
        self.program.exn = self.types.names.get("exn").copied().unwrap_or(Type::UNIT);
        let Program { main, on_exhausted, .. } = &mut self.program;
        for (name, root) in [("main", main), ("on_exhausted", on_exhausted)] {
            *root = self.funcs.names.get(name).copied().unwrap_or(*root);
        }
        for keyword in ["const", "set"] {
            all(keyword).try_for_each(|item| self.declaration(keyword, item))?;
        }
        headers.into_iter().try_for_each(|(locals, rest)| self.body(locals, rest))
    }

    fn declaration(&mut self, keyword: &str, mut item: Cursor<'a>) -> Parsed<()> {
        let cursor = &mut item;
        if keyword == "file" {
            cursor.expect(&self.program.sources.len().to_string())?;
            let path = cursor.string()?.into();
            let function =
                (cursor.peek().kind == Kind::String).then(|| cursor.string()).transpose()?;
            let line = if cursor.peek().kind == Kind::Number { cursor.index()? } else { 0 };
            self.program.sources.push(Source { path, function: function.map(Into::into), line });
            return cursor.finish();
        }
        let name = cursor.take(Kind::Name, "a name")?;
        if keyword != "data" {
            cursor.expect(if keyword == "global" { ":" } else { "=" })?;
        }
        match (keyword, name.text) {
            ("data", _) => {
                let ty = self.types.names[name.text];
                cursor.list::<(), ()>(BRACES, |cursor| self.constructor(ty, cursor))?;
            }
            ("type", _) => {
                let ty = self.ty(cursor)?;
                self.types.declare(name, ty)?;
            }
            ("global", _) => {
                let ty = self.ty(cursor)?;
                self.globals.declare(name, self.program.globals.push(ty))?;
            }
            ("const", _) => {
                let constant = self.constant(cursor)?;
                self.check_unused(name)?;
                self.consts.declare(name, constant)?;
            }
            (_, "main") => self.program.main = self.funcs.read(cursor)?,
            (_, "on_exhausted") => self.program.on_exhausted = self.funcs.read(cursor)?,
            (_, "on_call") => self.program.on_call = Some(self.funcs.read(cursor)?),
            (_, "exn") => self.program.exn = self.ty(cursor)?,
            _ => {
                return Err(
                    name.error("only `main`, `on_exhausted`, `on_call` and `exn` can be set")
                );
            }
        }
        cursor.finish()
    }

    fn constructor(&mut self, ty: Type, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let name = cursor.take(Kind::Name, "a constructor")?;
        let fields =
            if cursor.peek().text == "(" { self.type_list(cursor)? } else { TypeList::new() };
        self.cons.declare(name, self.program.types.add_con(ty, &name.name()?, fields))
    }

    /// Declares a function, and gives what is needed to read its body later.
    fn header(&mut self, mut cursor: Cursor<'a>) -> Parsed<(Locals<'a>, Cursor<'a>)> {
        let name = cursor.take(Kind::Name, "a name")?;
        let func = Func::new(name.name()?.into(), Pos::default(), TypeList::new());
        let id = self.program.funcs.push(func);
        self.funcs.declare(name, id)?;
        self.places.insert(Place::header(id), name);
        let mut locals = Locals::new(id);
        let params = cursor.list(PARENS, |cursor| self.binding(&mut locals, cursor))?;
        let results = if cursor.eat("->") { self.type_list(&mut cursor)? } else { TypeList::new() };
        let func = &mut self.program.funcs[id];
        func.conts[Cont::ENTRY].params = params;
        func.results = results;
        func.top_level = cursor.eat("top_level");
        func.pos = position(func, &mut cursor)?;
        Ok((locals, cursor))
    }

    /// Variables, constructors and constants share one namespace.
    pub fn check_unused(&self, name: Token) -> Parsed<()> {
        if self.names_constant(name.text) {
            return Err(name.error(format!("`{}` already names a constant", name.text)));
        }
        Ok(())
    }

    pub fn names_constant(&self, name: &str) -> bool {
        name == "undefined"
            || self.cons.names.contains_key(name)
            || self.consts.names.contains_key(name)
    }
}
