//! The few changes that make CUDA C into C++ for the host.

const SHIM: [&str; 4] = [
    include_str!("../shim/threads.h"),
    include_str!("../shim/numbers.h"),
    include_str!("../shim/undefined.h"),
    include_str!("../shim/addresses.h"),
];

/// The function through which Rust runs one thread.
pub const RUN_THREAD: &str = "shim_run_thread";

/// A whole C++ file, whose line numbers are those of `source` unless that has `#line` directives of its own.
pub fn translate(source: &str, entry: &str) -> String {
    let lines: Vec<String> = source.lines().map(translate_line).collect();
    format!(
        "{}#line 1 \"kernel.cu\"\n{}\n\
         extern \"C\" SHIM_UNCHECKED void {RUN_THREAD}(struct shim::Thread* shim_thread, void** shim_arguments) {{\n\
             shim::call({entry}, shim_thread, shim_arguments);\n\
         }}\n",
        SHIM.concat(),
        lines.join("\n"),
    )
}

fn translate_line(line: &str) -> String {
    if line.trim_start().starts_with("extern __shared__") {
        return "unsigned char* dynamic_shared = shim::self->dynamic_shared;".into();
    }
    if let Some(line) = shared_declaration(line) {
        return line;
    }
    // An empty `asm` only restrains NVRTC's optimiser, so its operands can be dropped.
    if ["asm volatile(\"\"", "asm(\"\""].iter().any(|empty| line.trim_start().starts_with(empty)) {
        return "asm volatile(\"\");".into();
    }
    // A kernel with C's linkage could take the place of a function of the C library, such as `exit`.
    inline_ptx(line).unwrap_or_else(|| line.replace("extern \"C\" __global__", "static"))
}

/// After a line such as `__shared__ float tile[4];`, adds the call that fills the array with garbage once a block.
fn shared_declaration(line: &str) -> Option<String> {
    let (declaration, rest) = line.split_once(';').filter(|_| line.trim_start().starts_with("__shared__ "))?;
    let name = declaration.split('[').next()?.rsplit([' ', '*']).next()?;
    Some(format!("{declaration}; shim::self->share(shim::self, &{name}, sizeof {name});{rest}"))
}

/// Turns `asm("cvt.f32.f16 %0, %1;" : "=f"(a) : "h"(b));` into `shim::ptx::cvt_f32_f16((a), (b));`.
fn inline_ptx(line: &str) -> Option<String> {
    let (before, rest) = line.split_once("asm(\"").or_else(|| line.split_once("asm volatile(\""))?;
    let (template, mut rest) = rest.split_once('"')?;
    // A block of PTX is named after the instruction for which it converts predicates.
    let mut names = template.split(';').filter_map(|statement| statement.split_whitespace().next());
    let converts = |name: &str| ["{", "setp", "selp"].iter().any(|it| name.starts_with(it));
    let instruction = names.find(|name| !template.starts_with('{') || !converts(name))?.replace('.', "_");
    let mut operands = Vec::new();
    loop {
        rest = &rest[rest.find(['(', ')'])?..];
        if let Some(after) = rest.strip_prefix(')') {
            return Some(format!("{before}shim::ptx::{instruction}({}){after}", operands.join(", ")));
        }
        let mut depth = 0;
        let end = rest.find(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth == 0
        })?;
        operands.push(&rest[..=end]);
        rest = &rest[end + 1..];
    }
}

#[test]
fn inline_ptx_becomes_a_call() {
    assert_eq!(translate_line(r#"  asm volatile("exit;" ::: "memory");"#), "  shim::ptx::exit();");
    let conversion = r#"asm("cvt.f32.f16 %0, %1;" : "=f"(a) : "h"(f(b))); return a;"#;
    assert_eq!(translate_line(conversion), "shim::ptx::cvt_f32_f16((a), (f(b))); return a;");
}
