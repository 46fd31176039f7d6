"""How many relations are found, whether a thing is held, and how many wrong spans are mended."""
