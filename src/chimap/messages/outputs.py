"""What pictures, exports, saved models and jobs say."""

WORDS = {
    "sites_without_cca": "`sites` chooses between the two kinds of site score of a CCA. Leave it out here.",
    "no_variables": "`color_by` cannot be {name:quote}, as this analysis has no categorical variables to show. Leave "
    "it out or, in Python, give a Series of groups, indexed by label.",
    "rows_withheld": "The {count:,} {nouns} are left out, since their coordinates would give their data away. It "
    "takes `individuals=True` to include them.",
    "rows_not_exported": "The {count:,} {nouns} are not in this export. Write them with `write_rows`.",
    "bad_dim": "`dim` is the number of one dimension, such as 1, not {value!r}.",
    "bad_color_by": "`color_by` is a Series or a dict of groups by label, not a {kind}.",
    "repeated_groups": "The labels of `color_by` repeat, so it must list every row, in the order of the result's rows.",
    "groups_unmatched": "`color_by` is matched by label, and none of its labels is on this map ({given:list 3}). "
    "Index it by labels such as {labels:list}.",
    "too_many_groups": "`color_by` has {count:,} groups, and colours can tell at most {most} apart. Merge them into "
    "classes.",
    "bad_dims": "`dims` names one dimension or two, such as (1, 2), not {value!r}.",
    "no_quality": "This analysis defines no quality in these dimensions. Select with `top` instead.",
    "quality_too_high": "No point has a quality of {least:g}: the best is {best:.3f}. Lower `min_quality`.",
    "groups_not_shown": 'This `color_by` groups the {nouns}, so `show` must be "rows" or "both".',
    "sites_not_shown": "`sites` chooses the site scores of a CCA, and this map shows no sites. Leave it out.",
    "ellipses_need_groups": "Concentration ellipses are drawn around groups. Name the groups in `color_by`.",
    "bad_regions": "`regions` takes what bootstrap returns, not a {kind}.",
    "foreign_regions": "These regions do not lie round this map's points, so they come from another result, or from "
    "before a flip. Call bootstrap on this result.",
    "too_many_tiles": "{names} would put {count:,.0f} labels on one edge of the mosaic, and the limit is {most}. "
    "Merge rare levels, or name fewer variables.",
    "sections_withheld": "Left out {titles:list}, which could give single rows away. It takes `individuals=True` to "
    "include {titles:one it|them}.",
    "bad_axes": "`ax` must be one Matplotlib Axes, not a {kind}.",
    "labels_change_type": "The labels change type after line {line:,}. Give them one type in every file.",
    "beyond_a_sheet": "The table {name!r} is {height:,} by {width:,}, too large for a sheet. Write JSON.",
    "output_is_folder": "Cannot write {path}: it is a folder. Name a file.",
    "no_output_folder": "Cannot write {path}: there is no folder {folder}. Create it first.",
    "output_is_input": "Cannot write {path}: it is the input. Choose another name.",
    "bad_suffix": "Cannot write {path}. End its name in {suffixes:one |one of }{suffixes:list 10}.",
    "cannot_write": "Cannot write {path}: {reason}. Choose another place.",
    "not_nested": "The eigenvalues of this method are no shares of a total, so its dimensions have no percentages. "
    "For a JCA, read `explained`, and for a DCA, `axis_lengths`.",
    "nothing_shared": "The two results share no row or column label, so there is nothing to align them by.",
    "finding_not_offered": "{title} does not offer {option:option}. It offers {offered:list 12}.",
    "bad_rank": "`n_components` must be from 0 to {kept}, the number of dimensions kept, not {value!r}.",
    "reconstruction_too_large": "The reconstructed table {too_large}. Multiply the coordinates of the cells of "
    "interest.",
    "bad_extra": "`extra` takes findings or their sections, not a {kind}. Tests that give a frame are run for it by "
    "`findings`.",
    "no_such_part": "This description has no {name}. It has {parts:list}.",
    "regions_too_few": "These regions cover {count:count dimension}. For dimension {dim}, raise n_components in "
    "bootstrap.",
    "outline_dims": "An outline needs two dimensions, not {dims}. For one, ask for intervals.",
    "unknown_saved_method": "{path} holds an analysis by {name:quote}, which this chimap lacks. Upgrade chimap.",
    "saved_words": "{row_words:else A note was left out, as it may name a row.}",
    "public_words": "{words}",
    "unsaveable_label": "The label {label:quote} is a {kind}, which cannot be saved. Turn it into text.",
    "no_model": "There is no file {path}.",
    "model_too_large": "The model in {path} {too_large}. Save it without individuals.",
    "newer_model": "{path} was saved by a newer chimap ({writer}) in format {version}, and this one reads up to "
    "format {most}. Upgrade chimap.",
    "damaged_model": "{path} is not a chimap model, or is damaged ({reason}). Save the model again.",
    "too_many_distances": "The distances between {count:,} {nouns} {too_large}. Use the principal coordinates of "
    "`ca`, whose distances approximate them.",
    "needs_row_and_column": "To make a table from one line per case or per cell, name both `row` and `column`.",
    "mosaic_variables": "A mosaic shows 2 to 4 variables, not {count} ({names:list}). Name them in `variables`.",
    "dendrogram_needs_clusters": "A dendrogram needs clusters. Set `cluster` to rows or columns.",
    "no_such_plot": "This analysis has no {name} plot. Choose among {plots:list 10}.",
    "plot_needs_picture": "Name a picture to write, as in -o {name}.png.",
    "crosstab_too_large": "The table as a file {too_large}. Analyse the records directly, with `ca`, `row` and "
    "`column`.",
    "needs_dask": 'A scheduler needs Dask: pip install "chimap[dask]"',
    "no_scheduler": "Cannot reach a Dask scheduler at {address}: {reason}",
    "out_of_memory": "There is not enough memory. Ask for fewer dimensions.",
    "cannot_print": "Cannot write to standard output: {reason}.",
    "terminated": "Stopped. No partial file was left.",
    "usual_error": "{error} {usual}",
    "sections_not_tables": "Sections are text for a report. Give `extra` the findings themselves.",
    "missing_source": "{method} needs `options` to give its {name}.",
    "clusters_of_columns": "These are clusters of columns, and only rows can be assigned.",
    "foreign_clusters": "These clusters are of another result, or of this one before it was flipped. Cluster it again.",
    "no_segments": "This model has no clusters. Use `assign` of what `cluster` gave, or save the model with them as "
    "`extra`.",
    "small_segments": "The model holds the centre of a cluster of very few people, which may give their answers away. "
    "Ask for fewer clusters before you share it.",
    "bad_colour": '{value!r} is no colour. Give a name such as "grey", or a code such as "#E4002B".',
    "not_by_label": "{option:option} takes values by label, in a dict, and not a {kind}.",
    "bad_position": "`label_positions` needs an x and a y for {label:quote}, and not {value!r}.",
    "bad_legend": "`legend` needs a name for each of its entries, {names:list 30}, or new names by their old ones.",
    "bad_view": "The view {path} cannot be read: {reason}.",
    "out_of_range": "{option:option} must be a number from {least} to {most}, and not {value!r}.",
    "bad_axis_titles": "`axis_titles` needs {count:count title}, one for each axis.",
    "bad_size": '`size` must be "slide", "column", "page", or a width and a height from 30 to 3,000 mm, and not '
    "{value!r}.",
    "picture_too_large": "The picture would have {pixels:,.0f} pixels. Choose a smaller `size` or `dpi`.",
    "slide_too_small": "The legend and the caption leave no room for the map on this slide. Choose a larger `size`, "
    "or leave one of them out.",
    "bad_template": "{path} cannot be read as a PowerPoint deck. Save it as .pptx, and give that as `template`.",
    "bad_limits": "`limits` needs the left, the right, the bottom and the top, each pair rising, and not {value!r}.",
    "all_hidden": "Every point is hidden. Name fewer entries in `hide`.",
    "upload_too_large": "The file is larger than the {limit:bytes} that the app takes. Name it when you start the "
    "app, which has no such limit: chimap app FILE",
    "upload_gone": "The app no longer has {name}, since it was stopped in between. Open the file again, and these "
    "settings will be used.",
    "bad_settings": "That is no file of settings that this app saved.",
    "work_stopped": "Stopped. Nothing was changed.",
    "work_failed": "The analysis ended unexpectedly, perhaps for lack of memory. Nothing was changed.",
    "port_taken": "Port {port} is in use. Choose another with --port, or leave that out.",
    "forgot_label": "The settings named {label:quote}, which this map does not have, so that was dropped.",
    "choose_columns": "Choose {what} under “How the file was read”.",
    "check_axis_titles": "The map has moved, so check that your names for its axes still hold.",
    "segments_anew": "The segments were found anew, so they have lost the names and colours that you gave them.",
}
