"""Undoing label switching, so that each state has the same index in every draw."""
