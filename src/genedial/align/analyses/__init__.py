"""The further questions that can be put to an alignment."""
