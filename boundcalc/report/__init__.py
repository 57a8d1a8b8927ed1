r"""Renderers: one document as text, LaTeX or Markdown; tables as CSV; curves as figures.

An answer is described once, as the blocks of `document`. In a block a `str` is text, which each
renderer escapes for its format, and a sympy expression is mathematics, which it typesets and breaks
into lines. No module here knows an engine.

>>> from boundcalc.report import latex, markdown, text
>>> from boundcalc.report.document import BigO, Paragraph
>>> from boundcalc.syntax import read_formula
>>> document = (Paragraph(("95% are ", BigO(read_formula("n^2")))),)
>>> print(text.render(document))
95% are O(n²)
>>> print(markdown.render(document))
95% are $O(n^{2})$
>>> print(latex.render(document))
{\smallskip\noindent\raggedright 95\% are $O(n^{2})$\par}
"""
