"""Phase methods and their models."""
