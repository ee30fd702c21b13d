"""Vocabularies: the bundled ones, users' files, and which model has which."""
