"""A question as a typed query: `typed` defines it, `parser` reads it, `executor` answers it."""
