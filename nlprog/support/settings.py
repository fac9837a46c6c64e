"""The base of every group of settings: frozen, checked on loading, and intolerant of unknown keys."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

Count: TypeAlias = Annotated[int, Meta(ge=1)]
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Rate: TypeAlias = Annotated[float, Meta(ge=0, le=1e6)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass
