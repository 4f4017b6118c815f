//! Source as people save it.

use expect_test::expect;

use super::*;

const PROGRAM: &str = "(* café *)\nval s = \"é\\\n  \\!\" (*) note\nval t = s\n";

#[test]
fn line_ends_marks_and_blanks_do_not_change_the_program() {
    let tree = |text: &[u8]| outcome(text, Annotations::default().for_pml());
    let clean = tree(PROGRAM.as_bytes());
    expect![[r#"
        (val (= s "\195\169!"))
        (val (= t s))
    "#]]
    .assert_eq(&clean);
    for variant in [
        PROGRAM.replace('\n', "\r\n"),
        PROGRAM.replace('\n', "\r"),
        PROGRAM.replace(' ', "\t"),
        PROGRAM.replace('\n', "\n\x0c"),
        PROGRAM.trim_end().to_owned(),
        format!("\u{feff}{PROGRAM}"),
    ] {
        assert_eq!(tree(variant.as_bytes()), clean, "{variant:?}");
    }
    assert_eq!(tree(&[b"(* caf\xe9 *)", PROGRAM.as_bytes()].concat()), clean);
}

#[test]
fn columns_count_characters() {
    for (text, position) in [
        (&b"\xef\xbb\xbfval x = )"[..], "1:9"),
        (b"val a = 1\r\nval x = )\r\n", "2:9"),
        (b"val a = 1\rval x = )\r", "2:9"),
        (b"\tval\tx = )", "1:10"),
        ("(* é漢 *) val x = )".as_bytes(), "1:18"),
        (b"(* \xe9\xe8 *) val x = )", "1:18"),
    ] {
        let sources = SourceMap::default();
        let source = sources.add("test.sml", text).unwrap();
        let error = parse(&source, Annotations::default(), standard_fixities()).errors.remove(0);
        let expected = format!("test.sml:{position}");
        assert_eq!(sources.locate(error.span()).unwrap().to_string(), expected);
        assert!(error.render(&sources, false).contains(&format!("{expected}\n")), "{text:?}");
    }
}

#[test]
fn utf16_is_named_as_the_cause() {
    let text: Vec<u8> = "\u{feff}val x = 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(outcome(&text, Annotations::default()).contains("UTF-16"));
}
