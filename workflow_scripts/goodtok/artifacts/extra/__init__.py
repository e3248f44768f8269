"""The tables, figures and pages that the paper does not have."""
