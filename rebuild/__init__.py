"""Rebuilds the weights that ship with atomunc."""
