"""The live link to SillyTavern: its folder, our extension, and the data file between them."""
