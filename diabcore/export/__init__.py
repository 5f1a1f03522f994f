"""The report, the handout and the workbook."""
