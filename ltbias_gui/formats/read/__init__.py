"""Import: any list that people have, told by its content. Start at `reader`."""
