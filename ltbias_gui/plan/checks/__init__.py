"""Every way in which a plan can miss what the user meant. Each check yields problems."""
