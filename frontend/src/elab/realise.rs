//! Realisations: maps from the types that a signature or functor generates to other types.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::env::Structure;
use super::types::{Def, Generated, Types, Tys};
use super::{Elaborator, deep, limits};
use crate::typed::TyCon;

pub struct Realisation {
    pub generated: Generated,
    pub map: FxHashMap<TyCon, TyCon>,
    /// For an opaque signature, what each new type really is.
    pub hidden: FxHashMap<TyCon, TyCon>,
}

impl Realisation {
    /// Gives each generated type a new name, unless `map` is told otherwise first.
    pub fn new(generated: Generated) -> Realisation {
        Realisation { generated, map: FxHashMap::default(), hidden: FxHashMap::default() }
    }

    pub fn tycon(&mut self, types: &mut Types, tycon: TyCon) -> TyCon {
        if !types.is_generated(tycon, self.generated) {
            return tycon;
        }
        let root = types.root(tycon);
        if !types.is_generated(root, self.generated) {
            return root;
        } else if let Some(&known) = self.map.get(&root) {
            return known;
        }
        let new = match types.tycons[root].def {
            Def::Alias { params, body, .. } => {
                let body =
                    deep(|| types.realise(body, &mut |types, tycon| self.tycon(types, tycon)));
                let def = types.definition(&Tys::from_slice(types.parts(params)), body);
                types.instance_of(root, def)
            }
            _ => {
                let new = types.instance_of(root, Def::Own);
                let hidden = self.hidden.get(&root).map(|&actual| types.real_tycon(actual));
                types.tycons[new].hidden = hidden.or(types.tycons[root].hidden);
                types.tycons[new].hides_library_type =
                    types.keeps_library_secret(*self.hidden.get(&root).unwrap_or(&root));
                new
            }
        };
        self.map.insert(root, new);
        new
    }

    /// The `args` of `structure` after this realisation.
    pub fn args(&mut self, types: &mut Types, structure: &Structure) -> Option<Box<[TyCon]>> {
        let params = structure.layout.params(types);
        let mut args: Box<[_]> = match &structure.args {
            _ if params.is_empty() => return None,
            Some(args) => args.clone(),
            None => params.iter().copied().collect(),
        };
        args.iter_mut().for_each(|arg| *arg = self.tycon(types, *arg));
        Some(args)
    }
}

impl Elaborator<'_> {
    /// Applies `realisation`. The values are those of `values`, which has the same layouts.
    pub(super) fn realise(
        &mut self,
        structure: &Structure,
        values: &Structure,
        realisation: &mut Realisation,
    ) -> Rc<Structure> {
        self.structures += 1;
        if self.structures > limits::STRUCTURES || !Rc::ptr_eq(&structure.layout, &values.layout) {
            return Structure::unknown();
        }
        let args = realisation.args(&mut self.types, structure);
        let children = (structure.children.iter().zip(&values.children))
            .map(|(child, values)| deep(|| self.realise(child, values, realisation)))
            .collect();
        let (layout, targets) = (structure.layout.clone(), values.targets.clone());
        Rc::new(Structure { layout, args, children, targets })
    }
}
