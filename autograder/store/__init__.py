"""The class record, which is the source of every file in an output directory, and the result cache."""
