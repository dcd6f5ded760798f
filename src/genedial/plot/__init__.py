"""Figures. Each function draws one result on an ``ax``, made if none is given, and returns it."""
