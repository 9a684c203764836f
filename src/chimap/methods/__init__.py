"""One module, or folder, for each method: its public function, its fit, its result, and what it shows and saves."""

# Listing the methods must not import them, so each has its line here.
METHODS = {
    "ca": "Correspondence analysis of a table of counts.",
    "waves": "Several waves or groups on one map, with tests of movement.",
    "mca": "Multiple correspondence analysis of a survey.",
    "jca": "Joint correspondence analysis of a survey.",
    "famd": "Factor analysis of mixed numbers and categories.",
    "mfa": "Multiple factor analysis of groups of variables.",
    "pca": "Principal component analysis of measurements.",
    "nsca": "Non-symmetric correspondence analysis: rows predict columns.",
    "lra": "Weighted log-ratio analysis of a table.",
    "dca": "Detrended correspondence analysis of species at sites.",
    "cca": "Canonical correspondence analysis of species and environment.",
}
