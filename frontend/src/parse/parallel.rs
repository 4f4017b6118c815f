//! The phrases that only `.pml` files have. `lex::parallel` has told their words from names.

use super::errors::SYNTAX;
use super::{Parse, Parser};
use crate::annotations::Extension;
use crate::ast::{DecKind, Demand, Exp, ExpKind, Parallel, ParallelArm, Pat, ValBind};
use crate::diagnostic::{Code, Diagnostic};
use crate::lex::TokenKind as T;
use crate::source::Span;
use crate::symbol::Symbol;

const PCASE_ARITY: Code = Code("pcase-arity");

impl From<Parallel> for ExpKind {
    fn from(form: Parallel) -> Self {
        ExpKind::Parallel(Box::new(form))
    }
}

impl Parser<'_> {
    /// Whether `!` after an operand indexes an array. It does not if the program made it infix.
    pub(super) fn bang_indexes(&self) -> bool {
        self.annotations.allows(Extension::Parallel) && self.fixities.get(Symbol::BANG).is_none()
    }

    pub(super) fn at_index(&self) -> bool {
        self.at_name(Symbol::BANG) && self.bang_indexes()
    }

    /// A disjunction, or several with `|?|` between them.
    pub(super) fn choice(&mut self) -> Parse<Exp> {
        let start = self.token.span;
        let first = self.disjunction()?;
        if !self.at(T::Choice) {
            return Ok(first);
        }
        let operands = self.separated_after(first, T::Choice, Self::disjunction)?;
        Ok(self.finish_exp(start, Parallel::Choice(operands).into()))
    }

    pub(super) fn parallel_tuple(&mut self) -> Parse<ExpKind> {
        let start = self.token.span;
        let components = self.bracketed(T::RightTuple, Self::exp)?;
        if components.len() < 2 {
            let error = Diagnostic::error(SYNTAX, "a parallel tuple needs two or more components");
            self.report(error.primary(self.span_from(start), ""));
        }
        Ok(Parallel::Tuple(components).into())
    }

    pub(super) fn parallel_array(&mut self) -> Parse<ExpKind> {
        let opener = self.position;
        self.bump();
        if self.eat(T::RightArray) {
            return Ok(Parallel::Array(Vec::new()).into());
        }
        let first = self.exp()?;
        let form = if self.eat(T::To) {
            let last = self.exp()?;
            Parallel::Range { first, last, step: self.exp_after(T::By)? }
        } else if self.eat(T::GeneratorBar) || self.eat(T::Bar) {
            let generators = self.separated(T::Comma, Self::generator)?;
            Parallel::Comprehension { body: first, generators, filter: self.exp_after(T::Where)? }
        } else {
            Parallel::Array(self.separated_after(first, T::Comma, Self::exp)?)
        };
        self.expect_for(T::RightArray, opener)?;
        Ok(form.into())
    }

    fn exp_after(&mut self, word: T) -> Parse<Option<Exp>> {
        self.eat(word).then(|| self.exp()).transpose()
    }

    fn generator(&mut self) -> Parse<(Pat, Exp)> {
        let start = self.token.span;
        let pat = self.layered_pat()?;
        if !self.eat(T::In) {
            let error = Diagnostic::error(SYNTAX, "a generator is written `pattern in array`")
                .primary(self.span_from(start), "`in` should follow this")
                .help("a condition goes last, after `where`");
            return Err(self.report(error));
        }
        Ok((pat, self.exp()?))
    }

    /// The rest of the `pcase` that the token at `opener` began.
    pub(super) fn pcase(&mut self, opener: usize) -> Parse<ExpKind> {
        let start = self.token.span;
        let subjects = self.separated(T::Ampersand, Self::exp)?;
        let subjects_span = self.span_from(start);
        self.expect_for(T::Of, opener)?;
        self.optional_bar();
        let (mut arms, mut otherwise) = (Vec::new(), None);
        loop {
            if self.at_word("otherwise") && self.peek(1).kind == T::FatArrow {
                self.bump();
                // Like `else`, it ends the phrase: a bar after it belongs to an outer match.
                otherwise = self.exp_after(T::FatArrow)?;
                break;
            }
            arms.push(self.parallel_arm(subjects.len(), subjects_span)?);
            if !self.eat(T::Bar) {
                break;
            }
        }
        Ok(Parallel::Case { subjects, arms, otherwise }.into())
    }

    fn at_word(&self, word: &str) -> bool {
        self.at(T::Id) && self.token.name.as_str() == word
    }

    fn parallel_arm(&mut self, count: usize, subjects: Span) -> Parse<ParallelArm> {
        self.mark_ampersands();
        let start = self.token.span;
        let demands = self.separated(T::Ampersand, Self::demand)?;
        if demands.len() != count {
            let error = Diagnostic::error(PCASE_ARITY, "an arm needs one pattern for each subject")
                .primary(self.span_from(start), format!("this arm has {}", demands.len()))
                .secondary(subjects, format!("the `pcase` has {count}"))
                .help("put `&` between the patterns, and `?` for a subject that does not matter");
            self.report(error);
        }
        let guard = self.guard(false)?;
        self.expect(T::FatArrow)?;
        Ok(ParallelArm { demands, guard, body: self.exp()? })
    }

    /// Makes a separator of each `&` that is directly in the patterns that start here.
    fn mark_ampersands(&mut self) {
        let mut depth = 0;
        for token in &mut self.tokens[self.position..] {
            match token.kind {
                T::LeftParen | T::LeftBracket | T::LeftBrace => depth += 1,
                T::RightParen | T::RightBracket | T::RightBrace => depth -= 1,
                T::Id if depth == 0 && token.name.as_str() == "&" => token.kind = T::Ampersand,
                T::FatArrow | T::If | T::Of => break,
                _ => {}
            }
        }
        self.token = self.tokens[self.position];
    }

    fn demand(&mut self) -> Parse<Demand> {
        if self.at_word("?") {
            self.bump();
            Ok(Demand::Nothing)
        } else if self.eat(T::Handle) {
            self.layered_pat().map(Demand::Exception)
        } else {
            self.layered_pat().map(Demand::Value)
        }
    }

    /// What follows `pval`.
    pub(super) fn pval(&mut self) -> Parse<DecKind> {
        self.refuse_in_pval(T::Rec, "use `fun` or `val rec` for a recursive function")?;
        let pat = self.pat()?;
        self.expect(T::Equal)?;
        let exp = self.exp()?;
        self.refuse_in_pval(T::And, "write `pval` again: the two still run in parallel")?;
        Ok(DecKind::Pval(Box::new(ValBind { recursive: false, pat, exp })))
    }

    fn refuse_in_pval(&mut self, word: T, help: &str) -> Parse<()> {
        if !self.at(word) {
            return Ok(());
        }
        let error = Diagnostic::error(SYNTAX, format!("a `pval` cannot have `{}`", word.text()));
        Err(self.report(error.primary(self.token.span, "").help(help)))
    }

    /// What may have been meant by an unexpected token of the parallel syntax.
    pub(super) fn parallel_guess(&self) -> Option<&'static str> {
        match self.token.kind {
            T::To | T::By => Some(
                "a range is `[| first to last by step |]`; \
                 put parentheses around a variable called `to` or `by`",
            ),
            T::Bar if matches!(self.peek(1).kind, T::RightParen | T::RightBracket) => {
                Some("there must be no space inside `|)` or `|]`")
            }
            T::Bar if matches!(self.previous().kind, T::LeftParen | T::LeftBracket) => {
                Some("there must be no space inside `(|` or `[|`")
            }
            T::Bar if self.line_has(|token| token.name.as_str() == "otherwise") => {
                Some("`otherwise` must be the last arm of its `pcase`")
            }
            _ => None,
        }
    }
}
