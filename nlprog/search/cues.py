"""Words that suggest an operator. The search tries a listed operator only on cue; to the policy a cue is a feature."""

from executors.parts import Part
from executors.text import words

_SUPERLATIVE = """most least top bottom first last max maximum min minimum best worst peak recent recently more less
    fewer better worse earlier later winner won win led lead leading second final or -est"""
_ORDER = "next after before previous previously prior above below following follow followed preceding preceded precede"
_SEQUENCE = f"{_ORDER} behind ahead under succeeded successor predecessor since until earlier later higher lower second"
_MORE = "more over above after greater least exceed exceeded exceeding excess past since later beyond between than top"
_LESS = "less under below before fewer most top prior until earlier within between than up"
_NOT = (
    "not no t other besides beside except excluding aside apart without never non outside else another only same also"
)
_DIFFERENCE = "difference differ between more less fewer than gap range apart compared long much after before change"

_EXTREME = "most least best worst top peak -est"
_RANKED = f"{_EXTREME} bottom first last"
_GROUPED = "by per each every breakdown"
_LASTING = "long longer longest shortest shorter years duration old age"

_CUES: dict[str | Part, str] = {
    # The keys are operators and parts of cells. "-est" and "-s" stand for endings, and "^" for the question's start.
    "differs": _NOT,
    "either": "or and between than both combined versus vs compared after before either nor from",
    "greater": f"{_MORE} any not",
    "less": f"{_LESS} not",
    "at_least": "least more since between from above over after higher greater better later up minimum through",
    "at_most": "most top less fewer between under below until within through lower better up by from",
    "blank": "no not t without never blank missing empty unknown lack only",
    "filled": "have has had with listed any least total",
    "argmax": f"{_SUPERLATIVE} only",
    "argmin": f"{_SUPERLATIVE} only no",
    "first": "first 1st top earliest oldest start started begin began opening debut original initial win won "
    "winner next after before highest best second or recent name one",
    "last": "last latest final bottom recent recently end ended newest previous before prior lowest least "
    "worst or name other",
    "next": _SEQUENCE,
    "previous": _SEQUENCE,
    "above": _SEQUENCE + " better",
    "below": _SEQUENCE + " worse",
    "same_as": "same equal tie tied also share shared as other besides match like another identical along",
    "more_than": "than after above over later exceed",
    "less_than": "than before below under earlier prior",
    "total_row": "total all overall combined altogether career",
    "between": "between from through to - – -s",
    "top": _RANKED,
    "bottom": _RANKED,
    "head": "top first name list",
    "tail": "last bottom final",
    "nth_largest": _EXTREME,
    "nth_smallest": _EXTREME,
    "longest_run": "consecutive consecutively streak straight row run",
    "percent": "percent percentage % proportion share fraction",
    "share": "percent percentage % proportion share fraction",
    "ratio": "ratio times factor",
    "combined": "total combined sum and together both plus or",
    "difference": "difference more less fewer than increase decrease change gap",
    "larger_column": "or",
    "smaller_column": "or",
    "largest_column": _EXTREME,
    "smallest_column": _EXTREME,
    "largest_sum": "most more top total combined overall -est",
    "smallest_sum": "least less fewer fewest lowest smallest",
    "largest_average": "average mean",
    "smallest_average": "average mean",
    "count_by": _GROUPED,
    "sum_by": _GROUPED,
    "average_by": "average mean",
    "whether": "or / ^is ^are ^was ^were ^do ^does ^did ^has ^have ^had ^can ^will",
    "most_common": "most more majority common frequent frequently often popular top consecutive "
    "multiple twice once -est",
    "least_common": "least less fewer fewest only once rarest unique",
    "count_distinct": "different distinct unique separate various kinds types",
    "count_range": "difference more less fewer",
    "sum": "total combined sum altogether together all overall many much number amount long",
    "average": "average mean avg",
    "max": "most top max maximum peak best -est",
    "min": "least bottom min minimum best top -est",
    "range": _DIFFERENCE,
    Part.NUMBER: "how number what",
    Part.RIGHT: "score scored points goals end ended until last against opponent allowed leave left",
    Part.GAP: f"difference margin by closest deficit spread {_LASTING}",
    Part.TOTAL: "total combined scored scoring goals points",
    Part.YEAR: "year years when long",
    Part.MONTH: "month months",
    Part.DAY: "days",
    Part.YEARS: _LASTING,
    Part.DAYS: "days long longest shortest",
    Part.ITEMS: "many number most",
}
_OPERATORS_OF = {
    cue: [name for name, cues in _CUES.items() if cue in cues.split()] for cue in " ".join(_CUES.values()).split()
}
CUE_WORDS = frozenset(words(" ".join(cue for cue in _OPERATORS_OF if cue.isalpha())))


def find_cues(tokens: list[str]) -> dict[str | Part, list[int]]:
    """The positions of the question's cues, for each operator or part that has any."""
    found: dict[str | Part, list[int]] = {}
    for position, token in enumerate(map(str.lower, tokens)):
        forms = [token, f"^{token}" * (position == 0)]
        forms += ["-est" * (len(token) > 5 and token.endswith("est")), "-s" * (token == "s" or token.endswith("0s"))]
        for name in {name for form in forms for name in _OPERATORS_OF.get(form, ())}:
            found.setdefault(name, []).append(position)
    return found


def needs_cue(name: str | Part | None) -> bool:
    return name in _CUES
