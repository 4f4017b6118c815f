//! Syntax trees as indented S-expressions, for `--emit ast`.

use std::fmt::{self, Display, Write};

use super::*;

const LINE_WIDTH: usize = 100;
/// Deeper nodes are not indented further, so that the text stays linear in the size of the tree.
const MAX_INDENT: usize = 60;

impl Display for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.topdecs.iter().flatten().try_for_each(|dec| {
            let mut tree = Tree::default();
            dec.print(&mut tree);
            lay_out(&tree.pieces, f)
        })
    }
}

impl File {
    /// The `fun` bindings, at any depth, that match.
    pub fn show_functions(&self, pattern: &crate::NamePattern) -> String {
        let (mut tree, mut text) = (Tree::default(), String::new());
        self.topdecs.iter().flatten().for_each(|dec| dec.print(&mut tree));
        for (_, pieces) in tree.functions.iter().filter(|(name, _)| pattern.matches(name)) {
            lay_out(&tree.pieces[pieces.clone()], &mut text).expect("a string takes any text");
        }
        text
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = |codes: &[u32]| -> String {
            let escape = |&code: &u32| match u8::try_from(code) {
                Ok(byte @ (b'\t' | b'\n' | b'"' | b'\\')) => byte.escape_ascii().to_string(),
                Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
                Ok(byte) => format!("\\{byte:03}"),
                Err(_) => format!("\\U{code:08X}"),
            };
            codes.iter().map(escape).collect()
        };
        match self {
            Literal::Int(value) => f.write_str(&value.to_string().replace('-', "~")),
            Literal::Word(value) => write!(f, "0w{value}"),
            Literal::Real(text) => f.write_str(&text.replace('-', "~")),
            Literal::Char(code) => write!(f, "#\"{}\"", escaped(&[*code])),
            Literal::String(codes) => write!(f, "\"{}\"", escaped(codes)),
        }
    }
}

enum Piece {
    Atom(String),
    /// The head of a node, and the width of the whole node on one line.
    Open(&'static str, usize),
    Close,
}

#[derive(Default)]
struct Tree {
    pieces: Vec<Piece>,
    width: usize,
    /// The names of the structures that are being printed, each with a dot.
    path: String,
    /// The full name of each function so far, and its pieces.
    functions: Vec<(String, std::ops::Range<usize>)>,
}

impl Tree {
    fn atom(&mut self, text: impl Display) {
        let text = text.to_string();
        self.width += text.len() + 1;
        self.pieces.push(Piece::Atom(text));
    }

    fn node(&mut self, head: &'static str, children: &[&dyn Print]) {
        let (index, before) = (self.pieces.len(), self.width);
        self.pieces.push(Piece::Open(head, 0));
        crate::with_stack(|| children.iter().for_each(|child| child.print(self)));
        self.pieces.push(Piece::Close);
        self.width += head.len() + 3;
        self.pieces[index] = Piece::Open(head, self.width - before);
    }
}

/// A node that does not fit on its line keeps only its leading atoms there.
fn lay_out(pieces: &[Piece], f: &mut impl Write) -> fmt::Result {
    // For each open node: whether it fits, and the room left for leading atoms if it does not.
    let mut open: Vec<(bool, usize)> = Vec::new();
    for piece in pieces {
        let indent = (2 * open.len()).min(MAX_INDENT);
        match (open.last_mut(), piece) {
            (None, _) | (_, Piece::Close) => {}
            (Some((true, _)), _) => f.write_char(' ')?,
            (Some((_, room)), Piece::Atom(text)) if text.len() < *room => {
                *room -= text.len() + 1;
                f.write_char(' ')?;
            }
            (Some((_, room)), _) => {
                *room = 0;
                write!(f, "\n{:indent$}", "")?;
            }
        }
        match piece {
            Piece::Atom(text) => f.write_str(text)?,
            Piece::Open(head, width) => {
                open.push((indent + width <= LINE_WIDTH, LINE_WIDTH - indent - head.len()));
                write!(f, "({head}")?;
            }
            Piece::Close => {
                open.pop();
                f.write_char(')')?;
            }
        }
    }
    f.write_char('\n')
}

trait Print {
    fn print(&self, tree: &mut Tree);
}

/// A node that is left out when it has no children.
struct Part<'a, Item>(&'static str, &'a [Item]);

impl<Item: Print> Print for Part<'_, Item> {
    fn print(&self, tree: &mut Tree) {
        if !self.1.is_empty() {
            tree.node(self.0, &[&self.1]);
        }
    }
}

impl<Item: Print> Print for &[Item] {
    fn print(&self, tree: &mut Tree) {
        self.iter().for_each(|item| item.print(tree));
    }
}

macro_rules! print_as {
    ($($(<$param:ident>)? for $type:ty: |$this:ident, $tree:ident| $body:expr;)*) => {$(
        impl$(<$param: Print>)? Print for $type {
            fn print(&self, $tree: &mut Tree) {
                let $this = self;
                $body
            }
        }
    )*};
}

print_as! {
    <Item> for Vec<Item>: |items, t| items.as_slice().print(t);
    <Item> for Option<Item>: |item, t| item.as_slice().print(t);
    <Item> for Box<Item>: |item, t| (**item).print(t);
    <Item> for (Ident, Item): |field, t| t.node("=", &[&field.0, &field.1]);
    for Ident: |id, t| t.atom(id.name);
    for LongId: |id, t| t.atom(id);
    for String: |text, t| t.atom(text);
    for &str: |text, t| t.atom(text);
    for Match: |rules, t| rules.arms.print(t);
    for Arm: |arm, t| t.node("=>", &[&arm.pat, &Part("if", arm.guard.as_slice()), &arm.body]);
    for (Pat, Exp): |generator, t| t.node("in", &[&generator.0, &generator.1]);
    for ParallelArm: |arm, t| t.node("=>", &[&arm.demands, &Part("if", arm.guard.as_slice()), &arm.body]);
    for Demand: |demand, t| match demand {
        Demand::Nothing => t.atom("?"),
        Demand::Value(pat) => pat.print(t),
        Demand::Exception(pat) => t.node("handle", &[pat]),
    };
    for ValBind: |bind, t| t.node(if bind.recursive { "rec" } else { "=" }, &[&bind.pat, &bind.exp]);
    for FunBind: |bind, t| {
        let start = t.pieces.len();
        t.node("=", &[&bind.name, &bind.clauses]);
        t.functions.push((format!("{}{}", t.path, bind.name.name), start..t.pieces.len()));
    };
    for Clause: |clause, t| {
        let (guard, result) = (Part("if", clause.guard.as_slice()), Part(":", clause.result.as_slice()));
        t.node("=>", &[&clause.params, &guard, &result, &clause.body])
    };
    for TypeBind: |bind, t| t.node("=", &[&bind.tyvars, &bind.name, &bind.ty]);
    for Datatypes: |types, t| { types.binds.print(t); Part("withtype", &types.withtype).print(t) };
    for DataBind: |bind, t| t.node("=", &[&bind.tyvars, &bind.name, &bind.constructors]);
    for ConBind: |bind, t| t.node("con", &[&bind.name, &bind.argument]);
    for ExnBind: |bind, t| match bind {
        ExnBind::New(new) => new.print(t),
        ExnBind::Alias(name, original) => t.node("=", &[name, original]),
    };
    for StrBind: |bind, t| {
        let outer = t.path.len();
        t.path += &format!("{}.", bind.name.name);
        t.node("=", &[&bind.name, &bind.body]);
        t.path.truncate(outer);
    };
    for SigBind: |bind, t| t.node("=", &[&bind.name, &bind.sig]);
    for FunctorBind: |bind, t| t.node("=", &[&bind.name, &bind.param, &bind.param_sig, &bind.body]);
    for WhereType: |bind, t| t.node("=", &[&bind.tyvars, &bind.name, &bind.ty]);
    for TypeDesc: |desc, t| t.node("=", &[&desc.tyvars, &desc.name, &desc.definition]);
}

impl Print for Exp {
    fn print(&self, t: &mut Tree) {
        match &self.kind {
            ExpKind::Literal(literal) => t.atom(literal),
            ExpKind::Var(id) => t.atom(id),
            ExpKind::Record(fields) => t.node("record", &[fields]),
            ExpKind::Selector(label) => t.atom(format_args!("#{}", label.name)),
            ExpKind::Tuple(items) => t.node("tuple", &[items]),
            ExpKind::List(items) => t.node("list", &[items]),
            ExpKind::Vector(items) => t.node("vector", &[items]),
            ExpKind::Seq(items) => t.node("seq", &[items]),
            ExpKind::Let(decs, body) => t.node("let", &[decs, body]),
            ExpKind::App(function, argument) => t.node("apply", &[function, argument]),
            ExpKind::Infix(left, name, right) => t.node("infix", &[name, left, right]),
            ExpKind::Typed(exp, ty) => t.node(":", &[exp, ty]),
            ExpKind::Andalso(left, right) => t.node("andalso", &[left, right]),
            ExpKind::Orelse(left, right) => t.node("orelse", &[left, right]),
            ExpKind::Handle(body, arms) => t.node("handle", &[body, arms]),
            ExpKind::Raise(exp) => t.node("raise", &[exp]),
            ExpKind::If(test, yes, no) => t.node("if", &[test, yes, no]),
            ExpKind::While(test, body) => t.node("while", &[test, body]),
            ExpKind::Case(subject, arms) => t.node("case", &[subject, arms]),
            ExpKind::Fn(arms) => t.node("fn", &[arms]),
            ExpKind::Parallel(form) => form.print(t),
            ExpKind::Foreign(foreign) => {
                let kind = format!("{:?}", foreign.kind).to_lowercase();
                let name = foreign.name.as_deref().unwrap_or("*");
                t.node("foreign", &[&kind, &name, &foreign.attributes, &foreign.ty]);
            }
        }
    }
}

impl Print for Parallel {
    fn print(&self, t: &mut Tree) {
        match self {
            Parallel::Tuple(items) => t.node("ptuple", &[items]),
            Parallel::Array(items) => t.node("parray", &[items]),
            Parallel::Range { first, last, step } => t.node("range", &[first, last, step]),
            Parallel::Comprehension { body, generators, filter } => {
                t.node("comprehension", &[body, generators, &Part("where", filter.as_slice())]);
            }
            Parallel::Index(array, index) => t.node("index", &[array, index]),
            Parallel::Choice(operands) => t.node("choice", &[operands]),
            Parallel::Spawn(body) => t.node("spawn", &[body]),
            Parallel::Case { subjects, arms, otherwise } => {
                t.node("pcase", &[subjects, arms, &Part("otherwise", otherwise.as_slice())]);
            }
        }
    }
}

impl Print for Pat {
    fn print(&self, t: &mut Tree) {
        match &self.kind {
            PatKind::Wild => t.atom("_"),
            PatKind::Literal(literal) => t.atom(literal),
            PatKind::Id(id) => t.atom(id),
            PatKind::Record { fields, flexible } => {
                t.node("record", &[fields, &flexible.then_some("...")]);
            }
            PatKind::Tuple(items) => t.node("tuple", &[items]),
            PatKind::List(items) => t.node("list", &[items]),
            PatKind::Vector(items) => t.node("vector", &[items]),
            PatKind::App(constructor, argument) => t.node("apply", &[constructor, argument]),
            PatKind::Typed(pat, ty) => t.node(":", &[pat, ty]),
            PatKind::As(name, ty, pat) => t.node("as", &[name, ty, pat]),
            PatKind::Or(alternatives) => t.node("|", &[alternatives]),
        }
    }
}

impl Print for Ty {
    fn print(&self, t: &mut Tree) {
        match &self.kind {
            TyKind::Var(name) => name.print(t),
            TyKind::Record(fields) => t.node("record", &[fields]),
            TyKind::Tuple(items) => t.node("tuple", &[items]),
            TyKind::Con(arguments, name) if arguments.is_empty() => t.atom(name),
            TyKind::Con(arguments, name) => t.node("apply", &[name, arguments]),
            TyKind::Arrow(from, to) => t.node("->", &[from, to]),
        }
    }
}

impl Print for Dec {
    fn print(&self, t: &mut Tree) {
        match &self.kind {
            DecKind::Val { tyvars, binds } => t.node("val", &[tyvars, binds]),
            DecKind::Fun { tyvars, binds } => t.node("fun", &[tyvars, binds]),
            DecKind::Type(binds) => t.node("type", &[binds]),
            DecKind::Datatype(types) => t.node("datatype", &[types]),
            DecKind::Replicate(name, original) => t.node("replicate", &[name, original]),
            DecKind::Abstype(types, decs) => t.node("abstype", &[types, decs]),
            DecKind::Exception(binds) => t.node("exception", &[binds]),
            DecKind::Local(hidden, shown) => t.node("local", &[hidden, &Part("in", shown)]),
            DecKind::Open(structures) => t.node("open", &[structures]),
            DecKind::Pval(bind) => t.node("pval", &[bind]),
            DecKind::Do(exp) => t.node("do", &[exp]),
            DecKind::Overload(overload) => {
                let Overload { priority, name, ty, instances } = &**overload;
                t.node("overload", &[&priority.map(|n| n.to_string()), name, ty, instances]);
            }
            DecKind::Structure(binds) => t.node("structure", &[binds]),
            DecKind::Signature(binds) => t.node("signature", &[binds]),
            DecKind::Functor(binds) => t.node("functor", &[binds]),
        }
    }
}

impl Print for StrExp {
    fn print(&self, t: &mut Tree) {
        match &self.kind {
            StrExpKind::Struct(decs) => t.node("struct", &[decs]),
            StrExpKind::Id(id) => t.atom(id),
            StrExpKind::Ascribe { body, sig, opaque } => {
                t.node(if *opaque { ":>" } else { ":" }, &[body, sig]);
            }
            StrExpKind::App(functor, argument) => t.node("apply", &[functor, argument]),
            StrExpKind::Let(decs, body) => t.node("let", &[decs, body]),
        }
    }
}

impl Print for SigExp {
    fn print(&self, t: &mut Tree) {
        match &self.kind {
            SigExpKind::Sig(specs) => t.node("sig", &[specs]),
            SigExpKind::Id(name) => name.print(t),
            SigExpKind::Where(sig, types) => t.node("where", &[sig, types]),
        }
    }
}

impl Print for Spec {
    fn print(&self, t: &mut Tree) {
        match &self.kind {
            SpecKind::Val(descs) => t.node("val", &[descs]),
            SpecKind::Type(descs) => t.node("type", &[descs]),
            SpecKind::Eqtype(descs) => t.node("eqtype", &[descs]),
            SpecKind::Datatype(types) => t.node("datatype", &[types]),
            SpecKind::Replicate(name, original) => t.node("replicate", &[name, original]),
            SpecKind::Exception(descs) => t.node("exception", &[descs]),
            SpecKind::Structure(descs) => t.node("structure", &[descs]),
            SpecKind::Include(sigs) => t.node("include", &[sigs]),
            SpecKind::SharingType(names) => t.node("sharing-type", &[names]),
            SpecKind::SharingStructure(names) => t.node("sharing", &[names]),
        }
    }
}
