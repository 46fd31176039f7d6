"""Figure 1 of the paper: its state, nodes, routes and settings."""
