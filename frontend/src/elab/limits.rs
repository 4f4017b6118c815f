//! Bounds that stop a program whose types or modules grow exponentially. `docs/type-checking.md`
//! states them.

use super::Elaborator;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

pub const TOO_LARGE: Code = Code("too-large");

/// The distinct parts of one type.
pub const TYPE_SIZE: usize = 1_000_000;
/// The parts of all types, and the expressions, patterns and bindings of all functor expansions.
const PROGRAM_SIZE: usize = 30_000_000;
/// The structures made by using signatures and applying functors.
pub const STRUCTURES: usize = 8_000_000;
const FUNCTOR_APPLICATIONS: usize = 200_000;

impl Elaborator<'_> {
    /// Whether a limit has been passed. The first call that finds so reports it at `span`.
    pub(super) fn over_limit(&mut self, span: Span) -> bool {
        if self.halted {
            return true;
        }
        let size = self.types.count()
            + 2 * self.types.tycons.len()
            + self.program.exprs.len()
            + self.program.pats.len()
            + self.members;
        let (what, limit) = match () {
            _ if self.types.overflowed => ("parts in one type", TYPE_SIZE),
            _ if size > PROGRAM_SIZE => ("terms and types in one program", PROGRAM_SIZE),
            _ if self.structures > STRUCTURES => ("structures", STRUCTURES),
            _ if self.applications > FUNCTOR_APPLICATIONS => {
                ("functor applications", FUNCTOR_APPLICATIONS)
            }
            _ => return false,
        };
        let message = format!("the program passes the limit of {limit} {what}");
        self.report(
            Diagnostic::error(TOO_LARGE, message)
                .primary(span, "the limit is reached here")
                .secondary(self.outermost_application.unwrap_or(Span::NONE), "while expanding this")
                .note("types and functors that double at each step soon grow past any limit"),
        );
        self.halted = true;
        true
    }
}
