"""The semantic memory of Eq. 1 and the operations that change it. No model, no video."""
