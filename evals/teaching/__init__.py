"""How well look-alikes find wrong labels, and name tracks from a few examples."""
