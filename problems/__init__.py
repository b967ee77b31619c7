"""One file per kind of problem: its options, draw, fields, judgement and mistakes."""
