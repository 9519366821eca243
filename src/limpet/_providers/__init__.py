"""Embedding models, and the choice among them."""
