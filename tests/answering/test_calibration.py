from random import Random

import pytest

from nlprog.decoding.calibration import Calibration, calibration_error
from nlprog.decoding.prediction import choose, weigh
from nlprog.storage.models import load_calibration, save_calibration
from tests.spaces import small_space


def test_the_error_is_the_weighted_gap_of_each_bin():
    # Three at 0.9 of which two are right, and one at 0.2 which is wrong.
    assert calibration_error([0.9, 0.9, 0.9, 0.2], [True, True, False, False]) == pytest.approx((0.7 + 0.2) / 4)


def test_fitting_corrects_a_model_that_is_too_sure(tmp_path):
    parser, item = small_space()
    (beam,) = weigh(parser, [item])
    random = Random(0)
    predictions = [choose(beam)._replace(probability=random.uniform(0.5, 1)) for _ in range(2000)]
    right = [random.random() < prediction.probability**3 for prediction in predictions]
    save_calibration(Calibration.fit([beam] * 2000, predictions, right), tmp_path)
    errors = [
        calibration_error([calibration.confidence(beam, prediction) for prediction in predictions], right)
        for calibration in (Calibration(), load_calibration(tmp_path))
    ]
    assert errors[0] > 0.2 and errors[1] < 0.05
