"""The “Test on my server” panel."""
