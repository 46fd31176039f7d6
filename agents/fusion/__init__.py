"""How the arbiter gets from evidence to a belief."""
