"""The compiled posterior of a mixture or an HMM."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

import vharmony as vh
from tests.inference.oracle import TINY_CORPUS
from vharmony.inference.target import Target


def test_concurrent_calls_give_the_serial_values():
    target = Target(vh.HMM(vh.read("finnish")))
    batches = target.normalise_rows(np.random.default_rng(0).gamma(1, size=(40, 400, target.size)))
    with ThreadPoolExecutor(4) as executor:
        concurrent_values = list(executor.map(target.log_likelihood, batches))
    np.testing.assert_array_equal(concurrent_values, list(map(target.log_likelihood, batches)))


def test_a_compiled_model_can_monitor_a_derived_quantity():
    class MonitoredMixture(vh.Mixture):
        @property
        def derived_dims(self):
            return {"gap": ()}

        def compute_derived(self, draws):
            return {"gap": np.ptp(draws["weights"], axis=1)}

        def select_monitored(self, posterior):
            return {"gap": posterior["gap"]}

    tree = vh.fit(MonitoredMixture(TINY_CORPUS), "blocked-gibbs", draws=100)
    np.testing.assert_allclose(tree.posterior["gap"], np.ptp(tree.posterior["weights"].values, axis=2))
    assert "gap" in vh.summarise(tree).variables
