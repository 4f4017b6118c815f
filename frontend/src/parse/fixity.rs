//! Fixity declarations, their scopes, and the grouping of infix chains (the Definition, section 2.6).

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Parse, Parser};
use crate::ast::Ident;
use crate::diagnostic::{Code, Diagnostic};
use crate::lex::{Token, TokenKind as T};
use crate::source::Span;
use crate::symbol::Symbol;

const MIXED_ASSOCIATIVITY: Code = Code("mixed-associativity");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Infix {
    precedence: u8,
    /// It binds more tightly than the others of its precedence.
    half_step: bool,
    groups_right: bool,
}

impl Infix {
    /// `array ! index`, between `::` and `+`.
    pub(super) const INDEX: Infix = Infix { precedence: 5, half_step: true, groups_right: false };
}

/// `None` is nonfix.
pub(crate) type Fixity = Option<Infix>;

pub(crate) type Fixities = FxHashMap<Symbol, Fixity>;

/// The fixities of the Basis Library's top level.
pub(crate) fn standard_fixities() -> Arc<Fixities> {
    static STANDARD: LazyLock<Arc<Fixities>> = LazyLock::new(|| {
        let levels = [
            (7, false, "* / div mod"),
            (6, false, "+ - ^"),
            (5, true, ":: @"),
            (4, false, "= <> > >= < <="),
            (3, false, ":= o"),
            (0, false, "before"),
        ];
        let fixities = levels.into_iter().flat_map(|(precedence, groups_right, names)| {
            let fixity = Some(Infix { precedence, half_step: false, groups_right });
            names.split(' ').map(move |name| (Symbol::new(name), fixity))
        });
        Arc::new(fixities.collect())
    });
    STANDARD.clone()
}

/// The fixities in force, with a log that lets a scope be left.
pub(super) struct FixityScope {
    current: Arc<Fixities>,
    /// Each name declared, with the fixity that it had before.
    log: Vec<(Symbol, Fixity)>,
}

impl FixityScope {
    pub fn new(outer: Arc<Fixities>) -> Self {
        FixityScope { current: outer, log: Vec::new() }
    }

    pub fn get(&self, name: Symbol) -> Fixity {
        self.current.get(&name).copied().flatten()
    }

    pub fn declare(&mut self, name: Symbol, fixity: Fixity) {
        let before = Arc::make_mut(&mut self.current).insert(name, fixity);
        self.log.push((name, before.flatten()));
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn declared_since(&self, mark: usize) -> Vec<(Symbol, Fixity)> {
        self.log[mark..].iter().map(|&(name, _)| (name, self.get(name))).collect()
    }

    pub fn undo_to(&mut self, mark: usize) {
        for (name, before) in self.log.drain(mark..).rev() {
            Arc::make_mut(&mut self.current).insert(name, before);
        }
    }
}

impl Parser<'_> {
    /// Parses a phrase whose fixity declarations end with it.
    pub(super) fn scoped<Node>(
        &mut self,
        phrase: impl FnOnce(&mut Self) -> Parse<Node>,
    ) -> Parse<Node> {
        let mark = self.fixities.mark();
        let node = phrase(self);
        self.fixities.undo_to(mark);
        node
    }

    pub(super) fn fixity_of(&self, token: Token) -> Fixity {
        if matches!(token.kind, T::Id | T::Equal) { self.fixities.get(token.name) } else { None }
    }

    /// `infix`, `infixr` or `nonfix`.
    pub(super) fn fixity_dec(&mut self) -> Parse<()> {
        let keyword = self.bump().kind;
        let mut precedence = 0;
        if keyword != T::Nonfix && self.at(T::Literal) {
            let [digit @ b'0'..=b'9'] = self.source.text[self.source.range(self.token.span)] else {
                return Err(self.expected("a precedence from 0 to 9"));
            };
            precedence = digit - b'0';
            self.literal();
        }
        let infix = Infix { precedence, half_step: false, groups_right: keyword == T::Infixr };
        if !matches!(self.token.kind, T::Id | T::Equal) {
            return Err(self.expected_name("the name of an operator"));
        }
        while matches!(self.token.kind, T::Id | T::Equal) {
            let name = self.bump().name;
            self.fixities.declare(name, (keyword != T::Nonfix).then_some(infix));
        }
        Ok(())
    }

    /// Operands with infix operators between them. `operator` gives the fixity of the current
    /// token, and `apply` is given the span of the whole application.
    pub(super) fn infix_chain<Node>(
        &mut self,
        operand: impl Fn(&mut Self) -> Parse<Node>,
        operator: impl Fn(&Self) -> Fixity,
        apply: impl Fn(Node, Ident, Node, Span) -> Node,
    ) -> Parse<Node> {
        let mut start = self.token.span;
        let mut right = operand(self)?;
        let mut waiting: SmallVec<[(Node, Span, Ident, Infix); 2]> = SmallVec::new();
        loop {
            let next = operator(self);
            while let Some(&(_, _, name, infix)) = waiting.last() {
                if next.is_some_and(|next| self.takes_operand(next, infix, name)) {
                    break;
                }
                let (left, left_start, ..) = waiting.pop().expect("an operator is waiting");
                start = left_start;
                right = apply(left, name, right, self.span_from(start));
            }
            let Some(next) = next else { return Ok(right) };
            self.deepen()?;
            waiting.push((right, start, self.take_ident(), next));
            start = self.token.span;
            right = operand(self)?;
        }
    }

    /// Whether the current operator takes the operand between it and the `earlier` one.
    fn takes_operand(&mut self, current: Infix, earlier: Infix, earlier_name: Ident) -> bool {
        let strength = |infix: Infix| (infix.precedence, infix.half_step);
        if strength(current) != strength(earlier) {
            return strength(current) > strength(earlier);
        }
        if current.groups_right != earlier.groups_right {
            let side = |infix: Infix| if infix.groups_right { "right" } else { "left" };
            let (first, second) = (earlier_name.name, self.token.name);
            let message = format!("`{first}` and `{second}` cannot be mixed without parentheses");
            let error = Diagnostic::error(MIXED_ASSOCIATIVITY, message)
                .primary(self.token.span, format!("groups to the {}", side(current)))
                .secondary(earlier_name.span, format!("groups to the {}", side(earlier)))
                .note(format!("both have precedence {}", current.precedence));
            self.report(error);
        }
        current.groups_right
    }
}
