//! The protocols that come with Conclave.

use crate::Catalog;

/// Both papers' protocols, Conclave's own and the classics.
pub fn builtin() -> Catalog {
    let elections = conclave_builtin::elections().into_iter().fold(Catalog::new(), Catalog::with_family);
    conclave_builtin::others().into_iter().fold(elections, Catalog::with_extra)
}
