"""Tag names, rank their candidates and resolve references."""
