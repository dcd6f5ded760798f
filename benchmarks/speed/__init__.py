"""One module per area of the product."""
