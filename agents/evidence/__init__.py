"""How the verifiers gather evidence about a claim."""
