"""What the checks of tables, records and labels say."""

_OTHERS = "{others:if  {others:count other cell} cannot be used either.}"

WORDS = {
    # Labels
    "not_a_label": "A {noun} is named by its label, not by a {kind}.",
    "repeated_labels": "Each {noun} needs a label of its own, but {labels:list} {labels:one labels|label} more than "
    "one. {remedy:else Rename them, or add them together.}{option:if  To go on without them, name them in "
    "{option:option}.}",
    "set_repeats": 'Set `repeats` to "add" to add them together, or to "keep" to keep them apart.',
    "unmatched_labels": "{noun:capital}s are matched by label, and {owner}{lacking:if  lacks {lacking:list}}"
    "{lacking:if {extra:if  and}}{extra:if  has the unknown {extra:list}}.",
    "label_count": "{option:option} holds {count:,} labels for {wanted:count {side}}.",
    "several_match": "{pattern:quote} matches {labels:list}, and only one {noun} can be named here.",
    "mask_length": "A mask needs True or False for each of the {wanted:count {noun}}, but it has {count:,}.",
    "mask_needs_labels": "A mask needs records that are held in memory, each with a label of its own. Name the lines "
    "instead.",
    # Cells
    "cell_at": "Row {row:quote}, column {column:quote}{place:if  ({place})}",
    "column_at": "Column {column:quote} ({place})",
    "negative_cell": "{place} holds {number:g}, but {noun}s cannot be negative."
    + _OTHERS
    + "{table:if  If its column holds no counts, name it in `exclude_columns`.}"
    + "{file:if  If some lines hold other measures, choose those to read with `only`.}",
    "infinite_cell": "{place} holds {number:g}, but cells must be finite." + _OTHERS,
    "text_cell": "{place} holds {cell:quote}, which is not a number." + _OTHERS,
    "empty_cell": '{place} is empty. Fill it in, or set `empty` to "zero" when reading the file if empty cells mean 0, '
    "or leave out its line with `exclude_rows` or `exclude_columns`." + _OTHERS,
    "missing_cell": "{place} is missing. Fill it in, with fillna(0) if missing cells mean 0." + _OTHERS,
    # Tables
    "not_two_way": "A table has rows and columns, but this {kind} has {count:count dimension}. Give a frame, a two-way "
    "array or a path.",
    "ragged_table": "The rows of the table differ in length. Give each a cell for every column.",
    "frame_of_records": "Columns {columns:list} hold text, so these are records, not a table of counts. Make the table "
    "with `crosstab`, or analyse them with `mca`.",
    "dask_table": "Of the analyses of a table, only `ca` takes a Dask collection. Compute it first.",
    "blocks_not_parquet": "A table is read in blocks only from Parquet, and {source} is not Parquet.",
    "option_in_blocks": "{option:option} would have no effect on {source}, which is read in blocks and must be a "
    "plain table of numbers. Leave it out.",
    "blocks_differ": "Blocks differ in their columns: {first:list} against {second:list}.",
    "dense_too_large": "The table as a dense array {too_large}. Take the rows and columns of interest first.",
    "all_zero": "Every cell of the table is 0, so there is nothing to analyse.",
    "table_too_small": "The table has {height:count row} and {width:count column} to analyse, but needs at least 2 of "
    "each that are not empty, totals or supplementary.",
    "bad_sample_size": "`sample_size` must be a positive number, not {value!r}.",
    "empty_lines": "Left out {labels:named {side}}: {labels:one it is|they are} empty.",
    "empty_supplementary": "Left out {labels:named supplementary {side}}: {labels:one it is|they are} empty.",
    "many_empty_rows": "Left out {count:count empty row}, the first being {rows:list}.",
    "total_left_out": 'Left out {labels:named {side}}: it is the sum of the other {side}s. Set `totals` to "keep" to '
    "analyse it.",
    "total_dropped": 'Left out {labels:named {side}}: it is named as a total. Set `totals` to "keep" to analyse it.',
    "false_total": "{side:capital} {label:quote} looks like a total, but it is not the sum of the other {side}s. Set "
    '`totals` to "drop" to leave it out, or to "keep" to analyse it.',
    "new_table": "the table of new {side}s",
    "unlabelled_new_table": "Without labels, {owner} needs {wanted:count {side}}, but it has {count:,}.",
    "no_profile": "No profile can be made of the empty {labels:named {side}}. Leave out empty lines.",
    "crossed_with_itself": "The row ({row:quote}), the column ({column:quote}) and any counts must all differ.",
    "missing_crossed": "Missing answers to {variables:named variable} are counted as the level {level}. Set `missing` "
    'to "drop" to leave them out.',
    "anndata_not_held": "This AnnData object holds no matrix X in memory. Call its to_memory(), or give one of its "
    "layers as a table.",
    # Records
    "many_files": "{source} names many files, and this analysis holds its data in memory. Name one.",
    "dask_records": "Of the Dask collections, only a frame holds records, and not for `famd`, `pca` or `cca`.",
    "not_records": "Records are a frame or a path, and this {kind} cannot be made a frame.",
    "nested_answers": "Column {column:quote} holds lists or the like, not answers. Leave it out.",
    "extreme_scale": "Column {column:quote} holds numbers too {size} to analyse: the largest in size is {largest:g}, "
    "and must be from 1e-100 to 1e+100. Give it in other units.",
    "missing_value": "{place} is missing. {remedy}",
    "fill_or_drop": 'Fill it in, or set `missing` to "drop".',
    "counts_and_weights": "Give `counts` or `weights`, not both. Where lines have both, their product can be the "
    "weights.",
    "weights_in_chunks": "For records that are read in chunks, `counts` and `weights` must name a column.",
    "weight_count": "There are {count:,} {noun} for {lines:,} lines.",
    "empty_weight": '{place} is empty, but every line needs a {noun}. Give it one, or set `missing` to "drop" to '
    "leave such lines out.",
    "joined_in_chunks": "Only records that are held in memory can have several columns as `row` or `column`. Name one.",
    "platform_columns": "Left out {columns:named column}, which the survey platform recorded or in which people wrote "
    "their own words. To analyse any, name it in `columns`.",
    "added_slices": "Each cell would add up the lines of every level of {column:quote}, {totals:else which are "
    "different measures}. Choose the lines to read, {file:if by setting `only` to {choice:quote}}{frame:if such as "
    "those with {level:quote}}.",
    "of_which_total": "of which {level:quote} counts the others again",
    "added_times": "Each cell adds up the lines of every level of {column:quote}.{file:if  To map one, set `only` to "
    "{choice:quote} or the like.}",
    "no_lines": "No line takes part in the analysis: there are none, or the weight of each is zero.",
    "no_complete_lines": "No line takes part in the analysis: every one has a missing answer.",
    "incomplete_lines": "Left out {count:count line} with a missing answer.",
    "unused_levels": "Left out the {cells:named level}, which no line in the analysis has.",
    "constant_answers": "Left out {variables:named variable}: every line gives the same answer.",
    "unseen_levels": "Variable {column:quote} has the {cells:named level}, which the analysis never saw. Correct it, "
    'or set `unseen` to "ignore" in this call, to place such lines by their other answers.',
    "burt_too_large": "The Burt table {too_large}. Analyse fewer variables, or hold the records in memory.",
    "blank_lines": "Left out {count:count line} with no answer at all.",
    "not_finite": "{place} holds {cell:quote}, which is not a finite "
    "number.{file:if  Correct it, or name it in `na` if it means missing.}",
    "other_coding": "In the new data, no level of {columns:named variable} is one that the analysis saw, such as "
    "{levels:list 3}. Code the answers as they were coded then.",
    # Classes
    "bins_not_mapping": '`bins` maps each variable to its classes, as in {{"age": 4}}.',
    "bins_not_analysed": "Column {column:quote} has `bins` but is not analysed. Add it to `columns`.",
    "bad_bins": "The `bins` of {column:quote} must be a number of classes from 2 up, or 3 or more rising edges.",
    "quantiles_in_chunks": "Quantiles of {column:quote} need all its values at once. Give the edges of its classes.",
    "nothing_to_bin": "Column {column:quote} holds no numbers to make classes of.",
    "outside_bins": "Column {column:quote} holds {number:g}, outside its classes from {low:g} to {high:g}. Widen them; "
    "an outer edge may be inf.",
    # Columns that may not be what they are taken for
    "forgotten_counts": "Column {column:quote} looks like the number of cases on each line. If it is, set `counts` to "
    "{column:quote}. If it is a question, rename it, or in `mca` name it in `categorical`.",
    "lines_are_cells": "The lines were counted, and the counts hardly differ. So each line may be a "
    "cell of a table, and not a case. If so, name the column that holds its number in `counts`.",
    "forgotten_weights": "Column {column:quote} is analysed as a variable. If it weighs the lines, name it in "
    "`weights`.",
    "table_for_answers": "Every column holds numbers that differ from line to line, so these look like a table and not "
    "like answers. Analyse counts with `ca` and measurements with `pca`, or name codes in "
    "`categorical`.",
    "many_values": "has {count:,} different values in {lines:,.0f} lines",
    "many_numbers": "holds {count:,} different numbers{fractions:if , with fractions}",
    "identifier": "{columns:one Column|Columns} {columns:list 50} "
    "{columns:one looks like an identifier|look like identifiers}. Name {columns:one it|one} in `row_labels` to label "
    "the lines, or in `exclude` to leave it out.",
    "not_categorical": "Column {column:quote} {sign}, so it looks like an identifier, free text or a "
    "measurement{others:if  (likewise {others:list 50})}. Name it "
    "{weighs:if in `weights` or `counts` if it weighs the lines, }in `row_labels` to label the lines, in `exclude` to "
    "leave it out, "
    "{mca:if in `numeric` to correlate it with an MCA's dimensions, in `bins` to make classes of it, }"
    "or in `categorical` to analyse it as it is."
    "{mostly:if  For measurements use `famd` or `pca`, and for a table of counts `ca`.}"
    "{others:if  `inspect` gives a command that fits the file.}",
    "many_codes": "Took each of the many values in {columns:named column} for a category. Name an identifier, a date "
    "or free text in `exclude`, a measurement in `numeric` or `bins`, a number of cases in `counts`, and a true "
    "question in `categorical`.",
    "open_answers": "Few lines share an answer in {columns:named column}, as with names or comments, and each answer "
    "was taken for a category. Name free text in `exclude`, and a true question in `categorical`.",
    "like_free_text": "{sign}, as free text does",
    "of_platform": "is recorded by the survey platform",
    "no_values": "is empty",
    "few_values": "has few values",
    "many_dates": "holds {count:,} different dates",
    "word_among_numbers": "{place} holds {cell:quote} among numbers. Correct it, "
    "{file:if name it in `na` if it means missing, }or name the column in `categorical`.",
    # Sampling designs
    "empty_key": "{place} is empty, and every line needs its {option:option}.",
    "design_by_name": "{option:option} takes the name of a column. Add the values to the records as one.",
    "strata_of_counts": "With `counts`, `strata` needs `unit`, since a line does not stand for one unit.",
    "one_unit": "All the lines belong to one `unit`, so nothing shows how units vary.",
    "from_units": "from {count:,} different {unit:quote} on {lines:count line}{weighted:if , weighted}.",
    # The environment
    "the_environment": "the environment{source:if  ({source})}",
    "extra_sites": "Left out {count:count line} of the environment, for which the table has no site.",
    "sites_in_order": "The sites have no labels, so the table and the environment were matched line by line.",
    "omit_sites": "To go on without the sites that it lacks, name them in `exclude_rows`.",
    "sites_across": "The sites of the environment are the columns of the table, and must be its rows. {file:if For a "
    "file, set `transpose=True`. }For a frame, give its transpose.",
    "unlabelled_sites": "Sites are matched by label, and no column of {owner} holds labels such as {labels:list 3}. "
    "Add one, or name it in `row_labels`. If the table has no labels either, the two need as many lines each.",
    "environment_or_constraints": "Give an environment, or name in `constraints` the columns of the table that "
    "explain the others.",
    "self_constrained": "{names:list} would be both species and environment. If one table holds both, give it once "
    "and name the `constraints`. Otherwise choose another sheet for the environment.",
    "interaction_alone": "The interaction {name:quote} holds a categorical variable, so {names:list} must be in the "
    "model too.",
    # Bases, nets, totals and percentages
    "named_as": "is named as {kind}",
    "adds_up": "is the sum of {count:,} other lines",
    "numbers_lines": "only tells the rows apart",
    "beside_the_whole": "stands beside shares that make a whole without it",
    "holds_fractions": "holds fractions beside whole numbers",
    "stands_apart": "stands among columns that hold no counts",
    "hardly_varies": "is never small, unlike the other columns",
    "is_larger": "is far larger than the other columns",
    "has_another_name": "is named and filled unlike the other columns",
    "is_constant": "has the same number in every row",
    "may_be_measurement": "The {labels:named {side}} {labels:one holds|hold} {share:.0%} of the total. Name any "
    "{side} that only describes the others, and counts nothing, in {option:option}.",
    "not_additive": "does not add up to the totals, as the other columns do",
    "line_of_gaps": "The {labels:named {side}} may count those who gave no answer, and holds {share:.0%} of the "
    "total. To leave it out, name it in {option:option}.",
    "holds_years": "holds years",
    "lines_left_out": 'Left out {labels:named {side}}: {why}. Set `totals` to "keep" to analyse every line.',
    "are_bases": "a base is the number of people asked",
    "are_nets": "a net or a subtotal counts the people of other lines again",
    "are_subtotals": "a subtotal is the sum of other lines",
    "are_totals": "a total counts the people of the other lines again",
    "are_parts": 'a line called "of which" counts some of those of another line again',
    "are_statistics": "a statistic is no count",
    "percentages_of_base": "The cells are percentages, and were turned into counts by their base.",
    "percentages": "Each {side} sums to {whole}, so the cells look like percentages{shares:if  or shares}: the "
    "{side}s' real masses are lost, and each weighs the same. Use the counts if you have them, or give the number of "
    "people behind each {side} as `base`.",
    "not_percentages": "With a base the cells are percentages, but one is {number:g}. If they are counts, leave out "
    "`base`.",
    "bad_base": "`base` must be a positive number, a Series of them by column or by row, or the label of a line, not "
    "{value!r}.",
    "unmatched_base": "`base` needs a number for every column or for every row, and has them for {labels:list}.",
    "banner": "The {side}s are a banner of several questions, which counts each person {times:.1f} times. The test "
    "counts them once.",
    "column_reason": "{column:quote} {reason}",
    "not_counts": "Not every column holds counts: {reasons:join ; }{more:if ; and {more:,} more}. Name {columns:one "
    'it|them} in `exclude_columns`, or set `totals` to "keep" to analyse every line.',
    "answer_codes": "The cells are small whole numbers on many rows, so they may be records of answer "
    "codes and not counts. If so, name two variables as `row` and `column`, or use `mca`.",
    "may_be_total": "The {labels:named {side}} may count the cases of the other {side}s again, as a total or a base "
    "does. If so, name {labels:one it|them} in {option:option}.",
    # Tick boxes and lists of answers
    "lists_answers": 'lists several answers in a cell, with "{separator}" between them',
    "several_answers": 'Cells of {columns:named column} list several answers. In `mca`, set `split` to "{separator}" '
    "to make a variable of each answer. Or name the column in `exclude` to leave it out, or in `categorical` to take "
    "each combination for a level.",
    "nothing_to_split": 'No analysed column lists answers with "{separator}" between them. Correct `split`, or leave '
    "it out.",
    "bad_separator": '`split` is what stands between the answers in a cell, such as ";", and cannot be {value!r}.',
    "crossed_lists": "Cells of column {column:quote} list several answers, and each combination was counted as one. "
    'To count each answer, name it as `column` and set `split` to "{separator}".',
    "bad_grid": '`grid` says how columns are named, with {{row}}, {{column}} or both, as in "Q14_{{row}}_{{column}}". '
    "It cannot be {value!r}.",
    "no_grid": 'No two columns are named or labelled as in "{template}".{guess:if  Did you mean "{guess}"?} The '
    "columns are {names:list}.",
    "needs_ticks": "For tick-box questions, give `grid`; or `row` with `ticks`; or `row` and `column` with `split`.",
    "too_many_ticks": "The {boxes:,} boxes of {lines:,} lines {too_large}. Name fewer columns.",
    "no_ticks": "No box is ticked. Name the values that are ticks in `ticked`.",
    "uneven_bases": "Some columns were put to more of one row's people than of another's, which the counts mistake "
    "for an association. Set `percentages=True` to map the percentages of those asked.",
    "fractional_people": "Column {column:quote} holds fractions, so it cannot count respondents. Name it in `weights`.",
    "not_ticks": "{columns:one Column|Columns} {columns:list} {columns:one holds|hold} {cells:list}, and nothing says "
    "whether that is a tick. Name the values that are in `ticked`, or name other columns.{boxes:if  Those that hold "
    "only ticks are {boxes:list 12}.}",
    "unsplit_grid": 'The cells of the grid list several answers. Set `split` to "{separator}".',
    "unit_of_ticks": "Ticks are tested by their respondents. Leave out `unit`, or name the column that identifies "
    "them.",
    "forgotten_unit": "Each line was taken for a respondent, but column {column:quote} repeats. If it identifies "
    "them, name it in `unit`.",
    "row_bases": "Each row was put to between {least:,.0f} and {most:,.0f} of them.",
    "from_respondents": "from {count:count respondent} with "
    "{ticks:count tick}{weighted:if , weighted}{percentages:if , as percentages of those asked}.{bases:if  {bases}}",
    "people_for_ticks": "`sample_size` is the number of cases that all the cells add up to, but they add up to "
    "{total}, as the ticks of {size:,.0f} people would. So the test would be far too weak. For percentages, give the "
    "people as `base`; for counts of ticks, leave it out. If the cells are weighted counts of so many cases, set "
    '`unit` to "cases".',
    "ticks_without_respondents": "People could give several answers, and the table does not show who gave which. So "
    "the test takes each tick as independent, which is cautious as a rule. The respondents' own lines, with `grid` or "
    "`ticks`, give a sharper one.",
    "may_be_grid": "The rows may be respondents, and the columns a grid of tick boxes. To map the grid, set `grid` to "
    '"{template}".',
}
