"""What each column means: vocabulary, units, codes and identifiers."""
