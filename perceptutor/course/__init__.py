"""An assignment folder: its settings, roster, record and sheets."""
