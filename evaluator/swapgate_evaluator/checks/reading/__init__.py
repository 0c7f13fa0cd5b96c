"""How checks read an answer: its words, its JSON, and when two values say the same."""
