"""Showing the evidence behind an answer."""
