"""Readers of tokenizer files. Each turns one format into a `Found`."""
