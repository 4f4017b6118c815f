//! Well-typed programs that a checker could easily reject.

use super::diagnostics;
use crate::ast::Namespace;
use crate::library::{Library, LibraryName};
use crate::{DefaultInt, DefaultReal, DefaultWord, Options, Session};

#[track_caller]
fn accept(source: &str) {
    assert_eq!(diagnostics(&["allowSuccessorML true"], source), "");
}

#[test]
fn every_library_name_is_well_typed_at_every_default() {
    check_every_name(LibraryName::Script, &[]);
}

#[test]
fn manticores_library_is_well_typed_at_every_default() {
    check_every_name(LibraryName::Manticore, &["manticore".into()]);
}

fn check_every_name(name: LibraryName, annotations: &[String]) {
    let library = Library::embedded();
    let names = |namespace| library.names(name, namespace);
    let source: String = (names(Namespace::Structure).map(|it| format!("structure X = {it}\n")))
        .chain(names(Namespace::Signature).map(|it| format!("signature X = {it}\n")))
        .chain(names(Namespace::Value).map(|it| format!("val _ = op {it}\n")))
        .collect();
    let file = tempfile::Builder::new().suffix(".sml").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    for (default_int, default_word, default_real) in [
        (DefaultInt::Int64, DefaultWord::Word64, DefaultReal::Real64),
        (DefaultInt::Int32, DefaultWord::Word32, DefaultReal::Real64),
        (DefaultInt::IntInf, DefaultWord::Word64, DefaultReal::Real32),
    ] {
        let annotated = Options { default_anns: annotations.into(), ..Options::default() };
        let mut session =
            Session::new(Options { default_int, default_word, default_real, ..annotated });
        assert!(session.check(file.path()).is_ok(), "{}", session.render_diagnostics(false));
    }
}

#[test]
fn a_flexible_record_is_polymorphic_in_the_fields_that_it_does_not_name() {
    accept(r#"val _ = let val get = #a in (get {a = 1, b = 1.0}, get {a = "x", b = ()}) end"#);
}

#[test]
fn overloading_is_resolved_by_a_later_declaration() {
    accept("fun double x = x + x  val _ = double 2.0");
}

#[test]
fn a_later_use_determines_a_monomorphic_variable() {
    accept("val cell = ref []; val () = cell := [1]");
}

#[test]
fn an_abbreviation_may_drop_or_return_its_argument() {
    accept(
        "type 'a ghost = int  type 'a id = 'a
         fun wrap (x : 'a) : 'a id = x
         fun haunt (x : 'a) : 'a ghost = 0
         fun f x = [x, wrap x]
         fun g x = [x, haunt x]
         val _ = haunt 1.0 = haunt ()",
    );
}

#[test]
fn a_local_abbreviation_does_not_hide_a_type_variable() {
    accept(
        r#"fun 'a one (x : 'a) = let type t = 'a list in [x] : t end
           val _ = (1 :: one 2, "a" :: one "b")"#,
    );
}

#[test]
fn equality_taken_inside_an_abstype_still_works_outside() {
    accept("abstype t = T with val t = T val eq = op = end  val _ = (eq (t, t), eq (1, 2))");
}

#[test]
fn a_functor_sees_the_names_around_its_declaration() {
    accept(
        r#"val x = 1
           functor F () = struct val y = x + 1 fun f A = A end
           val x = "later"  datatype t = A | B
           structure S = F ()
           val _ = S.f 1 + S.y"#,
    );
}

#[test]
fn a_constructor_that_a_parameter_shows_as_a_value_is_a_variable_in_patterns() {
    accept(
        "functor F (type t val A : t) = struct fun f A = A + 1 end
         structure S = F (datatype t = A | B)",
    );
}

#[test]
fn shared_datatypes_have_the_same_constructors() {
    accept(
        "signature S = sig datatype t = A | B end
         functor F (structure X : S structure Y : S sharing X = Y) =
           struct fun f X.A = 0 | f Y.B = 1 end",
    );
}

#[test]
fn two_uses_of_a_signature_have_different_exceptions() {
    accept(
        "signature S = sig exception E end
         functor F (structure X : S structure Y : S) =
           struct fun f g = g () handle X.E => 0 | Y.E => 1 end",
    );
}

#[test]
fn where_type_reaches_a_flexible_type_through_abbreviations() {
    accept(
        "signature S = sig
           type s
           structure U : sig type 'a t type u = real t end where type 'a t = s
         end where type U.u = int
         functor F (X : S) = struct val n : X.s = 1 end",
    );
}

#[test]
fn where_type_can_make_an_abbreviation_drop_its_argument() {
    accept(
        "functor F (X : sig type 'a t type 'a u = 'a t list end where type 'a t = int) =
           struct fun f (x : int X.u) : bool X.u = x end",
    );
}

#[test]
fn a_type_specification_sees_those_before_it() {
    accept(
        "type t = int
         structure S : sig type t = bool and u = t end = struct type t = bool and u = bool end",
    );
}

#[test]
fn a_functor_applied_inside_another_keeps_its_type_equations() {
    accept(
        "functor Box (type t) :> sig type box val put : t -> box val get : box -> t end =
           struct type box = t list fun put x = [x] val get = hd end
         functor Twice (type t) =
           struct structure A = Box (type t = t) structure B = Box (type t = A.box) end
         structure T = Twice (type t = int)
         val _ = 1 + T.A.get (T.B.get (T.B.put (T.A.put 1)))",
    );
}

#[test]
fn a_library_type_is_older_than_the_program() {
    accept("val cell = ref NONE  val () = cell := SOME (Time.fromSeconds 1)");
}

#[test]
fn alternatives_bind_the_same_variables() {
    accept("datatype t = A of int | B of int * int  fun f (A x | B (x, _)) = x");
}
