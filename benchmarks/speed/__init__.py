"""Times the course through the interfaces that people use, beside its peers."""
