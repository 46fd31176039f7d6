"""Answers teach: a store's embeddings, what is learnt from them, and how sessions hear of it."""
