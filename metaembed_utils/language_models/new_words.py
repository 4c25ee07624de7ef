"""New words for a causal language model: one token each, with rows that are guessed and then distilled."""

import copy
from collections.abc import Iterable
from typing import Any

import pandas as pd
import regex
import torch
from gensim.models import KeyedVectors

from ..feedback import warn
from ..vocabulary import Sets, checked_strings, whole_number
from .distilling import distil
from .guessing import guess_from_pieces, guess_from_sources

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")


def add_words(
    model: Any,
    tokenizer: Any,
    words: Iterable[str],
    sources: Sets | KeyedVectors | None = None,
    *,
    texts: str | Iterable[str] = (),
    steps: int = 40,
    seed: int = 0,
) -> Any:
    """Give a causal language model one token for each word, and keep what it knew about the word.

    Each new row starts as a guess. It is then distilled: tuned until the model predicts with the one token what
    it predicted with the word's pieces. No other weight changes. This takes several seconds a word for a small
    model on a CPU. After an error or Ctrl-C, the model is as it was. Lesson 12 teaches the method.

    Parameters
    ----------
    model : transformers.PreTrainedModel
        A causal language model, on any device. It is resized in place.
    tokenizer : transformers.PreTrainedTokenizerBase
        The model's byte-level BPE tokenizer, which is not changed. After an earlier call, give the one that
        it returned.
    words : iterable of str
        Words or phrases, in the case in which they are written. Each token includes the space before the word,
        except in scripts that use no spaces. A word that is part of a longer old token, as ``lesion`` may be of
        ``lesions``, would break that token up, so it keeps its pieces, with a warning.
    sources : KeyedVectors, or a dict or list of them, optional
        Word vectors to guess the rows from. Several sets are combined. A word that they lack starts from
        its pieces' rows, as all words do by default.
    texts : str or iterable of str, optional
        Text that uses the words. A few passages for each word join the contexts that the model writes itself.
    steps : int, default 40
        Steps of distillation for each word. With 0 the rows stay guesses, which tell the model what kind of
        word each is but not which word. That is for those who will train the model afterwards.
    seed : int, default 0
        Chooses the passages from ``texts``. Nothing else is random.

    Returns
    -------
    transformers.PreTrainedTokenizerBase
        The tokenizer to use from now on. Its attribute ``added_words``, which is not saved, is a table with each
        word's ``token``, its former number of ``pieces``, and where it has its first ``row from``. The columns
        ``KL before`` and ``KL after`` say how far the predictions were from the original model's, before and after
        distillation, in bits a token, on contexts that the row was not tuned on.

    References
    ----------
    Dobler, Elliott and de Melo (2025). Token Distillation: Attention-aware input embeddings for new tokens.
    arXiv:2505.20133.

    Examples
    --------
    >>> from transformers import AutoModelForCausalLM, AutoTokenizer  # doctest: +SKIP
    >>> name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    >>> model = AutoModelForCausalLM.from_pretrained(name)  # doctest: +SKIP
    >>> tokenizer = AutoTokenizer.from_pretrained(name)  # doctest: +SKIP
    >>> tokenizer = mu.add_words(model, tokenizer, ["emphysema", "omega-3"])  # doctest: +SKIP
    >>> tokenizer.tokenize(" emphysema")  # doctest: +SKIP
    [' emphysema']
    """
    from transformers import AddedToken  # an optional package

    steps = whole_number("steps", steps, least=0)
    # Words may be a dict's keys, as in a Counter.
    words = [
        word.strip() for word in checked_strings(list(words) if isinstance(words, dict) else words, "word")
    ]
    if "" in words:
        raise ValueError(f"Word {words.index('')} is empty. Drop it.")
    texts = checked_strings([texts] if isinstance(texts, str) else texts)
    spellings = {word: word if UNSPACED.match(word) else f" {word}" for word in words}
    _check_tokenizer(tokenizer)
    vocabulary = tokenizer.get_vocab()
    _check_model(model, max(vocabulary.values()) + 1)

    pieces = {word: tokenizer.encode(text, add_special_tokens=False) for word, text in spellings.items()}
    lacking = [word for word in pieces if len(pieces[word]) > 1]
    clashes = _inside_old_tokens({word: pieces[word] for word in lacking}, tokenizer)
    new = [word for word in lacking if word not in clashes]
    result = copy.deepcopy(tokenizer)
    result.add_tokens([AddedToken(spellings[word], normalized=False) for word in new])
    tokens = {word: result.convert_tokens_to_ids(spellings[word]) for word in new}

    tables = _tables_of(model)
    guesses = {} if sources is None else guess_from_sources(new, sources, tables, tokenizer)
    rows, divergences = [], None
    for i, table in enumerate(tables if new else []):
        rows.append(guess_from_pieces([pieces[word] for word in new], table, vocabulary).to(model.device))
        for word, guess in guesses.items():
            rows[i][new.index(word)] = guess[i]
    if new and steps:
        divergences = distil(model, tokenizer, [spellings[word] for word in new], rows, texts, steps, seed)

    origins = dict.fromkeys(pieces, "the model") | dict.fromkeys(new, "its pieces")
    origins |= dict.fromkeys(guesses, "the sources") | dict.fromkeys(clashes, "nowhere")
    own = {word: ids[0] for word, ids in pieces.items() if len(ids) == 1}
    columns = {"token": pd.Series(own | tokens, dtype="Int64"), "pieces": list(map(len, pieces.values()))}
    report = pd.DataFrame(columns | {"row from": origins}, index=list(pieces))
    result.added_words = report.join(pd.DataFrame(divergences, new, ["KL before", "KL after"], dtype=float))
    if new:
        _store(model, list(tokens.values()), rows)
    return result


def _check_tokenizer(tokenizer: Any) -> None:
    backend = getattr(tokenizer, "backend_tokenizer", None)
    kind = type(backend.model if backend else tokenizer).__name__
    if not backend or type(backend.decoder).__name__ != "ByteLevel":
        kind = "SentencePiece or character BPE" if kind == "BPE" else kind
        raise ValueError(f"add_words needs a byte-level BPE tokenizer, such as GPT-2's. This one is {kind}.")
    if tokenizer.decode(tokenizer.encode("a", add_special_tokens=False)) != "a":
        raise ValueError("This tokenizer would put a space after each new word. Set add_prefix_space=False.")


def _check_model(model: Any, tokens: int) -> None:
    name, table, head = type(model).__name__, model.get_input_embeddings(), model.get_output_embeddings()
    if head is None or model.config.is_encoder_decoder or not model.can_generate():
        raise TypeError(f"A {name} is not a causal language model. Load one with AutoModelForCausalLM.")
    if type(table) is not torch.nn.Embedding or type(head) is not torch.nn.Linear:
        raise TypeError(
            f"add_words needs a plain Embedding and Linear at the model's ends, and this {name} has "
            f"{type(table).__name__} and {type(head).__name__}. Add the words before adapters or quantisation."
        )
    if any(not one.is_floating_point() or one.element_size() < 2 for one in _tables_of(model)):
        raise ValueError("The model's table is quantised. Add the words before quantising.")
    if (tied := head.weight is table.weight) != getattr(model.config, "tie_word_embeddings", False):
        raise ValueError(
            f"The config is wrong about the weights. Set model.config.tie_word_embeddings = {tied}."
        )
    if tokens > len(table.weight):
        raise ValueError(
            f"The tokenizer has {tokens:,} tokens, but the model has only {len(table.weight):,} rows. Are they "
            "from the same model? If you added tokens, call model.resize_token_embeddings(len(tokenizer)) first."
        )
    if tokens < getattr(model.config, "tokens_in_use", 0):
        raise ValueError(
            "The model has words that this tokenizer lacks. Give the one that add_words returned."
        )


def _inside_old_tokens(pieces: dict[str, list[int]], tokenizer: Any) -> dict[str, str]:
    """Word → an old token that contains it. Added tokens are matched first, so the word would cut that one up."""
    vocabulary, found = sorted(tokenizer.backend_tokenizer.get_vocab(with_added_tokens=False)), {}
    for word, ids in pieces.items():
        spelling = "".join(tokenizer.convert_ids_to_tokens(ids))
        if longer := next((token for token in vocabulary if spelling in token), None):
            found[word] = tokenizer.convert_tokens_to_string([longer]).strip()
    if found:
        warn(f"These words keep their pieces, since a token for each would break up a longer one: {found}.")
    return found


def _tables_of(model: Any) -> list[torch.Tensor]:
    """All that has a row for each token: the input table, the output layer's if it is untied, and its bias."""
    table, head = model.get_input_embeddings().weight, model.get_output_embeddings()
    tables = [table.detach()] if head.weight is table else [table.detach(), head.weight.detach()]
    return tables if head.bias is None else [*tables, head.bias.detach()[:, None]]


def _store(model: Any, tokens: list[int], rows: list[torch.Tensor]) -> None:
    """The only step that changes the model."""
    table, head, config = model.get_input_embeddings(), model.get_output_embeddings(), model.config
    old, size = table.weight, max(tokens) + 1
    try:
        if size > len(old):  # a padded table has rows to spare
            # Resizing swaps a parameter's data, which breaks training while an older loss still refers to it.
            table.weight = torch.nn.Parameter(old.detach(), old.requires_grad)
            model.resize_token_embeddings(size, mean_resizing=False)
        for one, new_rows in zip(_tables_of(model), rows, strict=True):
            one[tokens] = new_rows.to(one)
        config.tokens_in_use = size  # tells these rows from spare ones, also after saving
    except BaseException:
        table.weight, table.num_embeddings, config.get_text_config().vocab_size = old, len(old), len(old)
        model.set_output_embeddings(head)
        raise
