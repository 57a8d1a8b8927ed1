"""Figures. Importing a module of this package imports matplotlib."""
