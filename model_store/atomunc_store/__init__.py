"""Versioned storage of models, and the built-in ones."""
