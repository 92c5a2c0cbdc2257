"""Versioned storage of models, and the built-in ones."""

from atomunc_store.names import check_name

__all__ = ["check_name"]
