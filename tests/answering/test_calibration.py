from random import Random

import pytest

from nlprog.answering.calibration import Calibration, calibration_error
from nlprog.policy.beam import choose, weigh
from tests.spaces import small_space


def test_the_error_is_the_weighted_gap_of_each_bin():
    # Three at 0.9 of which two are right, and one at 0.2 which is wrong.
    assert calibration_error([0.9, 0.9, 0.9, 0.2], [True, True, False, False]) == pytest.approx((0.7 + 0.2) / 4)


def test_fitting_corrects_a_model_that_is_too_sure(tmp_path):
    policy, item = small_space()
    (beam,) = weigh(policy, [item])
    random = Random(0)
    predictions = [choose(beam)._replace(probability=random.uniform(0.5, 1)) for _ in range(2000)]
    right = [random.random() < prediction.probability**3 for prediction in predictions]
    Calibration.fit([beam] * 2000, predictions, right).save(tmp_path)
    errors = [
        calibration_error([calibration.confidence(beam, prediction) for prediction in predictions], right)
        for calibration in (Calibration(), Calibration.load(tmp_path))
    ]
    assert errors[0] > 0.2 and errors[1] < 0.05
