"""Tables and figures as files, and the folders that hold a result."""
