"""Messages in, ranked clichés and counts out. `docs/mining.md` explains the ranking."""
