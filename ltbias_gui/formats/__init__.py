"""Other programs' files: reading their lists and writing ours for them."""
