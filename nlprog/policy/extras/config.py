"""One switch per architecture: how many steps it takes, or 0 to leave it out."""

from typing import Annotated, TypeAlias

from msgspec import Meta

from nlprog.support.settings import Settings

_Steps: TypeAlias = Annotated[int, Meta(ge=0, le=32)]


class ArchitectureConfig(Settings, frozen=True):
    value_iteration: _Steps = 0
    gated_attention: _Steps = 0
    question_update: _Steps = 0
    review: _Steps = 0
