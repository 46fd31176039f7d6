"""All the sessions of a store as one data set: its report, its grid and its classes."""
