"""Several methods on several data sets, repeated, with statistics. docs/comparing.md describes them."""
