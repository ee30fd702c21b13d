"""Making, editing, tidying and restoring profiles."""
