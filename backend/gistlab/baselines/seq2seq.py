"""A seq2seq checkpoint, used end to end."""

from gistlab.engine.model import Decoding, load_model
from gistlab.text.sentences import split_written

NEW_TOKENS = 512
_BEAMS = 4


def end_to_end(text: str, name: str, new_tokens: int = NEW_TOKENS) -> list[str]:
    """The sentences that the model writes about as much of the text's opening as it can read."""
    *_, (output,) = load_model(name).write([text], Decoding(_BEAMS, new_tokens), stream=False)
    return split_written(output.text)
