"""Answers as text, LaTeX, Markdown, CSV and figures."""
