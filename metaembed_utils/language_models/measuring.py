"""Running a causal language model without changing it, and what a text costs it."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ..feedback import progress
from ..vocabulary import checked_strings

WINDOW = 512  # tokens read at once; their logits take this many times the vocabulary in memory


def bits_per_byte(model: Any, tokenizer: Any, texts: str | Iterable[str]) -> float:
    """What texts cost a causal language model, in bits for each byte of UTF-8. Lower is better.

    Unlike perplexity, this can compare models whose tokenizers differ, such as one model before and after
    :func:`add_words`. It does not show whether the model still knows a word, so read its answers too.

    Parameters
    ----------
    model : transformers.PreTrainedModel
        A causal language model, on any device.
    tokenizer : transformers.PreTrainedTokenizerBase
        The model's tokenizer.
    texts : str or iterable of str
        Each is read after the token that starts a text, or else the one that ends one. A long text is read in
        windows of 512 tokens that do not overlap, or in shorter ones if the model needs that.

    Returns
    -------
    float
        The bits of all the texts, divided by their bytes.

    Examples
    --------
    >>> from transformers import AutoModelForCausalLM, AutoTokenizer  # doctest: +SKIP
    >>> model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")  # doctest: +SKIP
    >>> tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")  # doctest: +SKIP
    >>> mu.bits_per_byte(model, tokenizer, ["Calcium is good for your bones."])  # doctest: +SKIP
    """
    texts = checked_strings([texts] if isinstance(texts, str) else texts)
    if not any(texts):
        raise ValueError("There is no text to measure.")
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    if start is None:
        raise ValueError("The tokenizer needs a bos_token or an eos_token, to put before each text.")
    window, nats = min(WINDOW, getattr(model.config, "max_position_embeddings", WINDOW)), 0.0
    with evaluating(model), torch.no_grad():
        for text in progress(texts, "Measuring"):
            ids = [start, *tokenizer.encode(text, add_special_tokens=False, verbose=False)]
            for i in range(0, len(ids) - 1, window):
                part = torch.tensor(ids[i : i + window + 1], device=model.device)
                logits = model(part[None, :-1], use_cache=False).logits[0].float()
                nats += torch.nn.functional.cross_entropy(logits, part[1:], reduction="sum").item()
    return nats / math.log(2) / sum(len(text.encode()) for text in texts)


@contextmanager
def evaluating(model: Any) -> Iterator[None]:
    """No dropout, and 32-bit weights on a CPU, where 16 bits can be eight times slower. Both are undone after."""
    modes = {module: module.training for module in model.modules()}
    short = {p: p.data for p in model.parameters() if p.is_cpu and p.dtype in (torch.float16, torch.bfloat16)}
    try:
        model.eval()
        for parameter, data in short.items():
            parameter.data = data.float()
        yield
    finally:
        for module, training in modes.items():
            module.training = training
        for parameter, data in short.items():
            parameter.data = data
