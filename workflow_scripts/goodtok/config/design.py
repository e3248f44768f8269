"""What a study is to design a tokenizer for."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt

from goodtok.config.base import Id, Settings, as_list

FINALISTS = 2
MIN_SIZE, MAX_SIZE = 300, 2**19
Listed = BeforeValidator(as_list)


def _special_token(name: str) -> str:
    if len(name) < 2 or len(name.split()) != 1 or name != name.strip():
        raise ValueError(f"{name!r} must have at least two characters and no whitespace, as <|tool|> has")
    return name


def _pattern(pattern: str) -> str:
    import tokenizers

    try:
        tokenizers.Regex(pattern)
    except Exception as error:  # The library raises nothing more specific.
        raise ValueError(f"{pattern!r} is no regular expression that tokenizers reads: {error}") from None
    return pattern


class Design(Settings):
    # With the special tokens. Unset, sizes are tried around what the target calls for.
    size: Annotated[int, Field(ge=MIN_SIZE, le=MAX_SIZE)] | None = None
    special: Annotated[list[Annotated[str, AfterValidator(_special_token)]], Listed] = Field(
        default_factory=list
    )
    # Its Jinja text.
    chat_template: str | None = None
    patterns: Annotated[list[Annotated[str, AfterValidator(_pattern)]], Listed] = Field(default_factory=list)
    # Rows of catalog.tokenizers.
    rivals: Annotated[list[Id], Listed] = Field(default_factory=list)
    # The candidates learn from this much of the mixture. Unset, it grows with the largest size.
    sample_bytes: PositiveInt | None = None
