//! Finds where to go on after a syntax error.
//!
//! Brackets cannot be trusted near a mistake, but layout usually can.

use super::{Parse, Parser, Stop};
use crate::lex::{Token, TokenKind as T};

/// The state at the start of a declaration.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    position: usize,
    open_blocks: isize,
}

impl Parser<'_> {
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { position: self.position, open_blocks: self.open_blocks }
    }

    /// Skips to the next declaration that starts a line in the same column as the failed one.
    /// Stops if the enclosing phrase ends first, so that it is abandoned too.
    pub(super) fn recover(&mut self, failed: Checkpoint) -> Parse<()> {
        let column = self.column(self.tokens[failed.position]);
        if self.position == failed.position {
            self.skip();
        }
        loop {
            let closes = matches!(self.token.kind, T::In | T::End);
            if self.at(T::Eof) || closes && self.open_blocks <= failed.open_blocks {
                return Err(Stop);
            }
            if self.token.kind.starts_declaration() && !self.continues_line() {
                match self.column(self.token) {
                    found if found < column => return Err(Stop),
                    found if found == column && !self.is_inside_unindented_block(failed) => {
                        self.open_blocks = failed.open_blocks;
                        return Ok(());
                    }
                    _ => {}
                }
            }
            self.skip();
        }
    }

    /// Whether the current token directly follows the start of a block of the failed declaration.
    fn is_inside_unindented_block(&self, failed: Checkpoint) -> bool {
        self.open_blocks > failed.open_blocks && self.previous().kind.opens_block()
    }

    /// Skips to the next declaration that is indented no more than the failed phrase.
    pub(super) fn recover_at_top(&mut self, failed: Checkpoint) {
        let column = self.column(self.tokens[failed.position]);
        let resumes = |parser: &Self| {
            parser.position > failed.position
                && parser.token.kind.starts_declaration()
                && !matches!(parser.token.kind, T::Eqtype | T::Include | T::Sharing)
                && !parser.continues_line()
                && parser.column(parser.token) <= column
        };
        while !self.at(T::Eof) && !resumes(self) {
            self.skip();
        }
        self.open_blocks = 0;
    }

    /// Skips the rest of the file.
    pub(super) fn give_up(&mut self) {
        self.position = self.tokens.len() - 1;
        self.token = self.tokens[self.position];
    }

    fn skip(&mut self) {
        match self.bump().kind {
            T::Literal => drop(self.literals.next()),
            T::LongId => drop(self.long_ids.next()),
            _ => {}
        }
    }

    pub(super) fn line(&self, token: Token) -> usize {
        self.source.line_of(self.source.range(token.span).start)
    }

    /// Counted from 0, in bytes.
    pub(super) fn column(&self, token: Token) -> usize {
        self.source.range(token.span).start - self.source.line_range(self.line(token)).start
    }

    /// Whether the current token is on the same line as the one before it.
    pub(super) fn continues_line(&self) -> bool {
        self.position > 0 && self.line(self.previous()) == self.line(self.token)
    }

    /// The first block from the token at `opener` on whose `end` is indented less than the line
    /// that opens it, and that `end`. The block most likely lacks an `end` of its own.
    pub(super) fn misaligned_block(&self, opener: usize) -> Option<(Token, Token)> {
        let mut open = Vec::new();
        let (mut line, mut indent) = (usize::MAX, 0);
        for &token in &self.tokens[opener..self.position] {
            let starts_line = self.line(token) != line;
            if starts_line {
                let first = line == usize::MAX;
                (line, indent) = (self.line(token), if first { 0 } else { self.column(token) });
            }
            if token.kind.opens_block() {
                open.push((token, indent));
            } else if token.kind == T::End {
                let (block, block_indent) = open.pop()?;
                if starts_line && indent < block_indent {
                    return Some((block, token));
                }
            }
        }
        None
    }
}
