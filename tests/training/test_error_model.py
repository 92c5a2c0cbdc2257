import numpy as np
import pytest

from atomunc_core.elements import SYMBOLS
from atomunc_core.novelty import PRIOR_TERMS
from atomunc_training.error_model import fit_error_model
from atomunc_training.held_out import HeldOut

ROWS, NITROGEN, OXYGEN = 4000, 7, 8


@pytest.mark.parametrize("planted", [0, 1.5])
def test_the_noise_of_an_element_is_recovered_and_never_invented(planted):
    rng, ones = np.random.default_rng(0), np.ones((ROWS, 1))
    elements = np.zeros((ROWS, len(SYMBOLS)))
    elements[:, [NITROGEN, OXYGEN]] = rng.poisson(0.7, (ROWS, 2))
    residuals = rng.normal(0, np.sqrt(1 + planted * elements[:, [NITROGEN]]))
    held = HeldOut(np.arange(ROWS), ones > 0, residuals, ones, 0 * ones, 0 * ones, elements)

    model = fit_error_model(held, np.zeros((ROWS, 1, PRIOR_TERMS)), 0, label_variance=10)

    assert np.flatnonzero(model.element_noise).tolist() == ([NITROGEN] if planted else [])
    assert model.element_noise[NITROGEN] == pytest.approx(planted, rel=0.15)
