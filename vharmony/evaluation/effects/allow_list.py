"""The functions and operators that a formula may use.

`formulae` resolves a dotted function name with `getattr`, and applies Python's operators to literals, so an
unchecked formula can call any function or exhaust memory. Parsing evaluates nothing, and the checks run on
the parsed calls, in which braces and back-quoted names have already become calls and variables.
"""

import math
from typing import Any

import numpy as np
from formulae import expr, model_description
from formulae.parser import Parser
from formulae.scanner import Scanner
from formulae.terms import Call, GroupSpecificTerm, Model
from formulae.terms.call_resolver import LazyCall, LazyOperator, LazyValue, LazyVariable

MATH_FUNCTIONS = {name: getattr(np, name) for name in ("log", "log1p", "log2", "log10", "exp", "sqrt", "abs")}

# Each table maps a function to its parameters. `x` and `data` take an expression, and the others a constant.
ELEMENTWISE_FUNCTIONS = {
    **dict.fromkeys(["I", "center", "scale", "standardize", *MATH_FUNCTIONS], ("x",)),
    **dict.fromkeys(["B", "binary"], ("x", "success")),
}
TERM_FUNCTIONS = ELEMENTWISE_FUNCTIONS | {
    "C": ("data", "contrast"),
    "S": ("data", "omit"),
    "T": ("data", "ref"),
    "poly": ("x", "degree", "raw"),
    "bs": ("x", "df", "knots", "degree", "intercept", "lower_bound", "upper_bound"),
}
CONTRAST_FUNCTIONS: dict[str, tuple[str, ...]] = {"Treatment": ("reference",), "Sum": ("omit",)}

MAX_BASIS_ARGUMENTS = {"df": 100, "degree": 15}
MAX_EXPONENT = 100
MAX_TERM_COUNT = 1000


def parse_formula(text: str) -> Model:
    """Return the unevaluated description of `text`. Raise ValueError if it uses anything not allowed."""
    _count_terms(Parser(Scanner(text).scan()).parse())
    description = model_description(text)
    for term in description.terms:
        for component in get_components(term):
            if isinstance(component, Call):
                _check_call(component.call, TERM_FUNCTIONS)
    return description


def get_components(term: Any) -> list[Any]:
    """Return the variables and calls whose product is `term`."""
    if isinstance(term, GroupSpecificTerm):
        return get_components(term.expr) + get_components(term.factor)
    return getattr(term, "components", [])


def count_basis_columns(component: Any) -> int:
    """Return the largest `df` or `degree` of a checked call of `poly` or `bs`, and 1 for anything else."""
    arguments = _bind_arguments(component.call, TERM_FUNCTIONS) if isinstance(component, Call) else []
    return max((argument.value for name, argument in arguments if name in MAX_BASIS_ARGUMENTS), default=1)


def _count_terms(node: Any) -> int:
    """Return an upper bound on the terms that `node` expands to, which must not exceed MAX_TERM_COUNT."""
    match node:
        case expr.Grouping(expression=operand) | expr.Unary(right=operand):
            return _count_terms(operand)
        case expr.Binary(operator=operator):
            left, right = _count_terms(node.left), _count_terms(node.right)
        case _:
            return 1
    if operator.lexeme == "**":
        _check_integer("an exponent", node.right, MAX_EXPONENT)
        count = sum(math.comb(left, order + 1) for order in range(node.right.value))
    else:
        product = left * right
        count = {":": product, "|": product + right, "*": product + left + right}.get(
            operator.lexeme, left + right
        )
    if count > MAX_TERM_COUNT:
        raise ValueError(f"it expands to more than {MAX_TERM_COUNT:,} terms")
    return count


def _bind_arguments(call: LazyCall, functions: dict[str, tuple[str, ...]]) -> list[tuple[str, Any]]:
    """Return each argument of `call` with its parameter's name, if `functions` has that signature."""
    name = call.callee.removeprefix("np.")
    if name not in functions:
        raise ValueError(
            f"there is no function {call.callee!r} at this position. The allowed functions are "
            f"{', '.join(functions)}, and the operators in a call are + - * / ** == != < <= > >="
        )
    parameters = functions[name]
    if len(call.args) > len(parameters) or not call.kwargs.keys() <= set(parameters):
        raise ValueError(f"the only parameters of {name} are {', '.join(parameters)}")
    return [*zip(parameters, call.args, strict=False), *call.kwargs.items()]


def _check_call(call: LazyCall, functions: dict[str, tuple[str, ...]]) -> bool:
    """Check a call of one of `functions`, and return whether it depends on a predictor."""
    has_predictor = False
    for name, argument in _bind_arguments(call, functions):
        if name in MAX_BASIS_ARGUMENTS:
            _check_integer(name, argument, MAX_BASIS_ARGUMENTS[name])
        elif name == "contrast" and isinstance(argument, LazyCall):
            _check_call(argument, CONTRAST_FUNCTIONS)
        elif name in ("x", "data"):
            has_predictor = _check_expression(argument)
        elif not isinstance(argument, LazyValue) and _check_expression(argument):
            raise ValueError(f"{name} must be a constant, not {argument}")
    return has_predictor


def _check_expression(node: Any, is_compared: bool = False) -> bool:
    """Check an argument or an operand, and return whether it depends on a predictor.

    An expression with a predictor is a NumPy array, whose arithmetic has a fixed cost. Any other is a Python
    integer or string, which `**` or `*` could grow without bound.
    """
    match node:
        case LazyCall():
            return _check_call(node, ELEMENTWISE_FUNCTIONS)
        case LazyValue(value=str()) if not is_compared:
            raise ValueError(f"the string {node} can only be compared, or name a level")
        case LazyOperator(symbol=symbol, args=operands):
            is_comparison = symbol not in ("+", "-", "*", "/", "**")
            dependences = [_check_expression(operand, is_comparison) for operand in operands]
            if symbol == "**" and not any(dependences):
                base, exponent = operands
                if not isinstance(base, LazyValue):
                    raise ValueError(f"the base of a constant power must be a numeral, not {base}")
                _check_integer("the exponent of a constant power", exponent, MAX_EXPONENT)
            return any(dependences)
    return isinstance(node, LazyVariable)


def _check_integer(name: str, node: Any, maximum: int) -> None:
    """Raise ValueError unless `node` is an integer literal of at most `maximum`."""
    value = getattr(node, "value", None)
    if not isinstance(value, int) or value > maximum:
        raise ValueError(f"{name} must be an integer from 0 to {maximum}")
