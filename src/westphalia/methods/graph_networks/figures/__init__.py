"""The figures of the three methods, each from the tables of its result."""
