"""Profiles, their history and the settings, on disk."""
