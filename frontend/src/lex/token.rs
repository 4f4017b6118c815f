//! The kinds of token.

use crate::source::Span;
use crate::symbol::Symbol;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    /// The text of a word. It means nothing for other tokens.
    pub name: Symbol,
    pub span: Span,
}

macro_rules! token_kinds {
    ($($kind:ident = $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum TokenKind {
            $($kind,)*
            Id,
            LongId,
            TyVar,
            Literal,
            /// Text that the lexer has already reported.
            Invalid,
            Eof,
        }

        impl TokenKind {
            /// The tokens that have one spelling, in the order of their kinds.
            pub const RESERVED: &[(&str, TokenKind)] = &[$(($text, TokenKind::$kind)),*];
        }
    };
}

token_kinds! {
    Abstype = "abstype", And = "and", Andalso = "andalso", As = "as", Case = "case",
    Datatype = "datatype", Do = "do", Else = "else", End = "end", Eqtype = "eqtype",
    Exception = "exception", Fn = "fn", Fun = "fun", Functor = "functor", Handle = "handle",
    If = "if", In = "in", Include = "include", Infix = "infix", Infixr = "infixr", Let = "let",
    Local = "local", Nonfix = "nonfix", Of = "of", Op = "op", Open = "open", Orelse = "orelse",
    Raise = "raise", Rec = "rec", Sharing = "sharing", Sig = "sig", Signature = "signature",
    Struct = "struct", Structure = "structure", Then = "then", Type = "type", Val = "val",
    Where = "where", While = "while", With = "with", Withtype = "withtype",
    LeftParen = "(", RightParen = ")", LeftBracket = "[", RightBracket = "]", LeftBrace = "{",
    RightBrace = "}", Comma = ",", Colon = ":", Seal = ":>", Semicolon = ";", Ellipsis = "...",
    Underscore = "_", Bar = "|", Equal = "=", FatArrow = "=>", Arrow = "->", Hash = "#",
    // From here on, only in `.pml` files.
    Pval = "pval", Pcase = "pcase", Spawn = "spawn", To = "to", By = "by", Ampersand = "&",
    LeftTuple = "(|", RightTuple = "|)", LeftArray = "[|", RightArray = "|]", GeneratorBar = "|",
    Choice = "|?|",
}

impl TokenKind {
    /// The spelling of a reserved word or a punctuation mark.
    pub fn text(self) -> &'static str {
        Self::RESERVED[self as usize].0
    }

    pub fn is_keyword(self) -> bool {
        self as usize <= Self::Withtype as usize
            || matches!(self, Self::Pval | Self::Pcase | Self::Spawn)
    }

    /// The tokens of SML '97 that have one spelling.
    pub fn standard() -> &'static [(&'static str, TokenKind)] {
        &Self::RESERVED[..Self::Pval as usize]
    }

    /// Whether a matching `end` must follow.
    pub fn opens_block(self) -> bool {
        matches!(self, Self::Let | Self::Local | Self::Struct | Self::Sig | Self::Abstype)
    }

    /// Whether the token begins a declaration or specification. `do` may also belong to a `while`.
    pub fn starts_declaration(self) -> bool {
        use TokenKind::*;
        matches!(self, Val | Fun | Type | Datatype | Abstype | Exception | Local | Open)
            || matches!(self, Infix | Infixr | Nonfix | Structure | Signature | Functor)
            || matches!(self, Eqtype | Include | Sharing | Pval)
    }
}
