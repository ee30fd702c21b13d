"""What the window and `check` say about a plan."""
