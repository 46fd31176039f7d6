"""Who may change what, and the reducer that holds everyone to it."""
