"""Every use case, once. The window, the command line and `api.py` only ask and show.

`Library` answers at once. `Workspace` needs a vocabulary in memory, so the window keeps it in
another process; the slow jobs in the other modules take one as their first argument.
"""
