"""Arguments, output and exit codes. `docs/command-line.md` is the contract."""
