"""Every published figure, measured through the product's own code."""
