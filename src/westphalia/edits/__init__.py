"""A user's edits to a source's rows: how they merge with a new release, and what else follows from them."""
