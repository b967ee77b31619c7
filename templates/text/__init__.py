"""Our own HTML as plain text, Markdown and LaTeX."""
