"""Finding a model's tokenizer, and trying a profile on its server."""
