"""Files for other tools: text, DOT, LaTeX, Markdown and CSV."""
