//! The C text for what a program defines: a header for its users, and the functions that enter ML.

use weft_frontend::typed::{CType, Defined, Definition, Interface};

/// The first line of every header.
pub const BANNER: &str = "/* Written by weft. */\n";

/// The index that `WeftCalls.serve` takes as the order to close.
const CLOSE: i64 = -1;

/// MLton's names for C's types.
const TYPE_NAMES: [(&str, &str); 17] = [
    ("Bool", "int32_t"),
    ("Char8", "uint8_t"),
    ("Char16", "uint16_t"),
    ("Char32", "uint32_t"),
    ("Int8", "int8_t"),
    ("Int16", "int16_t"),
    ("Int32", "int32_t"),
    ("Int64", "int64_t"),
    ("Word8", "uint8_t"),
    ("Word16", "uint16_t"),
    ("Word32", "uint32_t"),
    ("Word64", "uint64_t"),
    ("Real32", "float"),
    ("Real64", "double"),
    ("CPointer", "void *"),
    ("Objptr", "unsigned char *"),
    ("Pointer", "unsigned char *"),
];

/// `library` is the library's name, if the program is one.
pub fn header(interface: &Interface, library: Option<&str>) -> String {
    let mut text = format!("{BANNER}#include <stdint.h>\n\n");
    text += "#ifndef WEFT_TYPES\n#define WEFT_TYPES\n";
    text.extend(TYPE_NAMES.map(|(name, ty)| format!("typedef {ty} {name}, {name}_t;\n")));
    for (name, scope) in [("PUBLIC", "default"), ("EXTERNAL", "default"), ("PRIVATE", "hidden")] {
        text += &format!("#ifndef {name}\n#define {name} {}\n#endif\n", visibility(scope));
    }
    text += "#endif\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
    if let Some(name) = library {
        text += &format!("void {name}_open(int argc, const char **argv);\n");
        text += &format!("void {name}_close(void);\n");
    }
    for definition in &interface.definitions {
        let storage = if let Defined::Variable(_) = definition.kind { "extern " } else { "" };
        let declared = format!("{storage}{};\n", declaration(&definition.kind, &definition.name));
        text += &match library.filter(|_| definition.is_private) {
            Some(name) => format!("#ifdef PART_OF_{}\n{declared}#endif\n", name.to_uppercase()),
            None => declared,
        };
    }
    text + "\n#ifdef __cplusplus\n}\n#endif\n"
}

/// The C source that defines every name in the header.
pub fn source(interface: &Interface, library: Option<&str>) -> String {
    let mut text = String::from(
        "#include <stdint.h>\n\
         void weft_call(int64_t, const char *, uint64_t *), weft_keep_result(void *);\n\
         void weft_open_library(int, const char **), weft_open_on_demand(void);\n",
    );
    let prologue = if library.is_some() { "weft_open_on_demand();" } else { "" };
    if let Some(name) = library {
        text += &format!(
            "void {name}_open(int argc, const char **argv) {{ weft_open_library(argc, argv); }}\n\
             void {name}_close(void) {{\n\
             uint64_t none; {prologue} weft_call({CLOSE}, \"{name}_close\", &none);\n}}\n"
        );
    }
    for (index, Definition { name, is_private, kind }) in interface.definitions.iter().enumerate() {
        // Named by a label, so that the compiler takes it for neither a built-in nor a macro.
        let declared = declaration(kind, &format!("defined{index}"));
        let scope = visibility(if *is_private { "hidden" } else { "default" });
        text += &format!("extern {declared} __asm__(\"{name}\") {scope};\n{declared}");
        let Defined::Function { params, result } = kind else {
            text += " = 0;\n";
            continue;
        };
        text += &format!(" {{\nuint64_t values[{}]; {prologue}\n", params.len().max(1));
        for at in 0..params.len() {
            text += &format!("__builtin_memcpy(&values[{at}], &x{at}, sizeof x{at});\n");
        }
        text += &format!("weft_call({index}, \"{name}\", values);\n");
        if let Some(result) = *result {
            let keep = if result == CType::Object { "weft_keep_result(result);" } else { "" };
            text += &format!(
                "{}result; __builtin_memcpy(&result, values, sizeof result); {keep}\nreturn result;\n",
                c_type(result)
            );
        }
        text += "}\n";
    }
    text
}

/// The names that the program defines, other than its private ones unless `with_private`.
pub fn symbols(interface: &Interface, library: Option<&str>, with_private: bool) -> Vec<String> {
    let own = interface.definitions.iter().filter(|found| with_private || !found.is_private);
    let lifecycle =
        library.into_iter().flat_map(|name| ["open", "close"].map(|verb| format!("{name}_{verb}")));
    own.map(|found| found.name.clone()).chain(lifecycle).collect()
}

fn visibility(scope: &str) -> String {
    format!("__attribute__((visibility(\"{scope}\")))")
}

fn declaration(kind: &Defined, name: &str) -> String {
    match kind {
        Defined::Variable(ty) => format!("{}{name}", c_type(*ty)),
        Defined::Function { params, result } => {
            let param = |(index, &ty)| format!("{}x{index}", c_type(ty));
            let params: Vec<_> = params.iter().enumerate().map(param).collect();
            let params = if params.is_empty() { "void".into() } else { params.join(", ") };
            format!("{}{name}({params})", result.map_or("void ".into(), c_type))
        }
    }
}

/// Ready for a name to follow.
fn c_type(ty: CType) -> String {
    match ty {
        CType::Bool => "int32_t ".into(),
        CType::Int(bits) => format!("int{bits}_t "),
        CType::Word(bits) | CType::Char(bits) => format!("uint{bits}_t "),
        CType::Real(32) => "float ".into(),
        CType::Real(_) => "double ".into(),
        CType::Pointer | CType::Object => "void *".into(),
    }
}
