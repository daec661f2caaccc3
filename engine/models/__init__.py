"""Fitted models, stored as plain data and evaluated without the libraries that trained them."""
