"""How good the tracks are that the constructor builds from raw video."""
