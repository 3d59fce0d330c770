//! Kernels that index by data: ranges, gathers, scatters, trees with stacks, structs, shapes and divisions.
//!
//! Each piece mixes what it finds into `sum`. A thread writes only its own elements, but for atomics on `counts`.

use super::generate::Body;
use crate::random::Random;

const HELPERS: &str = "\
#[device]
pub fn mix(sum: u32, value: u32) -> u32 { sum.rotate_left(value % 7) ^ value }
#[device]
pub fn unravel(mut at: usize, lens: &[usize; 4]) -> [usize; 4] {
    let mut index = [0; 4];
    for axis in (0..4).rev() { index[axis] = at % lens[axis]; at /= lens[axis]; }
    index
}
#[device]
pub fn age(cell: &mut Cell, by: u32) { cell.age += by as u16; cell.speed[1] ^= cell.mass; }
";

pub fn body(random: &mut Random) -> Body {
    let mut statements = String::from("let mut sum = i as u32;\n");
    for _ in 0..=random.below(2) {
        let piece =
            random.pick(&[range, range, cursors, tree, shape, division, update, visit] as &[fn(&mut Random) -> String]);
        statements += &format!("{{\n{}\n}}\n", piece(random).replace("@k", "i"));
    }
    Body { input: "u32", output: "u32", helpers: HELPERS.into(), statements: statements + "out[i] = sum;" }
}

/// Uses the position `@k`, a `usize`.
fn visit(random: &mut Random) -> String {
    let visits = [
        "sum = mix(sum, x[@k]);",
        "sum += x[@k] * z[index[@k] as usize];",
        "sum += z[index[index[@k] as usize] as usize];",
        "let column = signed[@k];\nif column >= 0 { sum += x[column as usize]; }",
        "sum ^= x[signed[@k].max(0) as usize] + z[signed[@k].abs() as usize % n];",
        "let node = nodes[index[@k] as usize];\nsum += node.key ^ node.weights[1] as u32 ^ node.children[0];",
        "let at = index[@k] as usize;\nsum += nodes[at].key + nodes[at].weights[sum as usize % 2] as u32;",
        "sum = mix(sum, x[(sum ^ index[@k]) as usize % n]);",
        "counts.atomic_add(index[@k] as usize, x[@k]);",
        "let at = index[@k];\nif x[at as usize] % 2 == 0 { counts.atomic_add(at as usize / 2, sum); }",
        "let at = index[@k] as usize;\nif (x[at] as usize) < n { sum += z[x[at] as usize]; }",
        "let pair = &x[index[@k] as usize / 4 * 2..][..2];\nsum += pair[0] ^ pair[1];",
        "let at = index[@k] as usize;\nsum += z[at..at + 1].iter().sum::<u32>() + at as u32;",
        "let at = index[@k] as usize;\nsum += x[at] + z[at / 2..][..1][0];",
        "let at = if (index[i] as usize) < n { i } else { index[i] as usize };\nout[at] += x[@k];\nsum ^= out[i];",
        "let at = if (index[i] as usize) < n { i } else { index[i] as usize };\nout[at] = z[@k];\nsum ^= out[i];",
        "sum += x[@k] / (index[@k] + 1).min(9);",
        "out[i] = out[i] * 3 + z[index[@k] as usize];\nsum ^= out[i];",
    ];
    (0..=random.below(2)).map(|_| format!("{{ {} }}\n", random.pick(&visits))).collect()
}

/// A loop whose bounds come from data.
fn range(random: &mut Random) -> String {
    let mut inside = visit(random).replace("@k", "k");
    if random.one_in(4) {
        inside += &format!("if sum % 5 == 0 {{ {}; }}\nsum += 1;\n", random.word_of("break break return"));
    }
    let (step, last) = (random.word_of("1 1 2 3"), "(starts[i + 1] as usize)");
    match random.below(8) {
        0 | 1 => format!("for k in (starts[i] as usize..{last}).step_by({step}) {{\n{inside}}}"),
        2 => format!("for k in starts[i]..starts[i + 1] {{\nlet k = k as usize;\n{inside}}}"),
        3 => format!(
            "for k in signed[i].min(n as i32) - {step} + 1..starts[i] as i32 {{\nlet k = k as usize;\n{inside}}}"
        ),
        4 => format!(
            "let mut at = starts[i];\nwhile at < starts[i + 1] {{\nlet k = at as usize;\n{inside}at += {step};\n}}\nsum ^= at;"
        ),
        5 => format!("for round in 0..index[i] as usize / width {{\nlet k = round * width + i % width;\n{inside}}}"),
        6 => format!("for &k in &index[(starts[i] as usize).min({last})..{last}] {{\nlet k = k as usize;\n{inside}}}"),
        _ => format!("for k in 0..{} {{\n{inside}}}", random.word_of("n width 6.min(n)")),
    }
}

/// A merge of two ranges, or a search in one.
fn cursors(random: &mut Random) -> String {
    let ty = random.word_of("u32 i32 usize");
    let bounds = format!("let (mut a, mut a_end) = (starts[i] as {ty}, starts[i + 1] as {ty});");
    let walk = match random.one_in(2) {
        true => format!(
            "let (mut b, b_end) = (signed[i].min(3) as {ty}, index[i] as {ty});\nwhile a < a_end && b < b_end {{\n\
             let (p, q) = (x[a as usize], z[b as usize]);\nif p <= q {{ a += 1; }}\nif q <= p {{ b += 1; }}\nsum = mix(sum, p);\n}}"
        ),
        false => "while a < a_end {\nlet middle = a + (a_end - a) / 2;\n\
                  if x[middle as usize] < sum { a = middle + 1; } else { a_end = middle; }\n}"
            .into(),
    };
    format!("{bounds}\n{walk}\nsum ^= a as u32;")
}

/// A walk with a stack. Some read an element that nothing has pushed, and so need the zeros.
fn tree(random: &mut Random) -> String {
    let size = random.word_of("16 16 20 3");
    let start = random.pick(&[
        "let mut top = 1;",
        "stack[0] = index[i] / 4;\nlet mut top = 1;",
        "let mut top = 0;\nstack[top] = 0;\ntop += 1;",
        "stack[1] = 0;\nlet mut top = 2;",
        "let mut top = 3;",
    ]);
    let pop = random.pick(&["top -= 1;\nlet at = stack[top];", "let at = stack[top - 1];\ntop -= 1;"]);
    let push = random.pick(&[
        "stack[top] = node.children[0];\nstack[top + 1] = node.children[1];\ntop += 2;",
        "for child in node.children { stack[top] = child; top += 1; }",
        "stack[top] = node.children[1];\ntop += 1;\nif sum % 2 == 0 { stack[top] = node.children[0]; top += 1; }",
    ]);
    let peek = if random.one_in(4) { "sum += stack[top + 1];" } else { "" };
    format!(
        "let mut stack = [0u32; {size}];\n{start}\nwhile top > 0 {{\n{pop}\nlet node = nodes[at as usize];\n\
         sum = mix(sum, node.weights[0] as u32);\n{peek}\nif node.children[0] == 0 || (node.key ^ i as u32) % 4 == 0 {{ continue; }}\n{push}\n}}"
    )
}

/// An index from a shape and strides in the parameter.
fn shape(random: &mut Random) -> String {
    let step = "offset += rest % numbers.lens[axis] * numbers.strides[axis] as usize;\nrest /= numbers.lens[axis];";
    let skip = random.pick(&["", "", "if numbers.lens[axis] == 1 { continue; }", "if rest == 0 { break; }"]);
    let offset = match random.below(6) {
        0 => format!("for axis in (0..4).rev() {{\n{skip}\n{step}\n}}"),
        1 => format!("for axis in (0..numbers.rank).rev() {{\n{skip}\n{step}\n}}"),
        2 => format!("for axis in 0..numbers.rank {{\n{skip}\n{step}\n}}"),
        3 => "for (len, stride) in numbers.lens[..numbers.rank].iter().zip(&numbers.strides).rev() {\n\
              offset += rest % len * *stride as usize;\nrest /= len;\n}"
            .into(),
        4 => "offset = unravel(rest, &numbers.lens).iter().zip(numbers.strides).map(|(at, by)| at * by as usize).sum();".into(),
        _ => "let mut strides = [1; 4];\nfor axis in 1..4 { strides[axis] = strides[axis - 1] * numbers.lens[axis - 1]; }\n\
              for axis in (0..4).rev() { offset += rest / strides[axis] % 2; rest %= strides[axis]; }"
            .into(),
    };
    format!("let (mut rest, mut offset) = (i, 0usize);\n{offset}\nsum = mix(sum, x[offset]);")
}

/// Divides edge values of one type by a number of the launch.
fn division(random: &mut Random) -> String {
    let ty = random.word_of("u8 i8 u16 i16 u32 u32 i32 i32 u64 u64 i64 i64 usize");
    let divisor = random.pick(&[
        "numbers.divisor",
        "numbers.divisor",
        "(numbers.divisor | 1)",
        "(width * n)",
        "(numbers.divisor >> 33)",
        "@blocks",
    ]);
    let divide = |operation: &str| {
        format!("sum = mix(sum, (({}) as u64 % 0xffff_fffb) as u32);\n", operation.replace('b', "by"))
    };
    let operations: String =
        ["a / b", "a % b", "a.rem_euclid(b)"].into_iter().filter(|_| !random.one_in(3)).map(divide).collect();
    format!(
        "let by = {divisor} as {ty};\nlet near = (i / 5) as {ty};\nlet a = match i % 5 {{\n0 => {ty}::MAX - near,\n1 => {ty}::MIN + near,\n\
         2 => by.wrapping_mul(near),\n3 => by.wrapping_mul(near).wrapping_sub(1),\n_ => (x[i] as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) as {ty},\n}};\n{operations}"
    )
}

/// Changes fields of the thread's own struct.
fn update(random: &mut Random) -> String {
    let changes = [
        "cell.mass += sum;",
        "for axis in 0..3 { cell.place[axis] += cell.speed[axis]; }",
        "if cell.place[2] % 2 == 0 { cell.speed[2] = !cell.speed[2]; }",
        "cell.tag ^= cell.age as u8;",
        "age(cell, sum);",
        "cell.speed[sum as usize % 3] += 1;",
        "sum += cell.place[1];",
        "cell.place[0] = x[index[i] as usize];",
        "if cell.tag % 4 == 0 { return; }",
        "cell.place = cell.speed;",
    ];
    let changes: String = (0..2 + random.below(3)).map(|_| format!("{}\n", random.pick(&changes))).collect();
    format!("let cell = &mut cells[i];\n{changes}")
}
