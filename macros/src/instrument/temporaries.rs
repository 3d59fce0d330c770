//! Finds the temporaries that added code must not drop earlier than the user's code does.

use crate::parse::unfold::bare;
use crate::resolve::paths::is_about_threads;
use syn::Expr;
use syn::visit::{self, Visit};

/// Whether `expr` leaves a temporary that lives until its statement ends. The temporary may be a shared array, whose
/// memory would be reused too soon if added code dropped it earlier.
pub fn leaves_temporary(expr: &Expr) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= match expr {
                Expr::Index(syn::ExprIndex { expr: used, .. })
                | Expr::Field(syn::ExprField { base: used, .. })
                | Expr::MethodCall(syn::ExprMethodCall { receiver: used, .. })
                | Expr::Reference(syn::ExprReference { expr: used, .. })
                | Expr::Match(syn::ExprMatch { expr: used, .. }) => may_give_array(used),
                _ => false,
            };
            if !self.0 {
                visit::visit_expr(self, expr);
            }
        }
    }
    let mut search = Search(false);
    search.visit_expr(expr);
    search.0
}

fn may_give_array(expr: &Expr) -> bool {
    use Expr::{Block, Call, If, Loop, Match, MethodCall, Path, Struct, Try, Tuple};
    match bare(expr) {
        Call(call) => !matches!(bare(&call.func), Path(path) if is_about_threads(path)),
        other => matches!(other, Block(_) | If(_) | Loop(_) | Match(_) | MethodCall(_) | Struct(_) | Try(_) | Tuple(_)),
    }
}

/// Whether the value of a `let` borrows a temporary, which then lives as long as the variables do.
pub fn borrows_temporary(value: &Expr) -> bool {
    fn is_temporary(expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Field(field) => is_temporary(&field.base),
            Expr::Reference(inner) => is_temporary(&inner.expr),
            Expr::Index(index) => matches!(bare(&index.expr), Expr::Call(_)),
            Expr::Path(_) | Expr::Unary(_) => false,
            _ => true,
        }
    }
    match bare(value) {
        Expr::Reference(reference) => is_temporary(&reference.expr),
        Expr::Tuple(tuple) => tuple.elems.iter().any(borrows_temporary),
        Expr::Struct(literal) => literal.fields.iter().any(|field| borrows_temporary(&field.expr)),
        _ => false,
    }
}
