"""Races and failure cases, as cached functions that draw nothing."""
