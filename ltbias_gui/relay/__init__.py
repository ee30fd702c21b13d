"""A server in front of the model's own, which stops a profile's entries by rewinding."""
