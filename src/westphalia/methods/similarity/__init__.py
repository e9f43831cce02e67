"""Similar units: vectors from their ties and their attributes, and what those vectors say."""
