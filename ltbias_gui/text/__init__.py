"""Words, inflections, languages, patterns, and the one matcher. No tokenizer is involved."""
