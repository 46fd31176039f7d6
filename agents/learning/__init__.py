"""What a whole store teaches: derived from its tracks' looks and its standing decisions."""
