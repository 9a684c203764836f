"""What the methods, and the tests of their results, say."""

WORDS = {
    "no_such_dimension": "There is no dimension {number!r}: this result has {kept:count dimension}, numbered from 1.",
    "repeated_dimension": "Name each dimension once, not {numbers}.",
    "joint_quality": "These dimensions were fitted together, so quality is defined only for all {kept}.",
    "bad_n_components": '`n_components` must be a whole number from 1 up, or "all", not {value!r}.',
    "too_many_dimensions": "Finding {count:count dimension} {too_large}. Ask for fewer dimensions with `n_components`.",
    "tied": "Dimensions {spans:join ; }{more:if ; {more} more sets} have equal eigenvalues, so any rotation among "
    "them fits as well: read them together, not one by one.{kept:if  The tie runs past the {kept} kept, so keep more "
    "to see all of it.}",
    "not_converged": "The solver had not converged after {passes:,} passes. Ask for another number of dimensions.",
    "needs_rows": "This needs the {nouns}, and the model was saved without them. Place new ones with `project_rows`, "
    "or save the model again with `individuals=True`.",
    "plot_shows_rows": "The picture {name:quote} shows single rows, so it does not go with `individuals=False`.",
    "needs_table": "This needs the whole table, which was read in chunks. Analyse a table that is in memory.",
    "too_many_rows": "The coordinates of {count:,} rows {too_large}. Write them to a file with `write_rows`, or ask "
    "for fewer dimensions with `n_components`.",
    "no_projection": "{title} cannot place new rows.",
    "no_association": "There is no association: all the rows have the same profile, so there are no dimensions to "
    "show.",
    "too_many_lines": "Holding {count:,} lines {too_large}. Analyse a sample of the lines.",
    "new_records_lack": "The new records lack the {columns:named column}, which the analysis used.",
    "fill_or_omit_line": "Fill it in, or leave the line out.",
    "lone_categories": "This file holds no individuals, but the {labels:named category} may stand for one person, "
    "whose position and answers it then shows. Merge rare levels before you share it.",
    "too_few_variables": "The analysis needs {least:count active categorical variable} with 2 or more levels, and has "
    "{names:if only {names:named variable}}{none:if none}.",
    "no_column_left": "No column is left to analyse.",
    "missing_passive": "Missing answers to {names:named variable} are passive categories.",
    "missing_level": "Missing answers to {names:named variable} are analysed as the level (missing). Set `missing` to "
    '{pure:if "passive" or }"drop" if they should not shape the map.',
    "needs_sample_size": "{purpose} needs the number of cases, and the cells are not counts. Give it as `sample_size` "
    "in the analysis.",
    "odd_sample_size": "{purpose} needs from 2 to 10^18 cases, and there are {size:g}. Check the counts or "
    "`sample_size`.",
    "bad_share": "{option:option} is a share from 0 to 1, such as {example}, not {value!r}.",
    "no_dimensions": "This result has no dimensions, so there is nothing to {verb}.",
    "too_many_regions": "Regions for {points:,} points in {count} dimensions {too_large}. Ask for fewer dimensions "
    "with `n_components`.",
    "too_many_draws": "Making {n:,} draws {too_large}. Ask for fewer.",
    "rough_regions": "The regions of {labels:list} rest on fewer than 5 {nouns} each, so they are rough.",
    "noisy_regions": "Noise makes up most of {dims:one dimension|dimensions} {dims:join  and }, so regions there are "
    "rough. See `test_dimensions`.",
    "few_tried": "Only the {count:,} {noun} points that contribute most were tried. Raise `max_points` for more.",
    "few_paired": "Only the {count:,} points of each side that contribute most are paired. Raise `max_points` for "
    "more.",
    "too_many_pairs": "Listing these pairs {too_large}. Lower `max_points`.",
    "empty_dims": "`dims` names no dimension.",
    "too_many_to_permute": "{size:,} cases are too many to permute. With so many, read the chi-square p-value.",
    "permuting_too_large": "Permuting {size:,} cases {too_large}. Read the chi-square p-value.",
    "too_many_cells": "{what} {too_large}. Take the rows and columns of interest first.",
    "too_many_clusters": "Describing {count:,} clusters {too_large}. Ask for fewer.",
    "partial_distances": "Distances are those in the {kept:count dimension} kept, with {share:.1%} of the inertia. "
    "Raise `n_components` in the analysis to use more.",
    "too_few_leaves": "The tree has {leaves:count leaf}, so it cannot give {count:,} clusters. Ask for fewer, or use "
    "more dimensions or points.",
    "k_means_first": "The {profiles:,} distinct profiles were first put in {groups:,} groups by k-means, and the tree "
    "joins those groups, so it is approximate.",
    "needs_memory": "Supplementary points, exclusions, subsets and `row_labels` need a table in memory, not one "
    "read in blocks. Leave the supplementary lines out of the table, and place rows with `project_rows`.",
    "empty_subset": "{option:option} names no {noun}.",
    "inactive_subset": "{option:option} names {labels:list}, but only active {noun}s can be in a subset: not "
    "supplementary ones, empty ones or totals.",
    "rare_lines": "The rare {labels:named {side}} ({percent:.2g}% of the cases) {labels:one makes|make} {made:.0%} of "
    "dimension {dim}. To see the rest better, name such {side}s in {option:option}.",
    "rare_categories": "The rare {labels:named category} ({percent:.2g}% of the cases) {labels:one makes|make} "
    "{made:.0%} of dimension {dim}. To see the rest better, make such categories passive, by name or with `min_share`.",
    "non_answer_lines": "The {labels:named {side}} {labels:one makes|make} {made:.0%} of dimension {dim}. To keep "
    "people who gave no real answer from shaping the map, name {labels:one it|them} in {option:option}.",
    "non_answer_categories": "Categories that may be no real answers make {made:.0%} of dimension {dim}: {labels:list "
    "2}. If they stand for missing answers, name their text in `na` when reading the file.",
    "many_waves": "There are {count:,} waves, so each has few of the cases, and a slow move from one to the next is "
    "hard to detect. Group them into a few periods, such as years, if you can.",
    "block": "rows {rows:list 3} with columns {columns:list 3}",
    "disconnected": "The table falls into {count:,} disconnected blocks: {blocks:join ; }{more:if ; and {more:,} "
    "more}. Dimensions with eigenvalue 1 only tell the blocks apart, so analyse each block by itself.",
    "some_disconnected": "The table falls into at least {count} disconnected blocks. Dimensions with eigenvalue 1 "
    "only tell the blocks apart, so analyse each block by itself.",
    "zero_cell": "Row {row:quote}, column {column:quote} holds 0, which has no logarithm ({count:count such cell} in "
    "all). Set `pseudo_count` to add a small number, such as 0.5, to every cell.",
    "bad_pseudo_count": "`pseudo_count` must be a number from 0 up, not {value!r}.",
    "greenacre_specific": "Greenacre's adjustment is not defined with passive categories. Set {option:option} to "
    '"benzecri", or leave it out.',
    "benzecri_limit": "Benzécri's rates need every eigenvalue above 1/Q, which chimap finds for at most {most:,} "
    'active categories, and there are {count:,}. Set `inertia` to "indicator", or raise `min_share`.',
    "rates_not_shown": "Raw percentages are pessimistic. With so many categories, Benzécri's rates need `inertia` "
    '"benzecri".',
    "indicator_too_large": "The indicator table {too_large}. Use the Burt table.",
    "dense_burt_too_large": "The Burt table {too_large}. Use the indicator table.",
    "all_passive": "Fewer than 2 categories are left active. Make fewer passive.",
    "independent_variables": "There is no association between the variables, so there are no "
    "{adjusted:if adjusted }dimensions.",
    "bad_passive": '`passive` maps each variable to its passive levels, as in {{"Tea": ["other"]}}.',
    "constant_numbers": "Left out the numeric {names:named variable}: every line gives the same number.",
    "mean_for_missing": "Missing values of {names:named variable} count as the mean.",
    "jca_limit": "JCA takes at most {most:,} categories, and there are {count:,}. Use `mca`.",
    "jca_diverges": "JCA does not converge in {count:count dimension}. Ask for another number of dimensions, or use "
    '`mca` with `inertia` "greenacre".',
    "heywood": "The fit asks more of {names:named variable} than all of its own inertia (a Heywood case), so its "
    "categories lie too far out.{bounded:if  With no bound the fit would never settle, so it was held to that limit.} "
    'Try fewer dimensions, or `mca` with `inertia` "greenacre".',
    "only_numbers": "Every variable holds numbers. Name those that are codes in `categorical`, or use `pca`.",
    "no_varying_number": "FAMD needs a numeric variable that varies. Analyse categorical variables alone with `mca`.",
    "weights_twice": "`row_weights` is another name for `weights`. Give only one of them.",
    "pca_too_small": "PCA needs 2 rows and 1 column with a weight above 0, and has {height:count row} and "
    "{width:count column}.",
    "constant_columns": "Left out {names:named column}: a constant cannot be standardised.",
    "all_constant": "Every column is constant, so there is nothing to analyse.",
    "equal_rows": "All the rows are the same, so there are no dimensions to show.",
    "pca_scale": "The numbers are too large or too small to square. Express them in other units.",
    "pca_weight_count": "{option:option} holds {given:count number} for {count:count {noun}}.",
    "pca_bad_weight": "The weight of {noun} {label:quote} is {value:g}, but must be a number from 0 up.",
    "site_identifier": "Variable {name:quote} has a different level at every site ({levels:list 3}), so it would "
    "explain everything. Leave that variable out, or name it in `row_labels` if it labels the sites.",
    "constraint_and_condition": "{names:list} cannot be both a constraint and a condition.",
    "nothing_explained": "The constraints explain nothing, so there are no constrained dimensions.",
    "partial_new_sites": "New sites cannot be placed in a partial analysis, since their conditions are unknown.",
    "no_constraint": "No constraint is left to explain the table.{notes:if  }{notes:join  }",
    "too_many_constraints": "{count:,} columns of constraints {too_large}. Merge rare levels, or use fewer variables.",
    "constant_terms": "Left out the constant {names:named variable}.",
    "redundant_terms": "Left out the redundant {names:named constraint}, which the variables before determine.",
    "saturated": "With as many constraints as the sites allow, any would explain everything. Use fewer.",
    "no_residual_df": "The constraints leave no degrees of freedom to test them with. Use fewer.",
    "site_in_no_block": "Site {site:quote} is in no block. Give every site one.",
    "unlabelled_blocks": "Sites are matched by label, so `blocks` must be a Series by site, or the name of a variable.",
    "single_blocks": "Each site is in a block of its own, so nothing can be permuted.",
    "few_people": "With so few people, the figures in this file may give their data away even though it holds no "
    "individuals.",
    "taken_as_independent": "taking each {unit}{within} as "
    "independent{weighted:if , with its weight}{detected:if , as the cells do not look like counts of cases}",
    "verdict": "{test}, {p}, {taken}.",
    "by_chi_square": "By the chi-square distribution",
    "by_permutation": "Expected counts are small. By random tables with the same margins",
    "by_bound": "Expected counts are small. By a cautious bound",
    "by_rao_scott": "By Rao and Scott's test",
    "by_signs": "By random signs for the units",
    "by_presence": "By random tables with as many presences in each row and column",
    "no_test_of_weights": "The cells are weighted counts, so there is no p-value. Analyse the records, with `row`, "
    "`column` and `weights`.",
    "no_test_in_chunks": "There is no p-value, since the test that holds for these data needs them all in memory.",
    "no_test_of_variables": "There is no overall test for one variable, or for over 1,500 columns that are not simple "
    "answers.",
    "needs_records": "{purpose} needs the records behind this table, with their design. Analyse them with `row` and "
    "`column`.",
    "residuals_of_units": "The cells are not independent cases, so the residuals are scaled to the table's own "
    "spread, and test nothing.",
    "no_overall_test": "This analysis has no overall test.",
    "untested_model": "Only a permutation test can show whether the constraints explain more than chance.",
    "both_tests": "Both p-values come from {taken}.",
    "weak_test": "The test could not have seen much in these data, so that does not show that there is no association.",
    "weak_evidence": "{evidence} {weak}{hint:if  }{hint}",
    "say_cases": "If the cells do count independent cases, set `unit` to cases.",
    "untested_dimension": "{opposition} Whether that is more than noise was not tested. Use `test_dimensions`.",
    "clusters_of_noise": "No dimension is shown to be more than noise, so these clusters may be only noise too.",
    "few_units": "{first} That test finds too much among so few units, so go by random signs for them: {p}.",
    "pca_text": "Text in {names:named column} cannot be analysed by `pca`. Name it in `exclude`, `row_labels` or "
    "`supplementary_columns`, or use "
    "`famd`.{labelled:if  To analyse the codes behind value labels, set `value_labels=False`.}",
    "numbered_sites": "The sites are only numbered by {columns:named column}. Name it in `row_labels`, or name the "
    "variables to use in `constraints`.",
    "by_questions": "By the strongest of the banner's {count:,} comparisons, allowing for their number",
    "environment_sheet": "Took {source} for the environment, since it has a line for each site.",
    "fill_or_omit_site": "Fill it in, name the site in `exclude_rows`, or choose other `constraints`.",
    "fill_or_omit_fitted": "Fill it in, or fit only the other variables.",
    "no_numbers": "There are no numbers in {names:named column}. Name such columns in `exclude` or "
    "`supplementary_columns`, or analyse numbers and categories together with `famd`.",
    "needs_waves": "A tracker needs two or more waves. Give a table for each, or records with `wave`.",
    "in_waves": "In {waves:named wave}: {words}",
    "no_wave": "Left out the lines that have no {column:quote}.",
    "too_many_positions": "The covariances of {count:,} positions {too_large}. Compare fewer rows or waves.",
    "no_common_columns": "The waves have fewer than two columns in common, so they cannot be compared. Give each the "
    "same labels.",
    "columns_of_some_waves": "Not every wave has {columns:named column}, so {columns:one it is|they are} "
    "supplementary. Otherwise every row would seem to move.",
    "no_test_of_movement": "The cells are not counts of cases, so movement cannot be tested. Give `base`, or the "
    "respondents' own lines.",
    "nothing_to_compare": "No row is in two waves, so there is no movement to test.",
    "how_movement_is_tested": "These tests allow for all {count:count comparison}, and look at the first "
    "{dims:count dimension}, {taken}.",
    "no_test_of_fractions": "The cells are not counts of cases, so there is no p-value. For one, give `base`, "
    "`sample_size`, or a `unit` of rows or columns.",
    "residuals_of_fractions": "The cells are not counts of cases, so the size of the residuals depends on their unit.",
    "nominal_cases": "The number of cases is not known, so there are no p-values, and v-tests are as for {cases:,.0f} "
    "cases. Give `sample_size` or the records for them.",
    "arch_of_gradient": "From {start} to {end}, the map only bends the first dimension into an arch, with its two "
    "ends on one side and its middle on the other. That is a sign of one long gradient, and no second contrast, so "
    "read the points in their order along the curve. To straighten it, use `dca`. For the table in that order, use "
    "`seriation`.",
    "arch_of_scale": "From {start} to {end}, the map only bends the first dimension into an arch, with extreme "
    "answers on one side and moderate ones on the other. That is a sign of one scale, and no second contrast, so read "
    "the answers in their order along the curve.",
    "not_in_dca": "A DCA bends and stretches its dimensions, so it cannot {what}. Use `ca` for that.",
    "downweight_design": "`downweight` is for a table of species at sites, and not for weighted records or tick boxes.",
    "no_constrained_part": "The model has only conditions, so there is no constraint to test.",
    "no_unconstrained_part": "The model leaves nothing unexplained, so there is no unconstrained map.",
    "bad_groups": "`groups` maps the name of each group to its columns, and needs two or more active groups.",
    "in_two_groups": "Each column can be in only one group, but {names:list} {names:one is|are} in several.",
    "empty_group": "No column of the group {name:quote} varies. Leave the group out.",
    "small_class": "The class has {count:count individual}, and an analysis needs at least two who answer differently.",
    "bad_class": '`within` takes levels by variable, such as {{"age": ["55-64"]}}, or True or False for each '
    "individual.",
    "other_rates": "The eigenvalues are adjusted already, so `rates` would have no effect. Leave it out, or leave out "
    "`inertia`.",
    "no_supplementary": "There are no supplementary points to show.",
    "fitted_constraints": "{names:list} shaped these dimensions, so {names:one its p-value tests|their p-values test} "
    "nothing.",
    "constant_fitted": "Left out {names:list}, which {names:one is|are} the same at every site.",
    "nothing_to_fit": "No variable differs between the sites, so there is nothing to fit.",
    "foreign_fit": "These variables were fitted to another analysis, or before it was flipped. Fit them again.",
    "no_within": "`within` is for an MCA, and not for this analysis.",
}
