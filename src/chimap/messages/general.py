"""What any part of chimap may say."""

WORDS = {
    "unknown": "There is no {noun} {label:quote}.{known:if  There {known:one is only|are} {known:list 8}.}",
    "misspelt": "There is no {noun} {label:quote}. Did you mean {nearest:quote}?",
    "joined_labels": "There is no {noun} {label:quote}. To name several, give a list, or on the command line repeat "
    "the option.",
    "bad_choice": "{option:option} cannot be {value!r}. Choose among {choices:list 10}.",
    "not_whole": "{option:option} must be a whole number from {least} up, not {value!r}.",
    "unused_option": "{option:option} would have no effect: it is only for {purpose}. Leave it out.",
    "too_large": "would take about {needed:bytes}, and the limit is {limit:bytes}",
    "several_faults": "{faults:join \n}{more:if \nThere {more:one is|are} {more:count more fault}.}",
}
