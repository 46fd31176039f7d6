"""How well errors in tracks are found and mended."""
