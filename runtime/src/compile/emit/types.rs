//! C's declarators, and the definitions of structs.

use super::Emitter;
use super::text::{escaped, indented};
use crate::compile::ir::{Space, Struct, StructKind, Type};
use rustc_hash::FxHashSet;
use std::fmt::Write;
use std::sync::Arc;

/// A definition of `offsetof`, since NVRTC has neither `stddef.h` nor `__builtin_offsetof`.
const OFFSETOF: &str = "\
#ifndef offsetof
#define offsetof(type, field) ((size_t)__INTADDR__(&((type*)0)->field))
#endif
";

/// The C names of a struct and of its fields.
pub struct StructNames {
    pub name: String,
    pub fields: Vec<String>,
}

impl Emitter<'_> {
    /// The C declaration of `name` as a `ty`. `name` may be empty, or start with `&` or `*`.
    pub(super) fn declaration(&mut self, ty: &Type, name: &str) -> String {
        let base = match ty {
            Type::Array(element, len) => {
                let name = if name.starts_with(['*', '&']) { format!("({name})") } else { name.into() };
                // C has no empty arrays. An empty array gets here only as the target of a pointer, through which
                // nothing is read.
                return self.declaration(element, &format!("{name}[{}]", (*len).max(1)));
            }
            Type::Pointer(to, space) => {
                let constness = if matches!(space, Space::ReadOnly | Space::Constant) { "const " } else { "" };
                return format!("{constness}{}", self.declaration(to, &format!("*{name}")));
            }
            Type::Scalar(scalar) => scalar.c_name().to_string(),
            Type::Struct(layout) => self.struct_names(layout).name.clone(),
        };
        let (marks, rest) = name.split_at(name.len() - name.trim_start_matches(['*', '&']).len());
        format!("{base}{marks} {rest}").trim_end().into()
    }

    pub(super) fn type_name(&mut self, ty: &Type) -> String {
        self.declaration(ty, "")
    }

    /// The names of a struct and of its fields. The first call defines it.
    pub(super) fn struct_names(&mut self, layout: &Arc<Struct>) -> &StructNames {
        if !self.structs.contains_key(layout) {
            let names = self.define_struct(layout);
            self.structs.insert(layout.clone(), names);
        }
        &self.structs[layout]
    }

    fn define_struct(&mut self, layout: &Struct) -> StructNames {
        // A field must not be named as the type of a later one, so those types are named first.
        layout.fields.iter().for_each(|field| drop(self.type_name(&field.ty)));
        let name = self.names.global(layout.name);
        let (mut fields, mut taken) = (Vec::new(), FxHashSet::default());
        for field in &layout.fields {
            let name = self.names.member(&field.name, &taken);
            taken.insert(name.clone());
            fields.push(name);
        }

        let mut members = String::new();
        let mut claims = vec![format!("sizeof({name}) == {} && alignof({name}) == {}", layout.size, layout.align)];
        let (mut end, mut align) = (0usize, 1);
        // C gives every member at least a byte, so fields of no size are left out. Any padding that such a field causes
        // is written out.
        for (field, field_name) in layout.fields.iter().zip(&fields).filter(|(field, _)| field.ty.size() > 0) {
            if field.offset > end.next_multiple_of(field.ty.align()) {
                let padding = self.names.member(&format!("padding_{end}"), &taken);
                let _ = writeln!(members, "unsigned char {padding}[{}];", field.offset - end);
            }
            let _ = writeln!(members, "{};", self.declaration(&field.ty, field_name));
            if field.offset > 0 {
                claims.push(format!("offsetof({name}, {field_name}) == {}", field.offset));
            }
            end = field.offset + field.ty.size();
            align = align.max(field.ty.align());
        }

        let alignment = if layout.align > align { format!("alignas({}) ", layout.align) } else { String::new() };
        let mut text = format!("struct {alignment}{name} {{\n{}}};\n", indented(&members));
        if layout.kind == StructKind::Named && layout.size > 0 {
            if claims.len() > 1 && !self.sections.structs.iter().any(|defined| defined == OFFSETOF) {
                self.sections.structs.push(OFFSETOF.into());
            }
            for claim in claims {
                let _ = writeln!(text, "static_assert({claim}, \"the host's layout of {}\");", escaped(layout.name));
            }
        }
        self.sections.structs.push(text);
        StructNames { name, fields }
    }
}
