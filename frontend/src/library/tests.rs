use std::collections::BTreeMap;
use std::fs;

use super::*;
use crate::ast::{DecKind, ExnBind, Ident, Pat, PatKind};

fn variables(pat: &Pat) -> Vec<Symbol> {
    match &pat.kind {
        PatKind::Id(id) => vec![id.name],
        PatKind::Typed(inner, _) => variables(inner),
        PatKind::Tuple(parts) => parts.iter().flat_map(variables).collect(),
        _ => Vec::new(),
    }
}

/// What the parser finds that a declaration binds.
fn bound(dec: &DecKind) -> Vec<(Symbol, Kind)> {
    fn all(names: impl IntoIterator<Item = Ident>, kind: Kind) -> Vec<(Symbol, Kind)> {
        names.into_iter().map(|id| (id.name, kind)).collect()
    }
    match dec {
        DecKind::Val { binds, .. } => {
            binds.iter().flat_map(|b| variables(&b.pat)).map(|name| (name, Kind::Value)).collect()
        }
        DecKind::Fun { binds, .. } => all(binds.iter().map(|b| b.name), Kind::Value),
        DecKind::Type(binds) => all(binds.iter().map(|b| b.name), Kind::Type),
        DecKind::Replicate(name, _) => all([*name], Kind::Type),
        DecKind::Datatype(types) => [
            all(types.binds.iter().map(|b| b.name), Kind::Type),
            all(types.withtype.iter().map(|b| b.name), Kind::Type),
            all(
                types.binds.iter().flat_map(|b| &b.constructors).map(|c| c.name),
                Kind::Constructor,
            ),
        ]
        .concat(),
        DecKind::Exception(binds) => {
            let name = |bind: &ExnBind| match bind {
                ExnBind::New(new) => new.name,
                ExnBind::Alias(name, _) => *name,
            };
            all(binds.iter().map(name), Kind::Constructor)
        }
        DecKind::Structure(binds) => all(binds.iter().map(|b| b.name), Kind::Structure),
        DecKind::Signature(binds) => all(binds.iter().map(|b| b.name), Kind::Signature),
        DecKind::Functor(binds) => all(binds.iter().map(|b| b.name), Kind::Functor),
        other => panic!("the index cannot see into this declaration: {other:?}"),
    }
}

#[test]
fn every_file_parses_and_the_index_agrees_with_the_parser() {
    let (library, sources) = (Library::embedded(), SourceMap::default());
    let mut faults = String::new();
    for file in library.files() {
        match library.parsed(file, &sources) {
            Err(errors) => faults.extend(errors.iter().map(|error| error.render(&sources, false))),
            Ok(parsed) => {
                let decs = parsed.topdecs.iter().flatten();
                let mut declared: Vec<_> = decs.flat_map(|dec| bound(&dec.kind)).collect();
                declared.sort();
                let entries = library.index.iter().filter(|entry| entry.file == file.0);
                let indexed: Vec<_> = entries.map(|e| (Symbol::new(&e.name), e.kind)).collect();
                assert_eq!(indexed, declared, "in {}", library.path(file));
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn no_name_is_declared_twice() {
    let library = Library::embedded();
    let mut seen = BTreeMap::new();
    for entry in library.index.iter().filter(|entry| library.is_in(LibraryName::Internal, entry)) {
        let path = library.path(LibraryFile(entry.file));
        let earlier = seen.insert((&entry.name, namespace_of(entry.kind)), path);
        assert_eq!(earlier, None, "{path} declares `{}` again", entry.name);
    }
}

#[test]
fn each_library_sees_its_own_folders() {
    let root = tempfile::tempdir().unwrap();
    for (folder, text) in [
        ("required", "structure A = struct end\nval size = 1\nexception Size"),
        ("build", "structure A = A"),
        ("internal", "structure Hidden = A"),
        ("mlton", "(*\nstructure No = A *)\nval s = \"\\\nstructure No\\\"\"\nstructure M = A"),
    ] {
        fs::create_dir(root.path().join(folder)).unwrap();
        fs::write(root.path().join(folder).join("a.sml"), text).unwrap();
    }
    let library = Library::read(root.path()).unwrap();
    let structures = |name| library.names(name, Namespace::Structure).collect::<Vec<_>>();
    assert_eq!(structures(LibraryName::Basis), ["A"]);
    assert_eq!(structures(LibraryName::Pervasive), [""; 0]);
    assert_eq!(structures(LibraryName::Script), ["A", "M"]);
    assert_eq!(structures(LibraryName::Internal), ["A", "Hidden", "M"]);

    let home = |name| library.lookup(name, Namespace::Structure, Symbol::new("A")).unwrap();
    assert_eq!(library.path(home(LibraryName::Build)), "build/a.sml");
    assert_eq!(library.path(home(LibraryName::Internal)), "required/a.sml");

    let constructor = |name| library.lookup_constructor(LibraryName::Pervasive, Symbol::new(name));
    assert!(constructor("Size").is_some() && constructor("size").is_none());
    assert_eq!(library.provider(Namespace::Structure, Symbol::new("M")), Some("basis/mlton.mlb"));
}
