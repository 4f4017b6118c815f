//! Every scalar operation, at every type and on the values at its edges, gives what the interpreter gives.

use crate::support::*;

const INTEGERS: [i64; 17] = [
    0,
    1,
    -1,
    2,
    7,
    -7,
    127,
    -128,
    255,
    32767,
    -32768,
    0x7fff_ffff,
    -0x8000_0000,
    1 << 32,
    0x1234_5678_9abc_def0,
    i64::MAX,
    i64::MIN,
];
const REALS: [f64; 13] = [
    0.0,
    -0.0,
    0.5,
    1.5,
    2.5,
    -2.5,
    0.1,
    -99.9,
    1e300,
    5e-324,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// The body of a function of two `i64`s, `a` and `b`, which writes each result as eight bytes.
#[derive(Default)]
struct Body {
    text: String,
    /// The expression behind each result.
    shown: Vec<String>,
}

impl Body {
    fn bind(&mut self, ty: &str, expression: &str) -> String {
        let name = format!("v{}", self.text.len());
        self.text += &format!("{name}: {ty} = {expression}\n");
        name
    }

    fn show(&mut self, ty: &str, expression: &str) {
        let mut value = self.bind(ty, expression);
        if ty == "bool" {
            value = self.bind("i8", &format!("choose({value}, 1:i8, 0:i8)"));
        } else if ty.starts_with('f') {
            // Machines differ in which NaN they make.
            let is_number = self.bind("bool", &format!("feq({value}, {value})"));
            value = self.bind(ty, &format!("choose({is_number}, {value}, 12345.0:{ty})"));
        }
        self.text += &format!(
            "bytes_set(out, 0, 0)\nbytes_set(out, 0, {value})\nimport \"write\" (1:i32, out, 8)\n"
        );
        self.shown.push(format!("{ty} = {expression}"));
    }

    fn show_all(&mut self, ty: &str, operations: &str, args: &str) {
        operations.split(' ').for_each(|operation| self.show(ty, &format!("{operation}({args})")));
    }
}

fn integer_body(bits: u32) -> Body {
    let (mut body, ty) = (Body::default(), &format!("i{bits}"));
    let [x, y] = ["a", "b"].map(|arg| {
        if bits == 64 { arg.into() } else { body.bind(ty, &format!("truncate({arg})")) }
    });
    let (least, most) = (i64::MIN >> (64 - bits), i64::MAX >> (64 - bits));
    for y in [0, 1, -1, 7, 8, least, most]
        .map(|constant| format!("{constant}:{ty}"))
        .into_iter()
        .chain([y])
    {
        for args in [format!("{x}, {y}"), format!("{y}, {x}")] {
            body.show_all(ty, "add sub mul and or xor", &args);
            body.show_all(
                "bool",
                "eq ne slt sle ult ule add_overflows sub_overflows mul_overflows",
                &args,
            );
        }
        let amount = body.bind(ty, &format!("and({y}, {}:{ty})", bits - 1));
        body.show_all(ty, "shl lshr ashr", &format!("{x}, {amount}"));
        // Neither 0 nor -1 is always a legal divisor.
        let next = body.bind(ty, &format!("add({y}, 1:{ty})"));
        let is_illegal = body.bind("bool", &format!("ule({next}, 1:{ty})"));
        let divisor = body.bind(ty, &format!("choose({is_illegal}, 3:{ty}, {y})"));
        body.show_all(ty, "sdiv srem udiv urem", &format!("{x}, {divisor}"));
    }
    body.show_all(ty, "leading_zeros trailing_zeros pop_count", &x);
    if bits < 64 {
        body.show_all("i64", "sign_extend zero_extend", &x);
    }
    body.show_all("f32", "int_to_float", &x);
    body.show_all("f64", "int_to_float", &x);
    let cell = body.bind(&format!("ref({ty})"), &format!("ref_new({x})"));
    for operation in [
        format!("ref_fetch_add({cell}, 1:{ty})"),
        format!("ref_compare_swap({cell}, 0:{ty}, 9:{ty})"),
    ] {
        body.show(ty, &operation);
        body.show(ty, &format!("ref_get({cell})"));
    }
    let cases = [-128, -1, 0, 1, 2, 3, 4, 7, 127];
    let arms = cases
        .map(|case: i32| format!("{} => k{}", case as u64 & (u64::MAX >> (64 - bits)), case + 128))
        .join(", ");
    body.text += &format!("switch {x} {{ {arms}, _ => other }}\nother: jump merge(99)\n");
    body.text.extend(cases.map(|case| format!("k{}: jump merge({case})\n", case + 128)));
    body.text += "merge(case: i64):\n";
    body.show("i64", "add(case, 0)");
    body
}

fn real_body(bits: u32) -> Body {
    let (mut body, ty) = (Body::default(), &format!("f{bits}"));
    let [x, y] = ["a", "b"].map(|arg| {
        let wide = body.bind("f64", &format!("bitcast({arg})"));
        if bits == 64 { wide } else { body.bind(ty, &format!("float_resize({wide})")) }
    });
    body.show_all(ty, "fadd fsub fmul fdiv", &format!("{x}, {y}"));
    body.show_all("bool", "feq flt fle", &format!("{x}, {y}"));
    body.show_all(ty, "fneg fabs fsqrt ffloor fceil ftrunc fnearest", &x);
    body.show_all(if bits == 64 { "f32" } else { "f64" }, "float_resize", &x);
    // A fused multiply-add would round once, not twice.
    let product = body.bind(ty, &format!("fmul({x}, {y})"));
    body.show(ty, &format!("fsub({product}, 0.01:{ty})"));
    let size = body.bind(ty, &format!("fabs({x})"));
    let fits = body.bind("bool", &format!("flt({size}, 127.0:{ty})"));
    let small = body.bind(ty, &format!("choose({fits}, {x}, 0.0:{ty})"));
    ["i8", "i16", "i32", "i64"].iter().for_each(|int| body.show_all(int, "float_to_int", &small));
    body
}

/// Runs the body on every pair of the values.
fn check(body: &Body, values: &[i64]) {
    let table: String = values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .map(|byte| format!("\\x{byte:02x}"))
        .collect();
    let (count, pairs) = (values.len(), values.len().pow(2));
    let program = format!(
        "const table = \"{table}\":vector(i64)
        fun main() {{ call each(0) ret done  done: import \"weft_exit\" (0:i32) unreachable }}
        fun each(n: i64) {{
          more: bool = slt(n, {pairs})  switch more {{ true => step, false => stop }}
        stop: return()
        step:
          i: i64 = udiv(n, {count})  j: i64 = urem(n, {count})
          a: i64 = seq_get(table, i)  b: i64 = seq_get(table, j)
          out: array(i8) = seq_new(8)
          {}
          next: i64 = add(n, 1)  call each(next)
        }}",
        body.text
    );
    let sandbox = Sandbox::with(&[("all.cps", &program)]);
    let expected = sandbox.weft("run all.cps --backend interp -O0").exits(0).stdout;
    assert_eq!(expected.len(), pairs * body.shown.len() * 8);
    for arch in sandbox.runnable() {
        for (backend, level) in
            BACKENDS.iter().flat_map(|backend| [0, 1, 2].map(|level| (backend, level)))
        {
            let words =
                format!("run all.cps --verify --target {arch} --backend {backend} -O{level}");
            let found = sandbox.weft(&words).exits(0).stdout;
            assert_eq!(found.len(), expected.len(), "{words}");
            for (index, (found, expected)) in found.chunks(8).zip(expected.chunks(8)).enumerate() {
                let (pair, result) =
                    (index / body.shown.len(), &body.shown[index % body.shown.len()]);
                assert_eq!(
                    found,
                    expected,
                    "{words}: {result} on {:#x}, {:#x}",
                    values[pair / count],
                    values[pair % count]
                );
            }
        }
    }
}

#[test]
fn narrow_integers() {
    [8, 16].into_iter().for_each(|bits| check(&integer_body(bits), &INTEGERS[..11]));
}

#[test]
fn wide_integers() {
    [32, 64].into_iter().for_each(|bits| check(&integer_body(bits), &INTEGERS));
}

#[test]
fn reals() {
    [32, 64]
        .into_iter()
        .for_each(|bits| check(&real_body(bits), &REALS.map(|real| real.to_bits() as i64)));
}
