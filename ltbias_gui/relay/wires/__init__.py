"""The wire formats, one to a file."""
