"""Simulation-based calibration: `scripts/benchmark calibration [SCHEME… | all]`."""

import argparse
from typing import Any

import xarray as xr

import vharmony as vh
from benchmarks.harness import print_header, print_row
from vharmony.evaluation.study.calibration import MIN_ESS
from vharmony.inference.schemes import list_schemes

GIBBS_SCHEMES = "collapsed-gibbs", "blocked-gibbs", "forward-backward"
EXACT_SCHEMES = *GIBBS_SCHEMES, "independence", "hmc", "tempering", "auto", "nuts", "smc", "grammars"
BROKEN_SCHEME = "broken"
DEFAULT_SCHEMES = *GIBBS_SCHEMES, BROKEN_SCHEME
DEFAULT_OPTIONS = {"simulations": 500, "words": 50}
JAX_OPTIONS = {"simulations": 60, "words": 30, "chains": 1, "draws": 200}
"""A smaller workload for the JAX schemes, which recompile for each corpus."""
SCHEME_OPTIONS = {"nuts": JAX_OPTIONS, "smc": JAX_OPTIONS, "grammars": DEFAULT_OPTIONS | {"simulations": 100}}


def fit_with_incorrect_prior(model: vh.Model, chains: int, draws: int, seed: int) -> xr.DataTree:
    """Return collapsed Gibbs draws under concentration 1.5 instead of 1: the negative control."""
    misspecified_model = vh.Mixture(model.corpus, prior=1.5)
    return vh.fit(misspecified_model, "collapsed-gibbs", chains=chains, draws=draws, seed=seed)


def list_calibration_cases(schemes: list[str]) -> list[tuple[str, type[vh.Model]]]:
    """Return each (scheme, model class) pair that can be calibrated."""
    harmony_cases = [("grammars", vh.Harmony)] if "grammars" in schemes else []
    return harmony_cases + [
        (scheme, model_class)
        for scheme in schemes
        for model_class in (vh.Mixture, vh.HMM)
        if scheme in list_schemes(model_class.name) or (scheme, model_class) == (BROKEN_SCHEME, vh.Mixture)
    ]


def calibrate_scheme(scheme: str, model_class: type[vh.Model], **options: Any) -> xr.Dataset:
    """Run the calibration study of `scheme` with the vowel inventory of the Finnish sample."""
    options |= SCHEME_OPTIONS.get(scheme, DEFAULT_OPTIONS)
    sampler = fit_with_incorrect_prior if scheme == BROKEN_SCHEME else scheme
    return vh.study.calibration(model_class(vh.read("finnish")), sampler, **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schemes", nargs="*", default=DEFAULT_SCHEMES, help="default: %(default)s")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    print_header("Scheme", "Model", "Passed", "Adjusted p", "Largest gap", "Slow fits")
    for scheme, model_class in list_calibration_cases(
        [*EXACT_SCHEMES, BROKEN_SCHEME] if "all" in arguments.schemes else arguments.schemes
    ):
        study = calibrate_scheme(scheme, model_class, jobs=arguments.jobs)
        print_row(
            f"`{scheme}`",
            model_class.name,
            "yes" if study["passed"] else "no",
            f"{float(study['p_value']):.2g}",
            f"{float(study['largest_gap'].max()):.3f}",
            int((study["ess"] < MIN_ESS).sum()),
        )


if __name__ == "__main__":
    main()
