"""Classification trees with tested splits, groups of levels, surrogates and edits by hand."""
