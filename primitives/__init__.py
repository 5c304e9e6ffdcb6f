"""The built-in operators, fitness functions and primitive sets. They are loaded as a user's files are."""
