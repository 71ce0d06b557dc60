"""CSV, TSV, JSON Lines and workbooks, read and written as rows of cells."""
