"""The state system: its members and their names and codes, and what the graph holds of them, year by year."""
