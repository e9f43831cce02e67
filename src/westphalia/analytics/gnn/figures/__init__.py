"""The figures of the three analyses, each from the tables that its analysis exports."""
