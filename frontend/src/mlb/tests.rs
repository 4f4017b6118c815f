use std::fs;

use expect_test::{Expect, expect};

use super::*;
use crate::options::Options;
use crate::source::SourceMap;

/// Loads the first of `files`, and shows its diagnostics and then, if it is valid, its steps.
fn check(files: &[(&str, &str)], expected: Expect) {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let path_vars = [("KIND", "old"), ("KIND", "$(NEW)"), ("NEW", "new"), ("LOOP", "a$(LOOP)")];
    let options = Options {
        path_vars: path_vars.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
        lib_dirs: vec![root.path().join("libs")],
        ..Options::default()
    };
    let sources = SourceMap::default();
    let (project, mut diagnostics) = load(&root.path().join(files[0].0), &options, &sources);
    let mut text = String::new();
    for diagnostic in &mut diagnostics {
        // The folders that were searched depend on what is installed.
        diagnostic.notes.retain(|note| !note.starts_with("it is not in"));
        text += &diagnostic.render(&sources, false);
    }
    if !diagnostics.iter().any(|diagnostic| diagnostic.is_error()) {
        text += &(show(&project.steps, &project) + "\n");
    }
    expected.assert_eq(&text.replace(&format!("{}/", root.path().display()), ""));
}

fn show(steps: &[Step], project: &Project) -> String {
    let all = |steps| show(steps, project);
    let one = |step| match step {
        &Step::Source(file) => project.files[file].to_string().trim_end().replace('\n', " "),
        Step::Library(library) => format!("{library:?}"),
        Step::Local(hidden, shown) => format!("local {} in {} end", all(hidden), all(shown)),
        Step::Define { basis, isolated: true, steps } => format!("{basis} = file [{}]", all(steps)),
        Step::Define { basis, steps, .. } => format!("{basis} = [{}]", all(steps)),
        Step::Open(basis) => format!("open {basis}"),
        Step::Rebind(namespace, binds) => {
            let bind = |(new, old): &(Ident, Ident)| format!(" {}={}", new.name, old.name);
            format!("{namespace:?}{}", binds.iter().map(bind).collect::<String>())
        }
    };
    steps.iter().map(one).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_lone_file_sees_the_libraries_and_their_fixities() {
    check(
        &[("a.sml", "a + b;")],
        expect![[r#"
        Script; (val (= it (infix + a b)))
    "#]],
    );
}

#[test]
fn a_file_reached_by_two_paths_is_loaded_once() {
    check(
        &[
            ("a.mlb", "lib/b.mlb ./lib/../lib/b.mlb"),
            ("lib/b.mlb", "b.sml"),
            ("lib/b.sml", "open B"),
        ],
        expect![[r#"
            basis1 = file [basis0 = file [(open B)]; open basis0; open basis0]; open basis1
        "#]],
    );
}

#[test]
fn exports_can_rename() {
    check(
        &[(
            "a.mlb",
            "local $(SML_LIB)/basis/basis.mlb in structure A = List and Int; functor F signature S = T end",
        )],
        expect![[r#"
            basis0 = file [local Basis in Structure A=List Int=Int; Functor F=F; Signature S=T end]; open basis0
        "#]],
    );
}

#[test]
fn fixity_flows_through_files_but_not_out_of_local() {
    check(
        &[
            ("a.mlb", "local f.sml in use.sml end use.sml"),
            ("f.sml", "infix f"),
            ("use.sml", "a f b;"),
        ],
        expect![[r#"
            basis0 = file [local  in (val (= it (infix f a b))) end; (val (= it (apply (apply a f) b)))]; open basis0
        "#]],
    );
}

#[test]
fn an_included_file_starts_without_fixities_and_exports_its_own() {
    check(
        &[
            ("a.mlb", "f.sml b.mlb use.sml"),
            ("b.mlb", "use.sml g.sml"),
            ("f.sml", "infix f"),
            ("g.sml", "infix g"),
            ("use.sml", "a f b g c;"),
        ],
        expect![[r#"
            basis1 = file [; basis0 = file [(val (= it (apply (apply (apply (apply a f) b) g) c))); ]; open basis0; (val (= it (infix g (infix f a b) c)))]; open basis1
        "#]],
    );
}

#[test]
fn a_named_basis_binds_nothing_until_opened() {
    check(
        &[
            ("a.mlb", "basis F = bas f.sml end basis G = let in F end use.sml open G use.sml"),
            ("f.sml", "infix f"),
            ("use.sml", "a f b;"),
        ],
        expect![[r#"
            basis2 = file [basis0 = []; basis1 = [local  in open basis0 end]; (val (= it (apply (apply a f) b))); open basis1; (val (= it (infix f a b)))]; open basis2
        "#]],
    );
}

#[test]
fn path_variables_expand_anywhere_and_the_last_wins() {
    check(
        &[("a.mlb", "a.$(KIND).$(DEFAULT_INT).sml"), ("a.new.int64.sml", "open New")],
        expect![[r#"
            basis0 = file [(open New)]; open basis0
        "#]],
    );
}

#[test]
fn paths_may_have_spaces_and_accents() {
    check(
        &[
            ("a.mlb", "\u{feff}(* é *)\r\n\"my café/a b.sml\"\r\nthé.sml"),
            ("my café/a b.sml", "open A"),
            ("thé.sml", "open B"),
        ],
        expect![[r#"
            basis0 = file [(open A); (open B)]; open basis0
        "#]],
    );
}

#[test]
fn other_libraries_are_searched_for_but_never_give_the_basis() {
    check(
        &[
            ("a.mlb", "$(SML_LIB)/extra/a.mlb"),
            ("libs/extra/a.mlb", "../basis/basis.mlb a.sml"),
            ("libs/extra/a.sml", "open A"),
            ("libs/basis/basis.mlb", "missing.sml"),
        ],
        expect![[r#"
            basis1 = file [basis0 = file [Basis; (open A)]; open basis0]; open basis1
        "#]],
    );
}

#[test]
fn missing_libraries_say_where_to_get_them() {
    check(
        &[
            ("a.mlb", "$(SML_LIB)/absent/a.mlb\n$(SML_LIB)/basis/other.mlb"),
            ("libs/basis/other.mlb", ""),
        ],
        expect![[r#"
            error[missing-library]: cannot find the library file `$(SML_LIB)/absent/a.mlb`
             --> a.mlb:1:1
              |
            1 | $(SML_LIB)/absent/a.mlb
              | ^^^^^^^^^^^^^^^^^^^^^^^
              |
              = help: weft does not ship it: name the folder that holds it with `--lib-dir` or `WEFT_LIB_DIR`, or install MLton, whose libraries weft then uses
            error[missing-library]: cannot find the library file `$(SML_LIB)/basis/other.mlb`
             --> a.mlb:2:1
              |
            2 | $(SML_LIB)/basis/other.mlb
              | ^^^^^^^^^^^^^^^^^^^^^^^^^^
              |
              = note: weft ships basis/basis.mlb, basis/basis-2002.mlb, basis/pervasive.mlb, basis/mlton.mlb, basis/c-types.mlb, basis/unsafe.mlb, basis/sml-nj.mlb, basis/fork-join.mlb, basis/mpl.mlb, basis/build/sources.mlb, cml/cml.mlb, weft/weft.mlb, manticore/manticore.mlb
        "#]],
    );
}

#[test]
fn every_bad_path_is_reported_at_its_line() {
    check(
        &[("a.mlb", "gone.sml\n$(NONE)/a.sml\n$(LOOP).sml\nnotes.txt")],
        expect![[r#"
        error[unreadable-file]: there is no file `gone.sml`
         --> a.mlb:1:1
          |
        1 | gone.sml
          | ^^^^^^^^
        error[path-variable]: the path variable `NONE` is not defined
         --> a.mlb:2:1
          |
        2 | $(NONE)/a.sml
          | ^^^^^^^^^^^^^
          |
          = help: define it with `--mlb-path-var 'NONE VALUE'`
        error[path-variable]: the path variable `LOOP` is defined by itself
         --> a.mlb:3:1
          |
        3 | $(LOOP).sml
          | ^^^^^^^^^^^
        error[file-kind]: `notes.txt` is not a source file
         --> a.mlb:4:1
          |
        4 | notes.txt
          | ^^^^^^^^^
          |
          = help: its name must end in .sml, .sig, .fun, .ML, .pml or .mlb
    "#]],
    );
}

#[test]
fn a_cycle_is_shown_link_by_link() {
    check(
        &[("a.mlb", "b.mlb"), ("b.mlb", "c.mlb"), ("c.mlb", "b.mlb")],
        expect![[r#"
        error[basis-cycle]: `b.mlb` includes itself
         --> c.mlb:1:1
          |
        1 | b.mlb
          | ^^^^^ the cycle closes here
          |
         ::: b.mlb:1:1
          |
        1 | c.mlb
          | ----- through here
    "#]],
    );
}

#[test]
fn annotations_end_with_their_block_and_do_not_enter_other_mlb_files() {
    check(
        &[
            ("a.mlb", "ann \"allowDoDecls true\" in a.sml b.mlb end c.sml"),
            ("b.mlb", "b.sml"),
            ("a.sml", "do a"),
            ("b.sml", "do b"),
            ("c.sml", "do c"),
        ],
        expect![[r#"
            error[extension-off]: `do` declarations are not part of Standard ML '97
             --> b.sml:1:1
              |
            1 | do b
              | ^^
              |
              = help: to allow them, pass `--default-ann 'allowDoDecls true'`, or use that annotation in a `.mlb` file
            error[extension-off]: `do` declarations are not part of Standard ML '97
             --> c.sml:1:1
              |
            1 | do c
              | ^^
              |
              = help: to allow them, pass `--default-ann 'allowDoDecls true'`, or use that annotation in a `.mlb` file
        "#]],
    );
}

#[test]
fn successor_ml_is_on_in_pml_files_unless_refused() {
    check(
        &[
            ("a.mlb", "a.pml ann \"allowDoDecls false\" in b.pml end"),
            ("a.pml", "do a"),
            ("b.pml", "do b"),
        ],
        expect![[r#"
            error[extension-off]: `do` declarations are not part of Standard ML '97
             --> b.pml:1:1
              |
            1 | do b
              | ^^
              |
              = help: to allow them, pass `--default-ann 'allowDoDecls true'`, or use that annotation in a `.mlb` file
        "#]],
    );
}

#[test]
fn an_unknown_annotation_is_a_warning() {
    check(
        &[("a.mlb", "ann \"smlnj:other\" \"mlton:warnUnused true\" \"allowMagic true\" in end")],
        expect![[r#"
            warning[annotation]: unknown annotation `allowMagic true`
             --> a.mlb:1:43
              |
            1 | ann "smlnj:other" "mlton:warnUnused true" "allowMagic true" in end
              |                                           ^^^^^^^^^^^^^^^^^
            basis0 = file []; open basis0
        "#]],
    );
}

#[test]
fn a_bad_annotation_argument_is_an_error() {
    check(
        &[("a.mlb", "ann \"redundantMatch maybe\" in end")],
        expect![[r#"
        error[annotation]: the annotation `redundantMatch maybe` takes `error`, `warn` or `ignore`
         --> a.mlb:1:5
          |
        1 | ann "redundantMatch maybe" in end
          |     ^^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn syntax_errors_and_unknown_bases() {
    check(
        &[
            ("a.mlb", "b.mlb c.mlb d.mlb"),
            ("b.mlb", "local in\n"),
            ("c.mlb", "open List"),
            ("d.mlb", "main"),
        ],
        expect![[r#"
            error[syntax]: expected `end`, found the end of the file
             --> b.mlb:1:10
              |
            1 | local in
              | -----   ^
              | |
              | to go with this
            error[unbound-basis]: there is no basis named `List`
             --> c.mlb:1:6
              |
            1 | open List
              |      ^^^^
              |
              = help: only `basis name = ...` declares one; open a structure in a source file
            error[syntax]: expected a file name or a declaration, found `main`
             --> d.mlb:1:1
              |
            1 | main
              | ^^^^
              |
              = help: a file name needs its extension, and quotes if it has spaces in it
        "#]],
    );
}

#[test]
fn extensions_may_be_in_capitals() {
    check(
        &[("A.MLB", "B.SML"), ("B.SML", "open B")],
        expect![[r#"
            basis0 = file [(open B)]; open basis0
        "#]],
    );
}
