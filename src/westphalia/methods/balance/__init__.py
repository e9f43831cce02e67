"""Signed networks: structural balance, camps, and the signs of the next period."""
