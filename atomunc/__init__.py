"""Molecular property predictions with per-atom uncertainty."""
