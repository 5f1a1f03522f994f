"""The report and its workbook."""
