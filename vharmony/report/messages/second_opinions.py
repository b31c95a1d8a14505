"""Sentences about the comparison methods: each one's finding, and how and why it differs from the verdict."""

from typing import NamedTuple

from vharmony.evaluation.diagnosis import Diagnosis
from vharmony.evaluation.measures import BAKER_MIN_SELF_TRANSITION
from vharmony.evaluation.second_opinions import (
    ClassDifferences,
    compare_mixture_classes,
    compare_pmi_classes,
    get_primary_class_system,
)
from vharmony.report.formatting import format_classes, format_list
from vharmony.report.messages.labels import get_feature_label

INDEPENDENCE_NOTE = "These simpler methods have no part in the verdict."
FALSE_POSITIVE_REASON = "Copied vowels, common affixes and loans can all look like harmony to it."


class Opinion(NamedTuple):
    """One comparison method's finding, and its relation to the verdict."""

    method: str
    stance: str  # agrees, differs in part, disagrees, no verdict, leans to yes, or leans to no
    finding: str
    reason: str = ""


def list_opinions(result: Diagnosis) -> list[Opinion]:
    """Return the opinions of the mixture, the HMM, the PMI learner and the Vowel Harmony Calculator."""
    return [_describe_mixture(result), _describe_hmm(result), _describe_pmi(result), _describe_vhc(result)]


def _describe_mixture(result: Diagnosis) -> Opinion:
    """Return the mixture's opinion, based on how its states partition the vowels."""
    mixture = result.mixture
    neutral_index = mixture.neutrality.mean.argmax()
    finding = (
        f"Its two states differ by {mixture.dissimilarity}, as 1 − cosine, "
        f"and least in {mixture.vowels[neutral_index]} (n_v {mixture.neutrality.mean[neutral_index]:.2f})."
    )
    finding += _format_convergence_warning(result, "mixture")
    if placement := compare_mixture_classes(result):
        reason = "It goes by the kind of word that a vowel is common in, not by what the vowel does there."
        return _describe_placement("Mixture", finding, placement, reason)
    if get_primary_class_system(result):
        reason = (
            "Its states do not follow these classes. It has only two, and spends them on a larger pattern."
        )
        return Opinion("Mixture", "disagrees", finding, reason)
    reason = "It sorts the words of any language into two states, which need not be classes of a harmony."
    return Opinion("Mixture", "no verdict", finding, reason)


def _describe_hmm(result: Diagnosis) -> Opinion:
    """Return the HMM's opinion, based on Baker's classification of its transitions."""
    hmm = result.hmm
    reading = "None of Baker's kinds" if hmm.reading == "other" else f"Baker's reading is “{hmm.reading}”"
    finding = f"{reading}: its less lasting state stays with probability {hmm.persistence}."
    finding += _format_convergence_warning(result, "hmm")
    reason = f"Baker asks for {BAKER_MIN_SELF_TRANSITION}, which a weak or partial harmony may not reach."
    return _describe_detection(result, "HMM", finding, hmm.reading == "harmonic", reason)


def _describe_pmi(result: Diagnosis) -> Opinion:
    """Return the PMI learner's opinion, based on its systems."""
    systems = [
        f"{format_classes(system.classes)} ({get_feature_label(system.feature)})"
        for system in result.pmi.systems
    ]
    finding = f"It finds {'; '.join(systems) or 'no harmony'}."
    if placement := compare_pmi_classes(result):
        reason = "It has one threshold for all pairs, and makes no allowance for position."
        return _describe_placement("PMI learner", finding, placement, reason)
    if systems and result.verdict == "yes":
        reason = "It divides the vowels by another feature, and does not weigh one feature against another."
        return Opinion("PMI learner", "disagrees", finding, reason)
    reason = "It needs two classes whose vowels are rare beside each other, by a fixed threshold."
    return _describe_detection(result, "PMI learner", finding, bool(systems), reason)


def _describe_vhc(result: Diagnosis) -> Opinion:
    """Return the calculator's index, which never implies a verdict."""
    vhc = result.vhc
    finding = (
        f"Index {vhc.index:z.1f}: {vhc.harmonic:.1f}% of words are harmonic, "
        f"and {vhc.threshold:.1f}% would be by chance."
    )
    if get_primary_class_system(result):
        reason = "It measures the classes that were found."
    else:
        classes = format_classes(vhc.classes)
        reason = f"It was given the likeliest division, {classes}, and counts copied vowels as harmonic."
    return Opinion("VHC", "no verdict", finding, reason)


def _describe_detection(
    result: Diagnosis, method: str, finding: str, is_detected: bool, false_negative_reason: str
) -> Opinion:
    """Return the opinion of a method that only reports whether harmony `is_detected`."""
    if result.verdict == "uncertain":
        if is_detected:
            return Opinion(method, "leans to yes", finding, FALSE_POSITIVE_REASON)
        return Opinion(method, "leans to no", finding)
    if is_detected == (result.verdict == "yes"):
        return Opinion(method, "agrees", finding)
    return Opinion(
        method, "disagrees", finding, FALSE_POSITIVE_REASON if is_detected else false_negative_reason
    )


def _describe_placement(method: str, finding: str, placement: ClassDifferences, reason: str) -> Opinion:
    """Return the opinion of a method that assigns vowels to classes, listing the differing assignments."""
    if not placement.differences:
        return Opinion(method, "agrees", finding)
    vowels_by_template = {
        "puts the neutral {} in a class": placement.newly_classified,
        "takes {} for neutral": placement.newly_neutral,
        "puts {} in the other class": placement.swapped,
    }
    clauses = [template.format(" ".join(vowels)) for template, vowels in vowels_by_template.items() if vowels]
    reason = f"Unlike the harmony model, it {format_list(clauses)}. {reason}"
    return Opinion(method, "differs in part", finding, reason)


def _format_convergence_warning(result: Diagnosis, model_name: str) -> str:
    """Return a suffix with the warnings of the fit of `model_name`; empty if it converged."""
    fit = result.fits[model_name]
    return "" if fit.converged else " ".join([" Its fit has not converged.", *fit.doubts])
