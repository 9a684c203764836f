"""What the readers of files say."""

_AS_NPZ = "which is the limit. Save so wide a table as npz."
_NEW_WORKBOOK = "Save the data as CSV, or copy them to a new workbook."
_RAREST = "{too_large}. Leave out its rarest rows or columns."

WORDS = {
    "not_a_path": "This needs a path, and not a {kind}. Give any options for reading it as arguments beside the path.",
    "bad_mapping": "`only` pairs each column with the values to read, and `recode` each sign with a number.",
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
    # Limits
    "file_too_large": "{source} comes to at least {length:bytes} when unpacked, and the limit for reading it whole is "
    "{limit:bytes}. {remedy}",
    "stream_instead": "Records of any length are streamed by `mca` and `crosstab`; save a table as Parquet, or as npz "
    "if sparse.",
    "new_workbook": _NEW_WORKBOOK,
    "frame_too_large": "The {lines:,} lines by {columns:,} columns of {source} {too_large}. Parquet and CSV records of "
    "any length are streamed by `mca` and `crosstab`.",
    "sparse_too_large": "The table of {height:,} rows by {width:,} columns in {source} " + _RAREST,
    "npz_too_large": "Unpacking {source} " + _RAREST,
    "line_too_long": "{source} has a line of more than {limit:bytes}, " + _AS_NPZ,
    "too_many_columns": "{source} has more than {limit:,} columns, " + _AS_NPZ,
    "sheet_too_large": "A sheet of {source} spans too many cells ({reason}). " + _NEW_WORKBOOK,
    # Files that are read in batches
    "source_changed": "{source} has changed since the analysis began to read it. Run the analysis again.",
    "file_set": "The set of files at {source}",
    "dask_collection": "The Dask collection",
    "file_lacks_columns": "{source} lacks the {columns:named column}, which the first file has.",
    "file_adds_columns": "{source} has the {columns:named column}, which the first file lacks. Give every file the "
    "same columns, or name those to analyse.",
    "not_parquet": "{source} cannot be read as Parquet: {reason}",
    "damaged_parquet": "{source} is damaged after row {line:,}: {reason}. Write it again.",
    "logged_table": "{source} is a table in the {kind} format, whose folder also holds files that its log has "
    "deleted. Load it with that format's own library, and give the frame.",
    # Text and sheets
    "guessed_encoding": "{source} is not UTF-8, and was read as {encoding}. If its labels look wrong, set `encoding`.",
    "unknown_encoding": 'There is no encoding {encoding!r}. Try "utf-8", "utf-16" or "cp1252".',
    "bad_delimiter": '`delimiter` cannot be {delimiter!r}. Give one character, "tab" or "space".',
    "open_quote": "{source}, line {line} opens a quote that is never closed. Close it, or remove it.",
    "long_line": "{source}, line {line} has {count:count cell} where {width:,} are expected. Put quotes round any cell "
    "that holds the delimiter, or set `delimiter`.",
    "short_line": "{source}, line {line} has {count:count cell} where {width:,} are expected. If the file was cut "
    "short, save it again; otherwise complete the line, or delete it.{lines:if  If lines only lack empty cells at "
    'their ends, set `cells` to "{lines}".}',
    "other_sheets": "Read {source}, and not {sheets:named sheet}. Set `sheet` to choose.",
    "no_such_sheet": "{source} has no sheet {number}: sheets count from 1, and it has {sheets:named sheet}.",
    "two_readings": "{place} holds {cell:quote}, and the file does not show whether that is thousands or a fraction. "
    'Set `decimal` to "{other}" for thousands, or to "{mark}" for a fraction.',
    "stray_byte": "{source}, line {line} holds a byte that is not {encoding}. Set `encoding` to the one that the file "
    "was saved in, such as {others:join , }.",
    "bad_cells": '`cells` is a range such as "A5:H26", and cannot be {value!r}.',
    # Tables
    "no_sparse_table": "{source} holds no sparse table. Save one with scipy.sparse.save_npz.",
    "not_real": "{source} holds {kind} values, which are not counts. Save it as real numbers.",
    "nested_counts": "{source} holds lists or the like, not counts. Save only the table.",
    "one_column": "{source} has only one column, but a table has labels and two or more columns of counts. If its "
    "cells were not told apart, set `delimiter`.",
    "unfilled_lines": "Left out {labels:named {side}}, with nothing filled in.",
    "some_percentages": "Some cells are percentages, and {count:count is} not. Check that counts are not mixed in.",
    "records_for_table": "{source} looks like one line per {unit}, not a table of counts. Name the variables to "
    "cross, as `row` and `column`: {ca}{table:if \nIf it is a table, use this command: "
    "{table}}{more:if \n`inspect` gives the command that analyses them all.}",
    "labels_repeat": "does not tell the rows apart",
    "counts_for_labels": "The first column of {source}, {column:quote}, holds {cells:list}, which look like counts "
    "and not labels. If they are counts, set `labels=False` to number the rows. If they are labels, name the column "
    "in `labels`.",
    "numeric_header": "Took {columns:list} for column labels. If they are counts, add a header above them.",
    "numeric_labels": "Took column {column:quote} for row labels. If it holds counts, set `labels=False`.",
    "text_column": "{columns:one Column|Columns} {columns:list 50} {columns:one holds|hold} text{place:if  "
    "({place})}, and not counts. Name {columns:one it|them} in `exclude_columns`, or in `labels` to label the rows, "
    "or give the range of the table as `cells`.{place:if  If each line is a case, name two variables as `row` and "
    "`column`, or use `mca`.}",
    "before_the_labels": "Left out {columns:named column}, to the left of the rows' labels. To analyse such a column, "
    "move it to the right of them.",
    "unlabelled_row": "A row has no label ({place}). Give it one, or give the range of the table as `cells`, or leave "
    'out every such row by setting `exclude_rows` to "".',
    "unlabelled_column": "A column has no label above it ({place}). Give it one, or name {columns:list} in "
    "`exclude_columns`, or give the range of the table as `cells`.",
    "counts_for_header": "The first line of {source} holds {cells:list}, which look like counts and not a header. If "
    "they are, set `header=False`, and if they are labels, `header=True`.",
    "not_a_count": '{place} holds {cell:quote}, which is not a number{mark:if  with "{mark}" as the decimal mark}. '
    "Correct it, name it in `na` if it stands for an empty cell, give its number in `recode`, or leave out its line "
    "with `exclude_rows` or `exclude_columns`.{others:if  The same goes for {others:count other cell}.}{kinds:if  The "
    "texts are {cells:list 8}.}",
    "cover_scale": "The cells of {source} are classes of cover, such as {cells:list}. Give each its number in "
    "`recode`.",
    "nothing_chosen": "No line of {source} has all the values that `only` names.",
    "unsaved_count": "The formula at {place} was saved without its value. Open the workbook in a spreadsheet, and "
    "save it again.",
    "numbered_rows": "No column of {source} holds labels, so its rows are numbered.",
    # Records
    "table_for_records": "{source} is a {kind}, which holds a table and not records. Analyse it with `ca`.",
    "nameless_first_column": "Column {number} of {source} has no name, yet its values repeat, so it does not label the "
    "lines. Give every column a name in the header.",
    "totals_line": "Left out the line {row:quote}{row_place:if  ({row_place})}: it holds totals.",
    "stray_word": "Column {column:quote} is read as text, since among its numbers it holds {cell:quote}"
    "{cell_place:if  ({cell_place})}. If it is a measurement, correct that cell or leave it empty.",
    "case_unclear": "Column {column:quote} holds {cells:list}, which differ only in letter case. Set `case` to "
    '"keep" if they are different levels, or to "merge" if they are one.',
    "nameless_column": "A column of {source} has no name, so it is called {column:quote}.",
    "same_name": "Several columns of {source} are named {column:quote}, so after the first they are called "
    "{columns:list}.",
    "declared_missing": "Read the codes that {source} declares missing as missing.",
    "read_as_missing": "Read {words:list} in {columns:named column} as missing. If it is an answer, set `na=[]`.",
    "merged_pair": "{cells:list} into {cell:quote}",
    "merged_spellings": "In column {column:quote}, merged {cell_pairs:join ; }{more:if , and so on for "
    "{more:count more level}}: they differ only in spacing, letter case or "
    'typography.{by_case:if  Set `case` to "keep" to keep letter case apart.}',
    "no_header": "The first line of {source} holds answers, so it was read as a case and the columns are numbered. If "
    "it is a header, set `header=True`.",
    "tally_below": "Left out the figures below the records of {source}, from line {line} on. If they are cases, name "
    "the whole range in `cells`.",
    "read_by_codes": "Read column {column:quote} as its codes, which run from {levels:join  to }.",
    "declared_weight": "Took column {column:quote} for the {noun} of each line, as the file declares. To analyse the "
    "lines unweighted, set `weighted=False`.",
    "unsaved_answers": "Column {column:quote} holds formulas that were saved without their values ({place}), which "
    "were read as missing. Open the workbook in a spreadsheet, and save it again.",
    "more_header": "Took {count:count more line} under the header of {source} for names, and not for answers. If only "
    "one line holds names, set `header=True`.",
    # Sheets of several tables
    "numbered_table": "{number}. {title:else (no title)}",
    "several_tables": "{source} holds {count:,} tables. {alike:if They have the same rows and columns, so you can add "
    'them up by setting `repeats` to "add". }Choose one with `table`, by its number or by words of its title:\n'
    "{tables:join \n}{more:if \n`inspect` lists the other {more:,}.}",
    "no_such_table": "In {source}, {count:count table} {count:one matches|match} {wanted:quote}. Set `table` to a "
    "number, or to words of one title.{tables:if \n}{tables:join \n}",
    "unclear_table": "That table of {source} has no header, or no labels that tell its rows apart. Give its range as "
    '`cells`, such as "{lines}".',
    "counts_of_pairs": "Each answer has several lines of figures. Read its {noun}.",
    "joined_stub": "Row labels repeat, so each was joined to that of its group, as in {row:quote}.",
    # Inspection
    "no_command": "No analysis fits: there are fewer than two variables.",
    "inspects_files": "`inspect` takes a path or a `File`, not a {kind}.",
    "one_of_tables": "The command analyses only one of the {count:,} tables. Set `table` to choose another.",
    "guessed_answer": "The command guesses the answer to this: {question}",
    "holds_negatives": "holds negative numbers",
    "numbers_with_gaps": "The command leaves out {columns:named column}, since a PCA can have no empty cells. Fill "
    "them in, or delete their lines, to analyse those numbers too.",
    "holds_words": "holds text",
    "several_units": "The rows are in different units, which column {column:quote} gives. Choose one with `only`.",
    "has_no_name": "has no name",
    "other_labels": "The first column does not label the rows, but {columns:list} can. Name {columns:one it|them} in "
    "`labels`.",
    "answering_command": "This command takes the likelier answer to each question: {command}",
    "one_grid": "The command maps one grid of tick boxes, which is a small part of the file. To analyse all the "
    "questions together, use `mca`.",
    "one_weight": "Columns {columns:list} could each be the weight, and the command takes one. Set `weights` to "
    "choose another.",
    "has_a_guess": "chimap can guess the answers.",
    "crosses_two": "The command crosses {row:quote} with {column:quote}, and adds up the lines of each "
    "pair{counts:if  by {counts:quote}}. Set `row`, `column` or `counts` to choose others.",
    "chooses_lines": "The command reads only some lines, since the others count the same cases again or in other "
    "terms. Set `only` to choose others.",
    "or_records": "If each line is a case, and not a row of counts, use this command: {command}",
    "or_table": "If the numbers are a table of counts, use this command: {command}",
    "undecodable": "The texts of {source} cannot be read as {tried:else the encoding that it declares}. Set "
    '`encoding` to the one that it was saved in, such as "cp1252", or save it again as Unicode or as CSV.',
    "holds_lists": "holds lists or the like",
    "about_table": "A table of {height:count row} by {width:count column}, with a total of {total}.",
    "about_records": "Records of {columns:count column}, with "
    "{lines:count line}{first:if  in the first batch, from which this was judged}.",
}
