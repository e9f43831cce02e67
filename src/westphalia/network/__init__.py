"""A network over time, of any units: its variables, its periods' snapshots, and what was known when.

`temporal` has the network and `snapshot` one period of it. `frames` and `columns` make one from a user's tables.
`variable` says how a variable is declared, `transforms` and `centrality` make new ones, and `catalogue` finds them by
name. `as_of` is the only code that takes a value from an earlier period. Nothing here knows of states,
years or the graph.
"""
