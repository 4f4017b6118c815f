//! Walks the steps of an ML Basis project.

use super::scope::Binding;
use super::{Context, Elaborator, deep};
use crate::annotations::{Extension, ResolveScope};
use crate::ast;
use crate::diagnostic::{Code, Diagnostic};
use crate::mlb::{Project, Step};

impl<'a> Elaborator<'a> {
    pub(super) fn project(&mut self, project: &'a Project) {
        self.steps(project, &project.steps, &mut vec![Vec::new(); project.basis_count]);
        self.resolve();
        if self.errors == 0 {
            self.report_undetermined();
            self.report_unused();
        }
    }

    fn steps(&mut self, project: &'a Project, steps: &'a [Step], bases: &mut [Vec<Binding>]) {
        for step in steps {
            let start = self.scope.mark();
            match step {
                Step::Source(file) => self.source(&project.files[*file]),
                Step::Library(library) => self.scope.push(Binding::Library(*library)),
                Step::Local(hidden, shown) => deep(|| {
                    self.steps(project, hidden, bases);
                    let end = self.scope.mark();
                    self.steps(project, shown, bases);
                    self.scope.hide(start, end);
                }),
                Step::Define { basis, isolated, steps } => {
                    let floor = isolated.then(|| self.scope.isolate());
                    deep(|| self.steps(project, steps, bases));
                    bases[basis.as_u32() as usize] = self.scope.take(start);
                    floor.into_iter().for_each(|floor| self.scope.reveal(floor));
                }
                Step::Open(basis) => {
                    self.scope.extend(bases[basis.as_u32() as usize].iter().cloned())
                }
                Step::Rebind(namespace, pairs) => {
                    let bindings: Vec<_> = (pairs.iter())
                        .map(|&(new, old)| match self.lookup(*namespace, old) {
                            Some(item) => Binding::Name(new.name, item),
                            None => Binding::Unknown,
                        })
                        .collect();
                    self.scope.extend(bindings);
                }
            }
        }
    }

    fn source(&mut self, file: &'a ast::File) {
        let start = self.scope.mark();
        self.enter(Context { annotations: &file.annotations, ..self.context });
        self.topdecs(file);
        if file.annotations.allows(Extension::Manticore) {
            self.resolve();
        }
        if file.annotations.force_used {
            for binding in self.scope.since(start).cloned().collect::<Vec<_>>() {
                if let Binding::Name(_, item) = binding {
                    self.mark_exported(&item);
                }
            }
        }
    }

    pub(super) fn topdecs(&mut self, file: &'a ast::File) {
        for decs in &file.topdecs {
            self.decs(decs);
            self.end_of(ResolveScope::Topdec);
        }
    }

    fn report_unused(&mut self) {
        let mut unused: Vec<_> = self.unused.drain().map(|(_, id)| id).collect();
        unused.sort_by_key(|id| id.span);
        for id in unused.into_iter().filter(|id| id.name != crate::symbol::Symbol::IT) {
            let message = format!("`{}` is never used", id.name);
            self.report(Diagnostic::warning(Code("unused-variable"), message).primary(id.span, ""));
        }
    }
}
