"""The five agents. Each reads the memory and returns operations; none writes."""
