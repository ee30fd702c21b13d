"""The use cases that the window and the command line share.

`Library` answers at once. `Bench` needs a vocabulary in memory, so the window keeps it in another
process; the slow jobs in the other modules take one as their first argument.
"""
