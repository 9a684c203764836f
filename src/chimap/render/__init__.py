"""Draw a scene or a summary: Matplotlib, the HTML report, the workbook."""
