"""Turn a profile and its plan into what a destination imports. `writers.write` is the way in."""
