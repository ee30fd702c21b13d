"""Readers of the user's chat logs."""
