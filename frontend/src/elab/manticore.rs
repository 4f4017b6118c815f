//! The rules for reals that `--manticore` relaxes: they admit equality, may be patterns, and are
//! single precision unless something says otherwise.

use super::{Context, Elaborator};
use crate::annotations::Extension;
use crate::typed::{Literal, PatKind, TyCon};

impl<'a> Elaborator<'a> {
    /// Starts on other text, under its rules, and gives the context to go back to.
    pub(super) fn enter(&mut self, context: Context<'a>) -> Context<'a> {
        self.types.manticore_reals = context.annotations.allows(Extension::Manticore);
        std::mem::replace(&mut self.context, context)
    }

    /// Spells equal real patterns alike, since matches tell their cases apart by spelling.
    pub(super) fn normalise_real_patterns(&mut self) {
        for pat in self.program.pats.keys() {
            let PatKind::Literal(Literal::Real(text)) = &self.program.pats[pat].kind else {
                continue;
            };
            let (single, double) = (text.parse::<f32>(), text.parse::<f64>());
            let is_single = self.head_tycon(self.program.pats[pat].ty) == Some(TyCon::REAL32);
            let value = if is_single { single.map(f64::from) } else { double };
            // Adding zero makes `~0.0` into `0.0`.
            let text = format!("{:e}", value.expect("the lexer checked it") + 0.0);
            self.program.pats[pat].kind = PatKind::Literal(Literal::Real(text.into()));
        }
    }
}
