"""What the readers of files say."""

_AS_NPZ = "which is the limit. Save so wide a table as npz."
_CORNER = "If they are labels, leave the corner cell empty."
_NEW_WORKBOOK = "Save the data as CSV, or copy them to a new workbook."
_RAREST = "{too_large}. Leave out its rarest rows or columns."

WORDS = {
    # Finding and opening
    "no_file": "There is no file {source}. Check its name and its folder.",
    "no_match": "No file matches {source}.",
    "folder": "{source} is a folder. Name a file in it.",
    "unreadable": "Cannot read {source}: {reason}.",
    "empty_file": "{source} is empty. Save the data in it first.",
    "no_data": "{source} has no lines of data under a header. Check that it was saved whole.",
    "gzipped": "{source} is gzipped, but only text can be read that way. Unpack it first.",
    "foreign_format": "{source} holds {kind}, which cannot be read. Save the data as CSV, xlsx or Parquet.",
    "misnamed": "{source} is named as a {claimed}, but it is a {kind}. Rename it to end in {suffix}, or save it again.",
    "idle_option": "{option:option} would have no effect on {source} ({kinds:join , }) read as {shape}. Leave it out.",
    "damaged_file": "{source} is cut short or damaged: it is not a whole {kind} ({reason}). Save it again.",
    "nul_byte": "it holds a NUL byte",
    "needs_pyreadstat": 'Reading {source}, a {kind}, needs an extra. Install it with: pip install "chimap[spss]"',
    "in_file": "{source}: {fault}",
    # Limits
    "file_too_large": "{source} comes to at least {length:bytes} when unpacked, and the limit for reading it whole is "
    "{limit:bytes}. {remedy}",
    "stream_instead": "Records of any length are streamed by `mca` and `crosstab`; save a table as Parquet, or as npz "
    "if sparse.",
    "new_workbook": _NEW_WORKBOOK,
    "sheet_too_large": "{source}, whose cells reach {corner}, {too_large}. " + _NEW_WORKBOOK,
    "frame_too_large": "The {lines:,} lines by {columns:,} columns of {source} {too_large}. Parquet and CSV records of "
    "any length are streamed by `mca` and `crosstab`.",
    "sparse_too_large": "The table of {height:,} rows by {width:,} columns in {source} " + _RAREST,
    "npz_too_large": "Unpacking {source} " + _RAREST,
    "line_too_long": "{source} has a line of more than {limit:bytes}, " + _AS_NPZ,
    "too_many_columns": "{source} has more than {limit:,} columns, " + _AS_NPZ,
    # Files that are read in batches
    "source_changed": "{source} has changed since the analysis began to read it. Run the analysis again.",
    "file_set": "The set of files at {source}",
    "dask_collection": "The Dask collection",
    "file_lacks_columns": "{source} lacks the {columns:named column}, which the first file has.",
    "file_adds_columns": "{source} has the {columns:named column}, which the first file lacks. Give every file the "
    "same columns, or name those to analyse.",
    "not_parquet": "{source} cannot be read as Parquet: {reason}",
    "damaged_parquet": "{source} is damaged after row {line:,}: {reason}. Write it again.",
    # Text and sheets
    "guessed_encoding": "{source} is not UTF-8, and was read as {encoding}. If its labels look wrong, set `encoding`.",
    "unknown_encoding": 'There is no encoding {encoding!r}. Try "utf-8", "utf-16" or "cp1252".',
    "stray_byte": "{source}, line {line} holds a byte that is not {encoding}. Set `encoding` to the one that the file "
    'was saved in, such as "cp1252" or "utf-16".',
    "bad_delimiter": '`delimiter` cannot be {delimiter!r}. Give one character, "tab" or "space".',
    "open_quote": "{source}, line {line} opens a quote that is never closed. Close it, or remove it.",
    "long_line": "{source}, line {line} has {count:count cell} where {width:,} are expected. Put quotes round any cell "
    "that holds the delimiter, or set `delimiter`.",
    "short_line": "{source}, line {line} has {count:count cell} where {width:,} are expected. If the file was cut "
    "short, save it again; otherwise complete the line, or delete it.",
    "other_sheets": "Read {source}, and not {sheets:named sheet}. Set `sheet` to choose.",
    "no_such_sheet": "{source} has no sheet {number}: sheets count from 1, and it has {sheets:named sheet}.",
    "two_readings": "{place} holds {cell:quote}, and the file does not show whether that is thousands or a fraction. "
    'Set `decimal` to "{other}" for thousands, or to "{mark}" for a fraction.',
    # Tables
    "no_sparse_table": "{source} holds no sparse table. Save one with scipy.sparse.save_npz.",
    "not_real": "{source} holds {kind} values, which are not counts. Save it as real numbers.",
    "nested_counts": "{source} holds lists or the like, not counts. Save only the table.",
    "one_column": "{source} has only one column, but a table has labels and two or more columns of counts. If its "
    "cells were not told apart, set `delimiter`.",
    "unlabelled_row": "A row has no label ({place}). Give it one, or delete it.",
    "unlabelled_column": "A column has no label above it ({place}). Give it one, or delete it.",
    "unfilled_lines": "Left out {labels:named {side}}, with nothing filled in.",
    "not_a_count": '{place} holds {cell:quote}, which is not a number{mark:if  with "{mark}" as the decimal mark}. '
    "Correct it.{others:if  The same goes for {others:count other cell}.}",
    "some_percentages": "Some cells are percentages, and {count:count is} not. Check that counts are not mixed in.",
    "text_column": "{place} holds text, which in a table only the first column may. Move it there if it labels the "
    "rows, or else delete it.",
    "records_for_table": "{source} looks like one line per {unit}, not a table of counts: {sign}. Name two variables "
    "as `row` and `column`: {ca}{mca:if \nTo analyse them all: {mca}}",
    "holds_text": "column {column:quote} holds text{alone:if  (if this is a table, delete that column)}",
    "labels_repeat": "the values in its first column repeat",
    "counts_for_header": "The first line of {source} holds {cells:list}, which look like counts and not a header. Add "
    "a line of column labels above them. " + _CORNER,
    "counts_for_labels": "The first column of {source}, {column:quote}, holds {cells:list}, which look like counts and "
    "not labels. Add a column of row labels before it. " + _CORNER,
    "numeric_header": "Took {columns:list} for column labels. If they are counts, add a header above them.",
    "numeric_labels": "Took column {column:quote} for row labels. If it holds counts, add a column of labels before "
    "it.",
    "answer_codes": "The rows are numbered and every cell is from 1 to 10, so the cells may be answer codes and not "
    "counts. If so, use `mca`: {command}",
    # Records
    "table_for_records": "{source} is a {kind}, which holds a table and not records. Analyse it with `ca`.",
    "nameless_first_column": "Column {number} of {source} has no name, yet its values repeat, so it does not label the "
    "lines. Give every column a name in the header.",
    "nameless_columns": "{source} leaves columns without a name, so they are called {columns:list}.",
    "same_name": "Columns {first} and {second} of {source} are both named {column:quote}. Rename one of them.",
    "blank_lines": "Left out the rows of {source} in which every cell is empty.",
    "totals_line": "Left out the line {row:quote}{row_place:if  ({row_place})}: it holds totals.",
    "declared_missing": "Read the codes that {source} declares missing in {columns:named column} as missing.",
    "read_as_missing": "Read {cells:list} among the numbers of column {column:quote} as missing.",
    "stray_word": "Column {column:quote} is read as text, since among its numbers it holds {cell:quote}"
    "{cell_place:if  ({cell_place})}. If it is a measurement, correct that cell or leave it empty.",
    "not_a_measurement": "{place} holds {cell:quote}, which is not a number. Correct it, or leave the cell empty.",
    "case_unclear": "Column {column:quote} holds {cells:list}, which differ only in letter case. Set `case` to "
    '"keep" if they are different levels, or to "merge" if they are one.',
    "merged_spellings": "In column {column:quote}, merged {cells:list} into {cells_kept:list}: they differ only in "
    'spacing, letter case or typography.{by_case:if  Set `case` to "keep" to keep letter case apart.}',
    "logged_table": "{source} is a table in the {kind} format, whose folder also holds files that its log has "
    "deleted. Load it with that format's own library, and give the frame.",
}
