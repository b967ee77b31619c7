"""From the work in the record to results and reports."""
