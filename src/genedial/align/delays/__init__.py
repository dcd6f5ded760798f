"""The search, in one series, for genes that follow another gene with a delay."""
