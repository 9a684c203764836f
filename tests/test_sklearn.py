"""The scikit-learn transformers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from support import counts, full_svd, survey

import chimap

pytest.importorskip("sklearn")
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from chimap.sklearn import CA, MCA


@estimator_checks.parametrize_with_checks([CA(), MCA()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [CA(), MCA()], ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_checks_of_names_and_outputs(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


def test_transformers_give_the_coordinates_of_the_functions():
    table, records, weights = counts(20, 6), survey(), np.arange(80) % 3
    for data in (table, table.to_numpy(), sparse.csr_matrix(table)):
        assert_allclose(CA(3).fit_transform(data), chimap.ca(table, 3).rows.principal)
        assert_allclose(CA(3).fit(data).transform(data), chimap.ca(table, 3).rows.principal)
    scores = MCA().set_output(transform="pandas").fit_transform(records, sample_weight=weights)
    assert scores.columns.tolist() == ["mca0", "mca1"]
    assert_allclose(scores[weights > 0], chimap.mca(records, 2, counts=weights).rows.principal)


def test_every_row_comes_out_in_n_components_columns():
    table = counts(6, 3).to_numpy(copy=True)
    table[2] = 0
    scores = CA(4).fit_transform(table)
    assert scores.shape == (6, 4)
    assert not scores[2].any()
    assert not scores[:, 2:].any()


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_cross_validation_with_a_column_that_is_empty_in_a_fold(kind):
    table = counts(120, 8, strength=1)
    target = chimap.ca(table).rows.principal[1] > 0
    cells = np.column_stack([table, np.eye(120)[0]])
    assert (
        cross_val_score(make_pipeline(CA(), LogisticRegression()), kind(cells), target, error_score="raise").mean()
        > 0.85
    )


def test_cross_validation_with_a_level_that_is_unseen_in_a_fold():
    records = survey(200)
    target = chimap.mca(records).rows.principal[1] > 0
    records.loc[0, "A"] = "rare"
    assert (
        cross_val_score(make_pipeline(MCA(), LogisticRegression()), records, target, error_score="raise").mean() > 0.85
    )
    with pytest.raises(chimap.InputError, match="'rare'"):
        MCA(unseen="error").fit(records[1:]).transform(records)


def test_columns_with_numbers_for_names_go_by_position():
    records = survey().set_axis([3, 2, 10, 0], axis=1)
    assert_allclose(MCA().fit(records).transform(records), chimap.mca(survey(), 2).rows.principal)
    assert_allclose(MCA().fit_transform(sparse.csr_array(survey().map(ord) - 97)), MCA().fit_transform(survey()))


def test_a_feature_is_never_taken_for_the_weights_or_for_a_total():
    records = survey().assign(size=np.arange(80) % 3 + 1)
    repeated = records.loc[records.index.repeat(records["size"])]
    assert_allclose(
        MCA().fit(records, sample_weight=records["size"] * 1.0).eigenvalues_, MCA().fit(repeated).eigenvalues_
    )
    features = counts(8, 4).assign(all=lambda table: table.sum(axis=1))
    assert_allclose(CA().fit(features).eigenvalues_, full_svd(features)[0][:2])


def test_parameters_take_effect_at_the_next_fit():
    fitted = MCA(3).fit(survey())
    new = survey().replace({"A": {"a": "new"}})
    before = fitted.transform(new)
    assert_allclose(fitted.set_params(n_components=2, unseen="error").transform(new), before)
