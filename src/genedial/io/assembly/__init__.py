"""Stage 5: several files, a gene map and a sample sheet as one study."""
