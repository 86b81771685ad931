"""A comparison's scores as LaTeX tables, which need no package."""

from shapeseek.workflow.tables.summary import Cell, Summary

# After \begin{document}, LaTeX turns \documentclass into the error message \@notprerr.
_BEGINNING = r"""% Compile this file by itself, or \input it in your own document.
\expandafter\ifx\csname @notprerr\endcsname\documentclass \def\shapeseekend{}\else
\documentclass{article}\pagestyle{empty}\def\shapeseekend{\end{document}}\begin{document}\fi
"""
# Names of methods and data sets hold no other special character, and all further text is our own.
_ESCAPES = str.maketrans({"_": r"\_", "–": "--", "`": ""})


def latex_tables(summaries: list[Summary]) -> str:
    """A file with one floating table for each data set."""
    return _BEGINNING + "".join(map(_table, summaries)) + "\n\\shapeseekend\n"


def _table(summary: Summary) -> str:
    lines = [" & ".join(["Method", *summary.measures]) + r" \\ \hline"]
    for method, cells in summary.rows.items():
        intervals = (rf"{{\tiny {cell.interval}}}" for cell in cells)
        lines += [" & ".join([method, *map(_score, cells)]) + r" \\[-2pt]", " & ".join(["", *intervals]) + r" \\[2pt]"]
    beginning = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.2}",
    ]
    caption = rf"\caption{{{' '.join([summary.caption, *summary.notes])}}}\medskip"
    tabular = [rf"\begin{{tabular}}{{l{'c' * len(summary.measures)}}} \hline", *lines, r"\hline", r"\end{tabular}"]
    return "\n".join(["", *beginning, caption, *tabular, r"\end{table}", ""]).translate(_ESCAPES)


def _score(cell: Cell) -> str:
    return (rf"\textbf{{{cell.score}}}" if cell.is_best else cell.score) + r"\rlap{$^*$}" * cell.differs
