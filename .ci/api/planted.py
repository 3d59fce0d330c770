#!/usr/bin/env python3
"""Tests the check itself: it must find each planted break in a tiny crate, and pass each harmless change."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
from listing import Listing, breaks

# Each change is a module's source, in which `«old|new»` marks what differs between the two versions.
BREAKS = {
    "removed_function": "«pub fn f() {}|»",
    "hidden_function": "«|#[doc(hidden)]» pub fn f() {}",
    "removed_path": "pub struct S; pub mod prelude { «pub use super::S;|» }",
    "removed_foreign_name": "«pub use std::fmt::Debug;|»",
    "parameter_type": "pub fn f(_: «u32|u64») {}",
    "result_type": "pub fn f() -> Option<«u32|u64»> { None }",
    "receiver": "pub struct S; impl S { pub fn f(«&self|&mut self») {} }",
    "new_generic": "pub fn f<T«|, U»>() {}",
    "new_bound": "pub fn f<T«|: Copy»>(_: T) {}",
    "new_bound_on_impl": "pub struct S<T>(T); impl<T«|: Copy»> S<T> { pub fn f() {} }",
    "now_sized": "pub fn f<T«: ?Sized|»>(_: &T) {}",
    "now_unsafe": "pub «|unsafe» fn f() {}",
    "no_longer_const": "pub «const|» fn f() {}",
    "constant_type": "pub const C: «u32|u64» = 0;",
    "alias": "pub type A = «u32|u64»;",
    "private_field": "#[non_exhaustive] pub struct S { «pub|» a: u8 }",
    "new_field": "pub struct S { pub a: u8, «|pub b: u8» }",
    "new_private_field": "pub struct S(pub u8, «|u8»);",
    "now_non_exhaustive": "«|#[non_exhaustive]» pub enum E { A }",
    "new_variant": "pub enum E { A, «|B» }",
    "new_field_in_variant": "#[non_exhaustive] pub enum E { A { a: u8, «|b: u8» } }",
    "discriminant": "pub enum E { «A, B|B, A» }",
    "removed_repr": "«#[repr(C)]|» pub struct S(pub u8);",
    "removed_derive": "«#[derive(Clone)]|» pub struct S;",
    "no_longer_send": "pub struct S(«u8|*const u8»);",
    "send_needs_more": "pub struct S<T>(«Box|std::sync::Arc»<T>);",
    "associated_type": "pub trait T { type A; } impl T for u8 { type A = «u32|u64»; }",
    "new_required_method": "pub trait T { «|fn f(&self);» }",
    "removed_default": "pub trait T { fn f(&self) «{}|;» }",
    "new_supertrait": "pub trait T«|: Send» {}",
    "removed_supertrait": "pub trait T«: Send|» {}",
    "looser_method_of_open_trait": "pub trait T { fn f<U«: Copy|»>(); }",
    "now_sealed": "mod private { pub trait Sealed {} } pub trait T«|: private::Sealed» {}",
    "no_longer_dyn": "pub trait T { «|fn f() {}» }",
    "method_of_unnameable": "mod private { pub struct S; impl S { «pub|» fn f() {} } } pub fn f(_: private::S) {}",
}

HARMLESS = {
    "new_function": "«|pub fn f<T: Copy>() {}»",
    "renamed_parameter": "pub fn f(«_a|_b»: u8) {}",
    "moved_type": "mod «a|b» { pub struct S; } pub use «a|b»::S; pub fn f(_: S) {}",
    "named_lifetime": "pub trait T {} impl«|<'a>» T for &«|'a» u8 {}",
    "private_items": "«fn f() {}|» pub struct S(«u8|u16»); impl S { «pub(crate) fn g() {}|» }",
    "removed_bound": "pub fn f<T«: Copy|»>(_: T) {}",
    "bound_moved_to_where": "pub fn f<T«: Copy|»>(_: T) «|where T: Copy» {}",
    "field_of_non_exhaustive": "#[non_exhaustive] pub struct S { pub a: u8, «|pub b: u8» }",
    "variant_of_non_exhaustive": "#[non_exhaustive] pub enum E { A, «|B» }",
    "new_default": "pub trait T { fn f(&self) «;|{}» «|fn g(&self) {}» }",
    "method_of_sealed_trait": "mod private { pub trait Sealed {} } pub trait T: private::Sealed { «|fn f(&self);» }",
    "hidden_module": "#[doc(hidden)] pub mod private { «pub fn f() {}|» }",
}


def version(source: str, is_new: bool) -> str:
    first, *rest = source.split("«")
    return first + "".join(choice.split("|")[is_new] + after for choice, after in (part.split("»") for part in rest))


def api(is_new: bool) -> set[str]:
    source = "".join(f"pub mod {name} {{ {version(text, is_new)} }}\n" for name, text in (BREAKS | HARMLESS).items())
    with tempfile.TemporaryDirectory() as folder:
        rustdoc = Path(__file__).resolve().with_name("rustdoc-json")
        command = [str(rustdoc), "-", "--edition=2024", "--crate-type=lib", "--crate-name=planted", "--out-dir", folder]
        subprocess.run(command, input=source, text=True, check=True)
        return Listing(json.loads(Path(folder, "planted.json").read_text())).lines


def main() -> None:
    found = breaks(api(is_new=False), api(is_new=True))
    # An item without a public path has no module in its name.
    found = [line.replace("_::S::", "method_of_unnameable::S::") for line in found]
    flagged = {name for name in BREAKS | HARMLESS if any(f" {name}::" in line or f"<{name}::" in line for line in found)}
    problems = [f"missed: {name}" for name in BREAKS if name not in flagged]
    problems += [f"taken for a break: {name}" for name in HARMLESS if name in flagged]
    if problems:
        sys.exit("\n".join(problems))
    print(f"found {len(BREAKS)} planted breaks, and passed {len(HARMLESS)} harmless changes")


if __name__ == "__main__":
    main()
