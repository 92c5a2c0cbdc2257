"""Fitting, calibrating and exporting ensembles. Needs torch."""
