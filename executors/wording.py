"""Programs in plain words."""

from executors.program import Program, Step
from executors.values import Literal, Phrase, spoken

_WORDS = {
    # {0} and {1} are the step's columns, then its values.
    "equals": "keep the rows where {0} {1:is}",
    "differs": "drop the rows where {0} {1:is}",
    "either": "keep the rows where {0} {1:is} or {2:is}",
    "greater": "keep the rows where {0} is {1:above}",
    "less": "keep the rows where {0} is {1:below}",
    "at_least": "keep the rows where {0} is {1} or {1:more}",
    "at_most": "keep the rows where {0} is {1} or {1:less}",
    "between": "keep the rows where {0} is from {1} to {2}",
    "blank": "keep the rows where {0} is blank",
    "filled": "keep the rows where {0} is not blank",
    "argmax": "keep the rows with the highest {0}",
    "argmin": "keep the rows with the lowest {0}",
    "first": "keep the first row",
    "last": "keep the last row",
    "next": "go to the next row",
    "previous": "go to the previous row",
    "above": "go to all the rows above",
    "below": "go to all the rows below",
    "same_as": "go to the other rows with the same {0}",
    "more_than": "go to the rows with a higher {0}",
    "less_than": "go to the rows with a lower {0}",
    "total_row": "go to the total row",
    "top": "keep the {1} rows with the highest {0}",
    "bottom": "keep the {1} rows with the lowest {0}",
    "nth_largest": "keep the rows in place {1} by {0}, highest first",
    "nth_smallest": "keep the rows in place {1} by {0}, lowest first",
    "head": "keep the first {0} rows",
    "tail": "keep the last {0} rows",
    "nth": "keep row number {0}",
    "longest_run": "keep the longest unbroken run of rows",
    "select": "give {0}",
    "count": "count the rows",
    "count_distinct": "count the different values of {0}",
    "percent": "give their percentage of all rows",
    "sum": "add up {0}",
    "average": "average {0}",
    "max": "give the highest {0}",
    "min": "give the lowest {0}",
    "range": "subtract the lowest {0} from the highest",
    "ratio": "divide the highest {0} by the lowest",
    "share": "give their percentage of all {0}",
    "combined": "add up {0} and {1}",
    "difference": "give the gap between {0} and {1}",
    "whether": "say {0} if any row is left, and otherwise {1}",
    "larger_column": "name the larger of {0} and {1}",
    "smaller_column": "name the smaller of {0} and {1}",
    "largest_column": "name the column with the largest figure",
    "smallest_column": "name the column with the smallest figure",
    "most_common": "give the most common {0}",
    "least_common": "give the least common {0}",
    "count_range": "subtract the count of the rarest {0} from that of the commonest",
    "largest_sum": "give the {0} with the highest total {1}",
    "smallest_sum": "give the {0} with the lowest total {1}",
    "largest_average": "give the {0} with the highest average {1}",
    "smallest_average": "give the {0} with the lowest average {1}",
    "count_by": "count the rows for each {0}",
    "sum_by": "add up {1} for each {0}",
    "average_by": "average {1} for each {0}",
}
_FOR_DATES = {"above": "after", "below": "before", "more": "later", "less": "earlier"}


class _Said:
    """A value, with the verb or comparison that suits its type."""

    def __init__(self, literal: Literal) -> None:
        self._literal = literal

    def __format__(self, word: str) -> str:
        literal = self._literal
        text = f'"{spoken(literal)}"' if isinstance(literal, str | Phrase) else spoken(literal)
        if isinstance(literal, tuple):
            word = _FOR_DATES.get(word, "is in" if word == "is" and not literal.day else word)
        elif isinstance(literal, Phrase) and word:
            word = "contains"
        return word if word in ("more", "less", "later", "earlier") else f"{word} {text}".lstrip()


def in_words(program: Program) -> str:
    text = ", then ".join(map(_step_in_words, program.steps))
    return f"{text[0].upper()}{text[1:]}."


def _step_in_words(step: Step) -> str:
    return _WORDS[step.name].format(*step.columns, *map(_Said, step.literals))
