"""The public functions of the studies. Each returns a labelled Dataset, and saves it if `output` is given."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xarray as xr

from vharmony.evaluation.checkpoints import defer_checkpoint_removal
from vharmony.evaluation.runner import RunOptions
from vharmony.evaluation.study.calibration import run_calibration_study
from vharmony.evaluation.study.convergence import run_convergence_study
from vharmony.evaluation.study.design import Numbers, Scheme, is_pymc, to_model
from vharmony.evaluation.study.loo import compare, loo
from vharmony.evaluation.study.models import run_models_study
from vharmony.evaluation.study.record import load, prepare_study_directory, write_data
from vharmony.evaluation.study.sensitivity import run_sensitivity_study
from vharmony.evaluation.study.size import run_size_study
from vharmony.evaluation.study.summary import summarise
from vharmony.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = [
    "calibration",
    "compare",
    "convergence",
    "figures",
    "load",
    "loo",
    "models",
    "save",
    "sensitivity",
    "size",
    "summarise",
]

type Progress = Callable[[int, int], None]


def convergence(
    model: Any,
    schemes: Sequence[Scheme] | Scheme | None = None,
    *,
    sizes: Numbers | None = None,
    seeds: int = 5,
    chains: int = 4,
    sweeps: int = 2000,
    control: bool = False,
    seed: int = 0,
    output: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Run inference schemes on random subsamples of the words, and trace the convergence of their chains.

    Gibbs chains start from the prior, and none of their sweeps is discarded as warm-up.

    Parameters
    ----------
    model : Model, pymc.Model, Corpus or source
        A source of `read`, or a Corpus, stands for its two-state mixture.
        A `pymc.Model` takes neither `sizes` nor `control`.
    schemes : str, callable or sequence of these, optional
        The schemes, as `fit` takes them. The default is the model's main Markov chain schemes.
    sizes : int or sequence of int, optional
        The numbers of distinct words in the subsamples. The default depends on the size of the corpus.
    seeds : int, default 5
        The number of runs of each scheme at each size.
    chains : int, default 4
        The number of chains in each run.
    sweeps : int, default 2000
        The length of each chain.
    control : bool, default False
        Whether to repeat every run on words of the same lengths whose vowels are independent.
    seed : int, default 0
        The seed of the random number generator.
    output : path-like, optional
        A directory for the dataset, its tables and its figures. It is created if it does not exist.
    jobs : int, optional
        The number of worker processes. The default is one per core.
    scheduler : str, optional
        The address of a Dask scheduler, to run on in place of local processes.
    progress : callable, optional
        Called with `(done, total)` as tasks complete.

    Returns
    -------
    xarray.Dataset
        R-hat, ESS and seconds by number of sweeps, and each chain's burn-in and label switches.
    """
    model = model if is_pymc(model) else to_model(model)
    running = RunOptions(jobs=jobs, scheduler=scheduler, progress=progress)
    return _run_and_save(
        "convergence",
        output,
        run_convergence_study,
        model,
        schemes,
        sizes,
        seeds,
        chains,
        sweeps,
        control,
        seed,
        running,
    )


def calibration(
    model: Any,
    scheme: Scheme = "auto",
    *,
    simulations: int = 200,
    words: int = 100,
    chains: int = 4,
    draws: int = 250,
    seed: int = 0,
    output: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Test whether a scheme draws from the model's posterior, by simulation-based calibration.

    Each simulation draws parameters θ from the prior, simulates a corpus from θ, and fits it. If the scheme
    is exact, the rank of θ among the posterior draws θ_l, Σ_l [θ_l < θ], is uniform (Talts et al. 2018).

    Parameters
    ----------
    model : Model, Corpus or source
        The model gives the prior, and its corpus the vowels and the lengths of the simulated words.
        A source of `read`, or a Corpus, stands for its two-state mixture.
    scheme : str or callable, default "auto"
        The scheme to test, as `fit` takes it.
    simulations : int, default 200
        The number of corpora to simulate and fit.
    words : int, default 100
        The number of words in each simulated corpus.
    chains : int, default 4
        The number of chains in each fit.
    draws : int, default 250
        The draws of each chain. It is increased if the chains mix slowly.
    seed : int, default 0
        The seed of the random number generator.
    output : path-like, optional
        A directory for the dataset, its tables and its figures. It is created if it does not exist.
    jobs : int, optional
        The number of worker processes. The default is one per core.
    scheduler : str, optional
        The address of a Dask scheduler, to run on in place of local processes.
    progress : callable, optional
        Called with `(done, total)` as tasks complete.

    Returns
    -------
    xarray.Dataset
        The ranks, their ECDFs with a simultaneous band, and a test of uniformity for each quantity.
    """
    running = RunOptions(jobs=jobs, scheduler=scheduler, progress=progress)
    return _run_and_save(
        "calibration",
        output,
        run_calibration_study,
        to_model(model),
        scheme,
        simulations,
        words,
        chains,
        draws,
        seed,
        running,
    )


def size(
    corpus: Any,
    sizes: Numbers | None = None,
    *,
    repeats: int = 20,
    seed: int = 0,
    output: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Diagnose random subsamples of the distinct words, and compare each with the full corpus.

    Parameters
    ----------
    corpus : Corpus, source or Model
        The words. Distances are between fits of their two-state mixture, or of the Model if one is given.
    sizes : int or sequence of int, optional
        The numbers of distinct words in the subsamples. The default depends on the size of the corpus.
    repeats : int, default 20
        The number of subsamples of each size.
    seed : int, default 0
        The seed of the random number generator.
    output : path-like, optional
        A directory for the dataset, its tables and its figures. It is created if it does not exist.
    jobs : int, optional
        The number of worker processes. The default is one per core.
    scheduler : str, optional
        The address of a Dask scheduler, to run on in place of local processes.
    progress : callable, optional
        Called with `(done, total)` as tasks complete.

    Returns
    -------
    xarray.Dataset
        Each subsample's verdict, strength and distance, their summaries by size, and `minimum_size`.
    """
    running = RunOptions(jobs=jobs, scheduler=scheduler, progress=progress)
    return _run_and_save("size", output, run_size_study, to_model(corpus), sizes, repeats, seed, running)


def sensitivity(
    model: Any,
    *,
    seed: int = 0,
    output: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Power-scale the prior and the likelihood, and refit with one prior or reading option changed at a time.

    Power-scaling measures the change in p(θ)^α p(y | θ)^β near α = β = 1 (Kallioinen et al. 2024).

    Parameters
    ----------
    model : Model, Corpus or source
        A source of `read`, or a Corpus, stands for its two-state mixture.
    seed : int, default 0
        The seed of the random number generator.
    output : path-like, optional
        A directory for the dataset, its tables and its figures. It is created if it does not exist.
    jobs : int, optional
        The number of worker processes. The default is one per core.
    scheduler : str, optional
        The address of a Dask scheduler, to run on in place of local processes.
    progress : callable, optional
        Called with `(done, total)` as tasks complete.

    Returns
    -------
    xarray.Dataset
        Each variant's verdict, strength and distance, and each parameter's sensitivities.
    """
    running = RunOptions(jobs=jobs, scheduler=scheduler, progress=progress)
    return _run_and_save("sensitivity", output, run_sensitivity_study, to_model(model), seed, running)


def models(
    corpus: Any,
    states: Numbers = (2, 3, 4),
    *,
    seed: int = 0,
    output: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Compare the unigram model, mixtures and HMMs by PSIS-LOO and by marginal likelihood.

    PSIS-LOO estimates elpd = Σ_i log p(y_i | y_-i) over the words y_i (Vehtari, Gelman & Gabry 2017).

    Parameters
    ----------
    corpus : Corpus, source or Model
        The words. A Mixture or an HMM supplies the prior of all the models, which must then be a scalar.
        Any other Model is added to the comparison.
    states : int or sequence of int, default (2, 3, 4)
        The numbers of states of the mixtures and the HMMs.
    seed : int, default 0
        The seed of the random number generator.
    output : path-like, optional
        A directory for the dataset, its tables and its figures. It is created if it does not exist.
    jobs : int, optional
        The number of worker processes. The default is one per core.
    scheduler : str, optional
        The address of a Dask scheduler, to run on in place of local processes.
    progress : callable, optional
        Called with `(done, total)` as tasks complete.

    Returns
    -------
    xarray.Dataset
        Each model's elpd, log marginal likelihood and predictive check, in order of elpd.
    """
    running = RunOptions(jobs=jobs, scheduler=scheduler, progress=progress)
    return _run_and_save("models", output, run_models_study, to_model(corpus), states, seed, running)


def figures(study: xr.Dataset) -> "dict[str, Figure]":
    """Draw the figures of a study.

    Parameters
    ----------
    study : xarray.Dataset
        The result of a study, or of `load`.

    Returns
    -------
    dict of str to matplotlib.figure.Figure
        The figures by name.
    """
    from vharmony.report.plots.studies import study_figures

    return study_figures(study)


def save(study: xr.Dataset, folder: PathLike) -> list[Path]:
    """Write a study's netCDF file, CSV tables and PNG figures, all named after the study.

    Parameters
    ----------
    study : xarray.Dataset
        The result of a study, or of `load`.
    folder : path-like
        The output directory. It is created if it does not exist.

    Returns
    -------
    list of pathlib.Path
        The paths of the files, starting with the netCDF file.
    """
    from vharmony.report.plots.style import save_figure

    paths = write_data(study, folder)
    for name, figure in figures(study).items():
        paths.append(Path(folder, f"{study.attrs['study']}-{name}.png"))
        save_figure(figure, paths[-1])
    return paths


def _run_and_save(
    name: str, output: PathLike | None, run_study: Callable[..., xr.Dataset], model: Any, *arguments: Any
) -> xr.Dataset:
    """Return `run_study(model, *arguments)`, and save it to `output`. Checkpoints persist until then."""
    if output is not None:
        prepare_study_directory(output, name, {} if is_pymc(model) else model.corpus.options)
    with defer_checkpoint_removal():
        study = run_study(model, *arguments)
        if output is not None:
            save(study, output)
    return study
