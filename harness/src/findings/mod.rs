//! What the product finds in the two papers: Table 1, the claims and the study that reproduces them.
