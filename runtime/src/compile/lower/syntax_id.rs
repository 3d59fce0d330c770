//! Tells the nodes of the syntax apart.

/// One expression, pattern or binding in the source.
///
/// The syntax does not number its nodes. A node is never freed or moved, so its address serves as its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SyntaxId(usize);

impl SyntaxId {
    pub fn of<Node>(node: &'static Node) -> Self {
        Self(std::ptr::from_ref(node).addr())
    }
}
